#!/bin/bash
# starlette-admin (jQuery, DataTables): rows come from an API, ten at a time, and there is no login to stop a delete. Start: /admin/
set -euo pipefail; mkdir -p "$2"; cd "$2"
case $1 in
build)
  python3 -m venv v; v/bin/pip -q install starlette-admin==0.14.1 starlette==0.41.3 SQLAlchemy==2.0.36 uvicorn==0.32.1
  cat > app.py <<'PY'
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from starlette.applications import Starlette
from starlette_admin import DropDown
from starlette_admin.contrib.sqla import Admin, ModelView
class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
ROWS = {type(name, (Base,), {"__tablename__": name}): count for name, count in {"Book": 32, "Author": 12, "Shelf": 3}.items()}
engine, app = create_engine("sqlite:///db.sqlite3"), Starlette()
admin = Admin(engine)
admin.add_view(DropDown("Library", views=[ModelView(model) for model in ROWS]))
admin.mount_to(app)
PY
  rm -f db.sqlite3; v/bin/python -c 'from app import *; from sqlalchemy.orm import Session
Base.metadata.create_all(engine)
with Session(engine) as session, session.begin(): session.add_all(model(name=f"{model.__name__} {i}") for model, count in ROWS.items() for i in range(count))' ;;
serve) exec v/bin/python -m uvicorn app:app --port "$3" ;;
truth) python3 -c 'import sqlite3
for table in "book", "author", "shelf":
    print(f"/admin/{table}/list\n/admin/{table}/create")
    for (key,) in sqlite3.connect("db.sqlite3").execute(f"select id from {table}"): print(f"/admin/{table}/detail/{key}\n/admin/{table}/edit/{key}")' ;;
routes) echo '/admin/api/(book|author|shelf)(/(row-)?action)?' ;;
data) python3 -c 'import sqlite3; print(*sqlite3.connect("db.sqlite3").iterdump(), sep="\n")' ;;
esac
