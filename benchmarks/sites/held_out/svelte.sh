#!/bin/bash
# Carbon for Svelte (real widgets, generated pages): a tree view, a paged table with overflow menus, and a combo box, under hash routes. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  echo '{}' > package.json
  npm i --no-audit --no-fund --ignore-scripts --before 2025-01-01 svelte@5.16.0 carbon-components-svelte@0.87.0 svelte-spa-router@4.0.1 esbuild@0.24.0 esbuild-svelte@0.9.0
  node -e 'const node = (id, ...below) => ({id, text: id.split("-").pop(), nodes: below[0]?.map(name => node(`${id}-${name}`, ...below.slice(1)))});
    console.log(JSON.stringify({zones: ["europe", "asia"].map(id => node(id, ["east", "west"], ["a", "b", "c"])),
      hosts: Array.from({length: 18}, (_, i) => ({id: `h${(i * 2654435761 % 65536).toString(16)}`})), guides: ["backup", "firewall", "billing", "quotas"]}))' > data.json
  cat > App.svelte <<'HTML'
<script>
  import {Button, ComboBox, DataTable, OverflowMenu, OverflowMenuItem, Pagination, TreeView} from "carbon-components-svelte";
  import {location, push} from "svelte-spa-router";
  import data from "./data.json";
  let page = 1;
</script>
<Button on:click={() => push("/hosts")}>Hosts</Button>
<ComboBox placeholder="Search the guides" items={data.guides.map(id => ({id, text: id}))} on:select={({detail}) => push(`/guides/${detail.selectedId}`)} />
<TreeView labelText="Zones" nodes={data.zones} on:select={({detail}) => detail.leaf && push(`/zones/${detail.id}`)} />
<h1>{$location}</h1>
{#if $location == "/hosts"}
  <DataTable headers={[{key: "id", value: "Host"}, {key: "menu", empty: true}]} rows={data.hosts} pageSize={5} {page} on:click:cell={({detail}) => detail.key == "id" && push(`/hosts/${detail.value}`)}>
    <svelte:fragment slot="cell" let:row let:cell>
      {#if cell.key == "menu"}<OverflowMenu flipped><OverflowMenuItem text="Logs" on:click={() => push(`/hosts/${row.id}/logs`)} /></OverflowMenu>{:else}{cell.value}{/if}
    </svelte:fragment>
  </DataTable>
  <Pagination bind:page pageSize={5} totalItems={data.hosts.length} pageSizeInputDisabled />
{/if}
HTML
  echo 'import {mount} from "svelte"; import App from "./App.svelte"; mount(App, {target: document.body})' > app.js
  node -e 'require("esbuild").build({entryPoints: ["app.js"], bundle: true, minify: true, outfile: "www/app.js", logLevel: "error",
    mainFields: ["svelte", "browser", "module", "main"], conditions: ["svelte", "browser", "production"], plugins: [require("esbuild-svelte")({compilerOptions: {css: "injected"}})]})'
  cp node_modules/carbon-components-svelte/css/white.css www
  echo '<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="white.css"><body><script src="app.js"></script>' > www/index.html ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'const {zones, hosts, guides} = require("./data.json");
    const walk = zone => zone.nodes ? zone.nodes.forEach(walk) : console.log(`/#/zones/${zone.id}`);
    zones.forEach(walk); console.log("/#/hosts");
    for (const {id} of hosts) console.log(`/#/hosts/${id}\n/#/hosts/${id}/logs`);
    for (const id of guides) console.log(`/#/guides/${id}`)' ;;
esac
