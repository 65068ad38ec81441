#!/bin/bash
# Jupyter Notebook's file browser (Lumino): there are no anchors; a double click enters a folder or opens a file in a new window. Start: /tree
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  python3 -m venv v; v/bin/pip -q install --no-compile notebook==7.3.2 jupyterlab==4.3.4 jupyter-server==2.15.0
  v/bin/pip -q uninstall -y ipykernel debugpy jedi  # nothing here may run code
  for folder in . trips trips/alps trips/coast recipes recipes/bread recipes/bread/rye letters; do
    mkdir -p "files/$folder"; for name in notes.txt plan.md; do echo "$folder" > "files/$folder/$name"; done
  done ;;
serve) HOME=$PWD exec v/bin/python -m notebook --allow-root --no-browser --ip 127.0.0.1 --port "$3" --notebook-dir files --IdentityProvider.token= --ServerApp.terminals_enabled=False ;;
truth) find files -mindepth 1 -name .ipynb_checkpoints -prune -o -type d -printf '/tree/%P\n' -o -printf '/edit/%P\n' | sort ;;
routes) find files -mindepth 1 -printf '/(tree|edit|files|api/contents)/%P(/checkpoints)?\n'; echo '/(tree/|lab/api/(settings|workspaces)/.*)?' ;;
data) find files -mindepth 1 -printf '%P %y\n' -type f -exec md5sum {} \; ;;
esac
