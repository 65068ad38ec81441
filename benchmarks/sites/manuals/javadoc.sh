#!/bin/bash
# Javadoc (Apache Commons Lang): a speed hold-out. Every page loads jQuery UI and the search indexes, and has tabs. Start: /index.html
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build) apt-get download libcommons-lang3-java-doc; for deb in *.deb; do dpkg -x "$deb" .; done; ln -sfn usr/share/doc/libcommons-lang3-java/api www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) find www/ -name '*.html' -printf '/%P\n' | LC_ALL=C sort ;;
esac
