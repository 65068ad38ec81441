#!/bin/bash
# Vitest's report (Vue): no anchors; a virtual list, longer than the window, whose rows write a query into the hash route. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  echo '{"type": "module"}' > package.json
  npm i --no-audit --no-fund --before 2025-01-01 vitest@2.1.8 @vitest/ui@2.1.8
  for name in {cart,search,account,billing,stock}-{opens,saves,refuses,retries,sorts,pages,prints,closes}; do
    echo "test('$name', () => {})" > "$name.test.js"
  done
  npx vitest run --globals --no-isolate --no-file-parallelism --reporter html --outputFile www/index.html ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'for (const {id} of require("flatted").parse(zlib.gunzipSync(fs.readFileSync("www/html.meta.json.gz")).toString()).files) console.log(`/#/?file=${id}`)' ;;
ignored) printf '%s\n' view line test ;;
esac
