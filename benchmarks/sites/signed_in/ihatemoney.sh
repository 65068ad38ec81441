#!/bin/bash
# I Hate Money, a shared budget with eight bills: buttons delete bills and members, and settle debts. Start: /shed/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed FLASK_APP=shed IHATEMONEY_SETTINGS_FILE_PATH=/var/shed/settings.cfg
build() {
  pip_install --no-compile ihatemoney==7.2.1; mkdir /var/shed
  cat >/var/shed/settings.cfg <<'PY'
SECRET_KEY, SQLALCHEMY_DATABASE_URI, MAIL_DEFAULT_SENDER = "shed", "sqlite:////var/shed/db", "keeper@shed.example"
SESSION_COOKIE_SECURE, ACTIVATE_DEMO_PROJECT, MAIL_SUPPRESS_SEND = False, False, True
PY
  cat >/var/shed/shed.py <<'PY'
from ihatemoney.currency_convertor import CurrencyConverter
CurrencyConverter.get_rates = lambda self: {"XXX": 1.0, "EUR": 1.0, "USD": 1.0}  # it would ask a web service
from ihatemoney.run import create_app
app = create_app()
PY
  /var/venv/bin/python - "$PASSWORD" <<'PY'
import datetime, sys
from ihatemoney.models import Bill, Person, Project, db
from shed import app
from werkzeug.security import generate_password_hash
with app.test_request_context():
    shed = Project(id="shed", name="Shed", password=generate_password_hash(sys.argv[1]), contact_email="keeper@shed.example", default_currency="XXX")
    db.session.add(shed); db.session.commit()
    people = [Person(name=name, project=shed, weight=1) for name in ["Ada", "Bo", "Cy"]]
    db.session.add_all(people); db.session.commit()
    for n, tool in enumerate("saw rake drill chisel hose file rasp spade".split()):
        db.session.add(Bill(10 + 7 * n, datetime.date(2024, 5, n + 1), "", "XXX", people[:], people[n % 3].id, "XXX", f"A new {tool}"))
        db.session.commit()
PY
}
serve() { setsid /var/venv/bin/flask run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /authenticate -d "id=shed&password=$PASSWORD&csrf_token=$(web /authenticate | field csrf_token)"; }
truth() { printf '/%s\n' '' create mobile shed/{add,edit,edit/{1..8},history,invite,settle_bills,statistics}; }
data() { dump_sqlite "$W/var/shed/db"; }
main "$@"
