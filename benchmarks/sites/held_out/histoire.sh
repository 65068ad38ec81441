#!/bin/bash
# Histoire (Vue): a tree of closed folders, history routes, and a server that answers 200 to anything. Start: /
set -euo pipefail; here=$(dirname "$(realpath "$0")"); mkdir -p "$2"; cd "$2"
case $1 in
build)
  echo '{"type": "module"}' > package.json
  npm i --no-audit --no-fund --before 2025-01-01 histoire@0.17.17 @histoire/plugin-vue@0.17.17 vue@3.4.38 vite@5.4.11 @vitejs/plugin-vue@5.2.1
  echo 'import vue from "@vitejs/plugin-vue"; export default {plugins: [vue()]}' > vite.config.js
  echo 'import {HstVue} from "@histoire/plugin-vue"; export default {plugins: [HstVue()], outDir: "dist"}' > histoire.config.js
  mkdir -p src
  for title in {Garden,Kitchen,Workshop}/{Tools,Storage}/{Small,Large} Garden/Tools/Powered/{Mower,Trimmer} Workshop/Bench Welcome; do
    echo "<template><Story title='$title'><p>$title</p></Story></template>" > "src/${title//\//-}.story.vue"
  done
  npx histoire build ;;
serve) cd dist; exec python3 "$(find "$here/.." -name catch_all.py -print -quit)" "$3" ;;
truth) node -e 'for (const {id} of JSON.parse(fs.readFileSync("dist/histoire.json")).stories) console.log(`/story/${id}`)' ;;
ignored) printf '%s\n' variantId tab ;;
esac
