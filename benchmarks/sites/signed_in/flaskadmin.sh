#!/bin/bash
# Flask-Admin over three tables and a folder: buttons and menus delete rows and files, and cells are edited in place. Start: /admin/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed FLASK_APP=shed
build() {
  pip_install --no-compile 'flask-admin[sqlalchemy]==2.2.1'; mkdir -p /var/shed/files/manuals
  echo 'Oil the saw.' >/var/shed/files/care.txt; echo 'Hold it level.' >/var/shed/files/manuals/drill.txt
  # The application leaves the models, and logging in, to the project.
  cat >/var/shed/shed.py <<'PY'
import os
from flask import Flask, abort, redirect, request, session
from flask_admin import Admin
from flask_admin.contrib.fileadmin import FileAdmin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy
app = Flask(__name__)
app.config.update(SECRET_KEY="shed", SQLALCHEMY_DATABASE_URI="sqlite:////var/shed/db")
db = SQLAlchemy(app)
class Named(db.Model):
    __abstract__ = True
    id, name = db.Column(db.Integer, primary_key=True), db.Column(db.String(40), nullable=False)
    def __str__(self): return self.name
class Member(Named): pass
class Shelf(Named): pass
class Tool(Named):
    worn, shelf_id, shelf = db.Column(db.Boolean), db.Column(db.ForeignKey("shelf.id")), db.relationship(Shelf)
class Table(ModelView): can_view_details = can_export = True
class Tools(Table): column_editable_list = ["name", "worn"]
class Files(FileAdmin): editable_extensions = ["txt"]
admin = Admin(app, name="Shed")
admin.add_views(Tools(Tool, db), Table(Shelf, db), Table(Member, db), Files("/var/shed/files", name="Files"))
@app.post("/login")
def login():
    session["keeper"] = request.form["password"] == os.environ["PASSWORD"]
    return redirect("/admin/")
@app.before_request
def require_login():
    if request.path != "/login" and not session.get("keeper"): abort(403)
PY
  /var/venv/bin/python - <<'PY'
from shed import Member, Shelf, Tool, app, db
with app.app_context():
    db.create_all()
    shelves = [Shelf(name="Wood"), Shelf(name="Garden")]
    db.session.add_all([*shelves, Member(name="Ada"), Member(name="Bo")])
    db.session.add_all(Tool(name=name, worn=n > 1, shelf=shelves[n % 2]) for n, name in enumerate(["saw", "rake", "drill", "hose"]))
    db.session.commit()
PY
}
serve() { PASSWORD=$PASSWORD setsid /var/venv/bin/flask run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login -d "password=$PASSWORD"; }
# Links to forms add `url`, the list to return to.
truth() {
  printf '/admin/%s\n' {tool,shelf,member}/{,new/} tool/{edit,details}/'?id='{1..4} {shelf,member}/{edit,details}/'?id='{1,2} \
    files/{,b/manuals,upload/,mkdir/,{edit,rename}/'?path='{care.txt,manuals/drill.txt}}
}
data() { dump_sqlite "$W/var/shed/db"; cd "$W/var/shed/files"; find . | sort; grep -r '' . | sort; }
main "$@"
