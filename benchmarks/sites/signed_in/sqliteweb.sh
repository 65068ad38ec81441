#!/bin/bash
# sqlite-web on two tables: rows, columns, indexes and tables each have a link that drops them. Start: /
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile sqlite-web==0.8.2; mkdir /var/shed
  python3 -c 'import sqlite3, sys; sqlite3.connect("/var/shed/db").executescript(sys.stdin.read())' <<'SQL'
create table people (id integer primary key, name text);
create table tools (id integer primary key, name text, holder integer references people);
create index tools_name on tools (name);
insert into people values (1, 'Ada'), (2, 'Bo');
insert into tools values (1, 'saw', 1), (2, 'rake', 2), (3, 'drill', 1);
SQL
}
serve() {
  SQLITE_WEB_PASSWORD=$PASSWORD setsid /var/venv/bin/sqlite_web -x -P -H 127.0.0.1 -p "$PORT" /var/shed/db >"$D/web.log" 2>&1 & PIDS+=(-$!)
  wait $!
}
log_in() { web /login/ -d "password=$PASSWORD"; }
# A row is named by its key, as a JSON list in base64.
truth() {
  printf '/%s\n' query/ {people,tools}/{,{content,query,insert,export,import,add-column,add-index}/} \
    {people,tools}/'rename-column/?rename=name' {people,tools}/{row,update}/{WzFd,WzJd}/ tools/{row,update}/WzNd/
}
data() { dump_sqlite "$W/var/shed/db"; }
main "$@"
