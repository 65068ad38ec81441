#!/bin/bash
# Bugsink, an error tracker with a project and three issues: buttons resolve, mute and delete them. Start: /projects/
. "$(dirname "$0")/debian.bash"
packages=(); export DATABASE_PATH=/var/shed/db
manage() { (cd /var/shed && exec /var/venv/bin/bugsink-manage "$@"); }
build() {
  pip_install --no-compile bugsink==2.6.2; mkdir /var/shed
  cat >/var/shed/bugsink_conf.py <<'PY'
from bugsink.settings.default import *
SECRET_KEY, ALLOWED_HOSTS, SNAPPEA = "shed" * 20, ["*"], {"TASK_ALWAYS_EAGER": True}
EMAIL_BACKEND, BUGSINK = "django.core.mail.backends.dummy.EmailBackend", {"BASE_URL": "http://127.0.0.1", "PHONEHOME": False}
PY
  manage migrate -v0; PASSWORD=$PASSWORD manage shell -c 'import os, uuid
from django.contrib.auth import get_user_model
from django.test import Client
from projects.models import Project, ProjectMembership
from teams.models import Team, TeamMembership
users = get_user_model().objects
keeper, ada = users.create_superuser("keeper@shed.example", "keeper@shed.example", os.environ["PASSWORD"]), users.create_user("ada@shed.example")
team = Team.objects.create(name="Shed"); project = Project.objects.create(name="Saw", team=team)
for user in keeper, ada:
    TeamMembership.objects.create(team=team, user=user, role=1, accepted=True)
    ProjectMembership.objects.create(project=project, user=user, role=1, accepted=True)
for kind in "KeyError", "OSError", "OSError", "TypeError":
    event = {"event_id": uuid.uuid4().hex, "timestamp": "2024-05-01T10:00:00Z", "platform": "python", "tags": {"blade": "blunt"},
        "exception": {"values": [{"type": kind, "value": "no teeth", "stacktrace": {"frames": [{"filename": "saw.py", "lineno": 1}]}}]}}
    answer = Client().post(f"/api/1/store/?sentry_key={project.sentry_key.hex}", event, content_type="application/json")
    assert answer.status_code == 200, answer.content'
}
serve() { cd /var/shed; setsid /var/venv/bin/bugsink-manage runserver --noreload "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /accounts/login/ -d "username=keeper@shed.example&password=$PASSWORD&csrfmiddlewaretoken=$(web /accounts/login/ | field csrfmiddlewaretoken)"; }
ids() {
  python3 -c 'import sqlite3, sys, uuid
for (id,) in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]): print(uuid.UUID(id))' "$W/var/shed/db" "select id from $1"
}
truth() {
  printf '/%s\n' projects/{mine/,teams/,other/,new/,1/{edit,members,members/invite,sdk-setup,alerts}/} teams/{mine/,new/} users/{,2/edit/} \
    issues/1/{,resolved/,muted/,all/} accounts/preferences/ bsmain/auth_tokens/
  for id in $(ids teams_team); do printf "/teams/$id/%s/\n" edit members members/invite; done
  for id in $(ids issues_issue); do printf "/issues/issue/$id/%s/\n" event/last tags history grouping events; done
}
data() { dump_sqlite "$W/var/shed/db" django_session; }
main "$@"
