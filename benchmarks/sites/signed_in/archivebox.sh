#!/bin/bash
# ArchiveBox with four bookmarks and their tags: buttons fetch, reset and delete them. Start: /admin/core/snapshot/
. "$(dirname "$0")/debian.bash"
packages=(); export USE_COLOR=false SHOW_PROGRESS=false
# It refuses to run as root.
box() { cd /var/shed; HOME=/var/shed setpriv --reuid=1000 --regid=1000 --clear-groups /var/venv/bin/archivebox "$@"; }
build() {
  PATH=/usr/bin:$PATH pip_install --no-compile archivebox==0.7.4 'setuptools<80'; install -d -o 1000 -g 1000 /var/shed; box init
  box add --index-only --tag wood,sharp http://127.0.0.1:9/{saw,drill,rake,hose}
  box manage shell -c "from django.contrib.auth.models import User; User.objects.create_superuser('keeper', '', '$PASSWORD')"
}
serve() { export -f box; setsid bash -c 'box server "$0"' "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { django_log_in; }
truth() {
  printf '/%s/\n' add admin{,/password_change,/core/{snapshot{,/grid},tag{,/add,/{1,2}/change},archiveresult},/auth/user{,/add}}
  python3 -c 'import sqlite3, sys, uuid
for (id,) in sqlite3.connect(sys.argv[1]).execute("select id from core_snapshot"): print(f"/admin/core/snapshot/{uuid.UUID(id)}/change/")' "$W/var/shed/index.sqlite3"
}
data() { dump_sqlite "$W/var/shed/index.sqlite3" django_session; }
main "$@"
