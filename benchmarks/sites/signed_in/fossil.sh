#!/bin/bash
# Fossil with a few check-ins, wiki pages and tickets: its setup pages and timeline have links without end. Start: /home
. "$(dirname "$0")/debian.bash"
packages=(fossil); export USER=keeper FOSSIL_HOME=$W; REPO=$W/shed.fossil
build() {
  fossil init -A keeper --project-name Shed "$REPO"; fossil user password keeper "$PASSWORD" -R "$REPO"
  mkdir "$W/files"; cd "$W/files"; fossil open -f "$REPO"
  for name in saw drill rake; do
    echo "$name" >"$name.txt"; fossil add "$name.txt"; fossil commit -m "Add the $name"
    fossil wiki create "$name" "$name.txt"; fossil ticket add title "Sharpen the $name" status Open type Code_Defect
  done
}
serve() { setsid fossil server --nojail --port "127.0.0.1:$PORT" "$REPO" & PIDS+=(-$!); wait $!; }
log_in() { web /login -e "$SITE/login" -d "u=keeper&p=$PASSWORD&in=Login"; }
query() { python3 -c 'import sqlite3, sys; print(*("|".join(map(str, row)) for row in sqlite3.connect(sys.argv[1]).execute(sys.argv[2])), sep="\n")' "$REPO" "$1"; }
truth() {
  printf '/%s\n' timeline dir brlist taglist ticket wiki wcontent setup setup_{ulist,access,config,settings,timeline,wiki,skin} \
    tktsetup stat admin_log shun rptview/1 'wiki?name='{saw,drill,rake} 'file?name='{saw,drill,rake}.txt
}
data() {
  query "select uuid, '' from blob union all select login, cap from user union all select uuid, '' from shun
    union all select title, sqlcode from reportfmt union all select name, hex(value) from config where name not like 'baseurl:%'
    and name not in ('captcha-secret', 'backoffice')"
}
main "$@"
