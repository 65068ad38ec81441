#!/bin/bash
# DocBook (PostgreSQL's manual): no script at all. Start: /index.html
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build) apt-get download postgresql-doc-15; for deb in *.deb; do dpkg -x "$deb" .; done; ln -sfn usr/share/doc/postgresql-doc-15/html www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) find www/ -name '*.html' -printf '/%P\n' | LC_ALL=C sort ;;
esac
