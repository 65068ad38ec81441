#!/bin/bash
# An Otter Wiki with three pages in git: pages are renamed and deleted, commits reverted and users edited. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export OTTERWIKI_SETTINGS=/var/shed/settings.cfg
build() {
  pip_install --no-compile otterwiki==2.26.1; git init -q -b main /var/shed/pages; cd /var/shed/pages
  cat >"$OTTERWIKI_SETTINGS" <<'PY'
REPOSITORY, SQLALCHEMY_DATABASE_URI, SECRET_KEY = "/var/shed/pages", "sqlite:////var/shed/db", "the key to the garden shed"
SITE_NAME, READ_ACCESS, WRITE_ACCESS, ATTACHMENT_ACCESS = "Shed", "REGISTERED", "REGISTERED", "REGISTERED"
PY
  git config user.name Kim; git config user.email keeper@shed.example
  save() { git add .; git commit -qm "$1"; }
  printf '# Home\n\nSee [[Saw]] and [[Rake]].\n' >home.md; save 'Open the shed'
  for tool in saw rake; do printf '# %s\n\nIt is worn.\n' "${tool^}" >$tool.md; save "Describe the $tool"; done
  mkdir saw; echo 'One blade.' >saw/parts.txt; echo 'It needs a part.' >>saw.md; save 'List the parts'
  /var/venv/bin/python - "$PASSWORD" <<'PY'
import sys
from datetime import datetime
from werkzeug.security import generate_password_hash
from otterwiki.server import app, db
from otterwiki.models import User
with app.app_context():
    for name in ["keeper", "ada"]:
        db.session.add(User(name=name.title(), email=f"{name}@shed.example", password_hash=generate_password_hash(sys.argv[1]),
            first_seen=datetime.now(), last_seen=datetime.now(), is_admin=name == "keeper", is_approved=True, email_confirmed=True))
    db.session.commit()
PY
}
serve() { setsid /var/venv/bin/flask -A otterwiki.server run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /-/login -d "email=keeper@shed.example&password=$PASSWORD&csrf_token=$(web /-/login | field csrf_token)"; }
truth() {
  printf '/-/%s\n' index changelog create settings about help housekeeping user/{1,2} admin \
    admin/{user_management,sidebar_preferences,permissions_and_registration,content_and_editing,repository_management,mail_preferences}
  printf '/%s\n' {Saw,Rake}{,\?edit,/{history,blame,attachments,rename}} Saw/attachment/parts.txt
}
data() {
  dump_sqlite "$W/var/shed/db" cache
  git -C "$W/var/shed/pages" log --format='%H %s'; git -C "$W/var/shed/pages" --no-optional-locks status --short
}
main "$@"
