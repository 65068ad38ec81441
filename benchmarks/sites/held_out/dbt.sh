#!/bin/bash
# dbt's documentation (AngularJS): a tree of closed folders, drawn from JSON, and #! routes. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  python3 -m venv v; v/bin/pip -q install --no-compile dbt-core==1.9.1 dbt-duckdb==1.9.1
  echo '{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}' > dbt_project.yml
  echo 'shop: {target: dev, outputs: {dev: {type: duckdb}}}' > profiles.yml
  for model in {staging/{web,stores},marts/{sales,finance/monthly}}/{orders,returns,visits,prices,stock,staff}; do
    mkdir -p "models/${model%/*}"; echo 'select 1 as id' > "models/${model%/*}/$(tr / _ <<< "${model#*/}").sql"
  done
  v/bin/dbt parse; v/bin/dbt docs generate --no-compile --empty-catalog
  mkdir -p www; cp target/{index.html,manifest.json,catalog.json} www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'for (const id in require("./www/manifest.json").nodes) console.log(`/#!/model/${id}`)' ;;
routes) echo '/#!/(overview(/(shop|dbt|dbt_duckdb)?)?)?'
  node -e 'for (const id in require("./www/manifest.json").macros) console.log(`/#!/macro/${id}`)' ;;
ignored) printf '%s\n' g_v g_i g_e g_p g_n section ;;
esac
