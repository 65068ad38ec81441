#!/bin/bash
# Sphinx (Python's manual): long pages, jQuery, a sidebar that folds. Start: /index.html
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build) apt-get download python3.11-doc libjs-jquery libjs-underscore; for deb in *.deb; do dpkg -x "$deb" .; done; ln -sfn usr/share/doc/python3.11/html www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) find www/ -name '*.html' -printf '/%P\n' | LC_ALL=C sort ;;
esac
