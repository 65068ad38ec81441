#!/bin/bash
# gi-docgen (GTK 4's reference): a speed hold-out. Scripts add a table of contents, toggles and the search. Start: /index.html
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build) apt-get download libgtk-4-doc; for deb in *.deb; do dpkg -x "$deb" .; done; ln -sfn usr/share/doc/libgtk-4-doc/gtk4 www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) find www/ -name '*.html' -printf '/%P\n' | LC_ALL=C sort ;;
esac
