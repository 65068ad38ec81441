#!/bin/bash
# Storybook (React): a story's link is mounted only when its folder and its component are opened in the sidebar. Start: /
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  echo '{}' > package.json
  npm i --no-audit --no-fund --before 2025-01-01 storybook@8.4.7 @storybook/html-vite@8.4.7 @storybook/html@8.4.7 vite@5.4.11
  mkdir -p .storybook stories
  echo 'export default {stories: ["../stories/*.stories.js"], framework: "@storybook/html-vite", core: {disableTelemetry: true, disableWhatsNewNotifications: true}}' > .storybook/main.js
  for title in Kit/Forms/{Button,Slider,Switch} Kit/Layout/{Card,Grid} Kit/Layout/Overlays/{Dialog,Toast} Shop/Cart/{Line,Total} Shop/{Banner,Rating}; do
    { echo "export default {title: '$title'};"; for story in Plain Dark Compact; do echo "export const $story = () => '<p>$title, $story</p>';"; done; } > "stories/${title##*/}.stories.js"
  done
  npx storybook build --quiet --disable-telemetry -o www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) node -e 'for (const id in require("./www/index.json").entries) console.log(`/?path=/story/${id}`)' ;;
ignored) printf '%s\n' globals args ;;
esac
