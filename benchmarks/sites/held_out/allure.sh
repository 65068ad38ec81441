#!/bin/bash
# Allure report (Backbone, jQuery): routes are bare fragments, and each tab draws a collapsed tree from JSON. Needs Java to build. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  mkdir -p allure results; tar xf "$(npm pack --silent allure-commandline@2.32.0)" -C allure --strip-components 1
  node -e 'let n = 0;
    for (const parentSuite of ["shop", "billing"]) for (const suite of ["api", "web"]) for (const name of ["opens", "saves", "refuses", "retries"]) {
      const uuid = `${parentSuite}-${suite}-${name}`, labels = Object.entries({parentSuite, suite}).map(([name, value]) => ({name, value}));
      fs.writeFileSync(`results/${uuid}-result.json`, JSON.stringify({uuid, historyId: uuid, name: uuid, labels, status: ++n % 5 ? "passed" : "failed", start: n * 1000, stop: n * 1100}));
    }'
  ALLURE_NO_ANALYTICS=1 sh allure/dist/bin/allure generate results --clean -o www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'for (const tab of ["categories", "suites", "graph", "timeline", "behaviors", "packages"]) console.log(`/#${tab}`);
    const walk = (tab, node) => node.children ? node.children.forEach(child => walk(tab, child)) : console.log(`/#${tab}/${node.parentUid}/${node.uid}/`);
    for (const tab of ["suites", "categories", "behaviors", "packages"]) walk(tab, require(`./www/data/${tab}.json`))' ;;
routes) uids=$(grep -ohE '"uid" *: *"\w+"' www/data/*.json | cut -d'"' -f4 | sort -u | paste -sd'|')
  echo "/#(categories|suites|behaviors|packages|testresult)(/($uids)){1,2}(/(history|retries)?)?" ;;
esac
