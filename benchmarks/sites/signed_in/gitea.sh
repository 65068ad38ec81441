#!/bin/bash
# Gitea in German, with a repository and two issues: buttons star, close, pin and delete them. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export HOME=/var/shed GITEA_WORK_DIR=/var/shed GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true
gitea() { "$D/env/bin/gitea" -c /var/shed/app.ini "$@"; }
api() { curl -fsS --noproxy '*' -u "keeper:$PASSWORD" --json "$2" "127.0.0.1:3000/api/v1/$1" >/dev/null; }
build() {
  HOME=$D micromamba create -qy -p "$D/env" -c conda-forge gitea=1.25.5; mkdir -p /var/shed
  printf '%s\n' '[server]' HTTP_ADDR=127.0.0.1 DISABLE_SSH=true PUBLIC_URL_DETECTION=auto '[database]' DB_TYPE=sqlite3 PATH=/var/shed/db \
    '[security]' INSTALL_LOCK=true '[i18n]' LANGS=de-DE NAMES=Deutsch '[cron.update_checker]' ENABLED=false '[log]' LEVEL=warn >/var/shed/app.ini
  gitea migrate
  gitea admin user create --admin --username keeper --email keeper@shed.example --password "$PASSWORD" --must-change-password=false
  gitea admin user create --username ada --email ada@shed.example --random-password >/dev/null
  export -f api; D=$D PASSWORD=$PASSWORD unshare --net bash -ec 'ip link set lo up; "$D/env/bin/gitea" -c /var/shed/app.ini web & trap "kill $!; wait" EXIT
    until api user/repos "$0" 2>/dev/null; do sleep 1; done
    api repos/keeper/saw/labels "$1"; api repos/keeper/saw/milestones "$2"; api repos/keeper/saw/issues "$2"; api repos/keeper/saw/issues "$2"; sleep 5' \
    '{"name": "saw", "auto_init": true, "readme": "Default"}' '{"name": "blunt", "color": "#aa0000"}' '{"title": "Sharpen it"}'
}
serve() { setsid "$D/env/bin/gitea" -c /var/shed/app.ini web -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /user/login -d "user_name=keeper&password=$PASSWORD&_csrf=$(web /user/login | field _csrf)"; }
truth() {
  printf '/%s\n' '' issues pulls milestones notifications explore/{repos,users,organizations} keeper ada {repo,org}/create \
    user/settings{,/{account,appearance,security,applications,keys,repos}} -/admin{,/{users,users/2,orgs,repos,emails,config,notices}} \
    keeper/saw{,/{issues{,/1,/2,/new},labels,milestones,milestone/1,pulls,releases,branches,tags,activity,src/branch/main/README.md}} \
    keeper/saw/{commits/branch/main,settings{,/{collaboration,hooks,branches,keys}}}
}
# Viewing the runners' settings makes a token to show there.
data() { dump_sqlite "$W/var/shed/db" 'session|app_state|system_setting|action_runner_token|sqlite_sequence'; git -C "$W"/var/shed/data/gitea-repositories/keeper/saw.git for-each-ref; }
main "$@"
