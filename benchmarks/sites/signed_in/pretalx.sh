#!/bin/bash
# pretalx, for a conference with three proposals: links accept, reject and delete them. Start: /orga/event/shed/
. "$(dirname "$0")/debian.bash"
packages=(); export PRETALX_DATA_DIR=/var/shed PRETALX_SITE_URL=$SITE PRETALX_FILESYSTEM_STATIC=/var/shed/static
pretalx() { /var/venv/bin/python -m pretalx "$@"; }
build() {
  pip_install --no-compile pretalx==2025.2.2; mkdir -p /var/shed/static; pretalx migrate -v0; pretalx rebuild
  PASSWORD=$PASSWORD pretalx shell --unsafe-disable-scopes -c 'import os
from datetime import date
from pretalx.event.models import Event
from pretalx.event.utils import create_organiser_with_team
from pretalx.person.models import SpeakerProfile, User
from pretalx.schedule.models import Room
from pretalx.submission.models import Submission, Tag
keeper = User.objects.create_superuser(email="keeper@shed.example", password=os.environ["PASSWORD"], name="Keeper")
organiser, _ = create_organiser_with_team(name="Shed", slug="shed", users=[keeper])
event = Event.objects.create(name="Shed", slug="shed", organiser=organiser, email=keeper.email, date_from=date(2040, 5, 1), date_to=date(2040, 5, 2))
ada = User.objects.create_user(email="ada@shed.example", password=os.environ["PASSWORD"], name="Ada"); ada.code = "ADA"; ada.save()
SpeakerProfile.objects.create(user=ada, event=event); Room.objects.create(event=event, name="Loft"); Tag.objects.create(event=event, tag="sharp", color="#aa0000")
for code in "SAW", "DRILL", "RAKE":
    Submission.objects.create(event=event, code=code, title=f"On the {code.lower()}", submission_type=event.cfp.default_type).speakers.add(ada)'
}
serve() { setsid /var/venv/bin/python -m pretalx runserver --noreload "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() {
  web /orga/login/ >/dev/null
  web /orga/login/ -d "login_email=keeper@shed.example&login_password=$PASSWORD&csrfmiddlewaretoken=$(cookies | cut -d= -f2)"
}
truth() {
  printf '/orga/event/shed/%s\n' '' settings/{,review/,mail,widget,plugins} cfp/{text,questions/,types/,access-codes/} \
    submissions/{,new,statistics/,tags/,{SAW,DRILL,RAKE}/{,speakers/}} reviews/ speakers/{,ADA/} info/ \
    schedule/{,rooms/,export/} mails/{outbox/,sent,templates/,compose}
  printf '/orga/%s\n' me event/ organiser/shed/{,teams/,settings/}
}
# A list stores the order that it was last viewed in, and viewing stores an instance id and the viewer's empty profile.
data() {
  dump_sqlite "$W/var/shed/db.sqlite3" 'django_session|sqlite_sequence|person_usereventpreferences' |
    grep -avE "instance_identifier|speakerprofile\" VALUES\(2,"
}
main "$@"
