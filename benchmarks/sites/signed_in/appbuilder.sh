#!/bin/bash
# Flask-AppBuilder's own pages for users, groups and roles: rows are deleted and roles copied by script. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed FLASK_APP=shed
build() {
  pip_install --no-compile flask-appbuilder==5.3.1; mkdir /var/shed
  cat >/var/shed/shed.py <<'PY'
from flask import Flask
from flask_appbuilder import AppBuilder
from flask_sqlalchemy import SQLAlchemy
app = Flask(__name__)
app.config.update(SECRET_KEY="shed", SQLALCHEMY_DATABASE_URI="sqlite:////var/shed/db", APP_NAME="Shed", FAB_ADD_SECURITY_API=False)
with app.app_context():
    builder = AppBuilder(app, SQLAlchemy(app).session)
PY
  /var/venv/bin/python - "$PASSWORD" <<'PY'
import sys
from shed import app, builder
with app.app_context():
    security = builder.sm
    security.add_user("keeper", "Kim", "Keeper", "keeper@shed.example", security.find_role("Admin"), sys.argv[1])
    roles = [security.add_role("Joiner"), security.add_role("Gardener")]
    users = [security.add_user(name, name.title(), "Shed", f"{name}@shed.example", roles[n % 2], name) for n, name in enumerate(["ada", "bo", "cy"])]
    security.add_group("wood", "Wood", "Those who saw.", roles[:1], users[:2])
    security.add_group("garden", "Garden", "Those who dig.", roles[1:], users[1:])
PY
}
serve() { setsid /var/venv/bin/flask run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login/ -d "username=keeper&password=$PASSWORD&csrf_token=$(web /login/ | field csrf_token)"; }
truth() {
  printf '/%s\n' {users,roles,groups}/{list/,add} {users,roles}/{show,edit}/{1..4} groups/{show,edit}/{1,2} \
    users/userinfo/ userstatschartview/chart/ {permissions,viewmenus,permissionviews}/list/
}
data() { dump_sqlite "$W/var/shed/db"; }
main "$@"
