#!/bin/bash
# RapiDoc (Lit): the menu is made of divs in a shadow root, under closed tags, and a click writes a bare fragment. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  mkdir -p www
  tar xOf "$(npm pack --silent rapidoc@9.3.8)" package/dist/rapidoc-min.js > www/rapidoc.js
  tar xOf "$(npm pack --silent @readme/oas-examples@5.12.0)" package/3.0/json/petstore.json | node -e 'const spec = JSON.parse(fs.readFileSync(0, "utf8").replace(/https?:..petstore.swagger.io/g, ""));
    for (const tag of spec.tags) tag["x-tag-expanded"] = false;
    console.log(JSON.stringify(spec))' > www/spec.json
  echo '<!doctype html><meta charset="utf-8"><script type="module" src="rapidoc.js"></script><rapi-doc spec-url="spec.json" render-style="focused" show-header="false" load-fonts="false"></rapi-doc>' > www/index.html ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'for (const [path, item] of Object.entries(require("./www/spec.json").paths))
    for (const method in item) console.log(`/#${method}-${path.replace(/[{}]/g, "-")}`)' ;;
routes) echo '/#(overview(--.*)?|servers|auth|operations-top|tag--(pet|store|user))'; echo /oauth/dialog
  node -e 'for (const path in require("./www/spec.json").paths) console.log("/v2" + path.replace(/{.*?}/g, "[^/{}]+"))' ;;
esac
