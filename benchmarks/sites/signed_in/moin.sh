#!/bin/bash
# MoinMoin 2, a wiki with three items: plain links subscribe to them, and add them to the user's menu. Start: /Home
. "$(dirname "$0")/debian.bash"
packages=()
moin() { (cd /var/shed && exec /var/venv/bin/moin "$@"); }
build() {
  pip_install --no-compile moin==2.0.0b5; mkdir /var/shed; moin create-instance; moin index-create; moin welcome
  sed -i 's/YOUR-SUPER-USER-NAME/keeper/g; s/YOUR-SUPER-EDITOR/keeper/g; s/YOUR-TRUSTED-EDITOR-NAME/keeper/g' /var/shed/wikiconfig.py
  for name in keeper ada; do moin account-create -n $name -e $name@shed.example -p "$PASSWORD"; done
  for name in Saw Drill; do
    echo "= $name =  Keep it dry. See [[Home]], [[Saw]] and [[Drill]]." >/var/shed/item
    printf '{"name": ["%s"], "namespace": "", "contenttype": "text/x.moin.wiki;charset=utf-8", "itemtype": "default", "tags": ["tool"], "itemid": "%s", "size": 0, "rev_number": 1}' \
      $name "$(md5sum <<<$name | head -c 32)" >/var/shed/meta
    moin item-put -m meta -d item
  done
}
serve() { cd /var/shed; setsid /var/venv/bin/moin run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /+login -d "login_username=keeper&login_password=$PASSWORD&login_submit=1"; }
truth() {
  printf '/%s\n' Home Saw Drill +{history,index/,tags,usersettings,mychanges,admin/user,admin/userbrowser,orphans,wanteds,admin/itemsize} \
    +{history,modify,meta,highlight,sitemap,similar_names}/{Home,Saw}
}
data() { cd "$W/var/shed/wiki/data"; find . -type f -exec md5sum {} +; }
main "$@"
