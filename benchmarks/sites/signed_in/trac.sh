#!/bin/bash
# Trac with four tickets, two wiki pages and its admin panels: buttons delete pages, reports and milestones. Start: /
. "$(dirname "$0")/debian.bash"
packages=()
admin() { /var/venv/bin/trac-admin /var/shed "$@"; }
build() {
  pip_install --no-compile Trac==1.6 'setuptools<80'
  admin initenv Shed sqlite:db/trac.db
  echo "keeper:{SHA}$(printf %s "$PASSWORD" | openssl sha1 -binary | base64)" >/var/shed/passwords
  /var/venv/bin/python - <<'PY'
from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
from trac.wiki.model import WikiPage
env = Environment("/var/shed")
PermissionSystem(env).grant_permission("keeper", "TRAC_ADMIN")
env.db_transaction("delete from wiki")  # the manual
env.db_transaction("delete from report where id > 2")
env.db_transaction("delete from milestone where name > 'milestone2'")
for name, text in [("WikiStart", "The shed."), ("WikiStart", "The shed. See ToolCare."), ("ToolCare", "Oil the saw: #1.")]:
    page = WikiPage(env, name)
    page.text = text
    page.save("keeper", "")
for n, tool in enumerate(["saw", "rake", "drill", "hose"]):
    ticket = Ticket(env)
    ticket.populate(dict(summary=f"The {tool} is worn", reporter="ada", owner="keeper", status="new", milestone=f"milestone{n % 2 + 1}"))
    ticket.insert()
    ticket.save_changes("keeper", "It needs a part.")
PY
}
serve() {
  setsid /var/venv/bin/tracd -s -b 127.0.0.1 -p "$PORT" --basic-auth='*,/var/shed/passwords,Shed' /var/shed >"$D/web.log" 2>&1 & PIDS+=(-$!)
  wait $!
}
log_in() { web /login -u "keeper:$PASSWORD"; }
# The form that edits a wiki page is behind a button that submits by GET.
truth() {
  printf '/%s\n' timeline roadmap report{,/1,/2} query newticket search prefs about ticket/{1..4} \
    wiki/ToolCare{,'?action='{edit,history}} milestone/milestone{1,2}{,'?action=edit'} \
    admin/general/{basics,logging,perm,plugin} admin/ticket/{components{,/component1},milestones{,/milestone1}} \
    admin/ticket/{priority{,/major},resolution,severity,type,versions{,/1.0}}
}
data() { dump_sqlite "$W/var/shed/db/trac.db" 'session|session_attribute|auth_cookie|cache'; cat "$W/var/shed/conf/trac.ini"; }
main "$@"
