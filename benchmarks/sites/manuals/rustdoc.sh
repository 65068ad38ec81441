#!/bin/bash
# rustdoc (Rust's standard library): the speed hold-out. Scripts add the sidebar's items and the implementors. Start: /std/index.html
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build) apt-get download rust-doc; for deb in *.deb; do dpkg -x "$deb" .; done; ln -sfn usr/share/doc/rust-doc/html www ;;
serve) exec python3 -m http.server "$3" -b 127.0.0.1 -d www ;;
truth) find www/std -name '*.html' -size +2k -printf '/std/%P\n' | LC_ALL=C sort ;;  # smaller files only redirect
esac
