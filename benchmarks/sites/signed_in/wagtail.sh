#!/bin/bash
# Wagtail's admin with three pages, two users and a redirect: buttons lock, publish and reorder pages. Start: /admin/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed
django() { DJANGO_SETTINGS_MODULE=settings /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile wagtail==8.1.1; mkdir /var/shed; /var/venv/bin/wagtail start shed /var/shed
  cat >/var/shed/settings.py <<'PY'
from shed.settings.dev import *
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db", "OPTIONS": {"init_command": "pragma synchronous=off"}}}
WAGTAIL_ENABLE_UPDATE_CHECK, WAGTAIL_GRAVATAR_PROVIDER_URL = False, None
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from home.models import HomePage
from wagtail.contrib.redirects.models import Redirect
from wagtail.users.models import UserProfile
keeper, ada = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"]), User.objects.create_user("ada", "ada@shed.example")
for user in keeper, ada: UserProfile.get_for_user(user)
home = HomePage.objects.get()
home.add_child(instance=HomePage(title="Saw", owner=keeper)).save_revision(keeper, log_action=True).publish(keeper)
home.add_child(instance=HomePage(title="Rake", owner=keeper, live=False)).save_revision(keeper, log_action=True)
Redirect.add_redirect("/tools", home)
from wagtail.models import PageSubscription
for page in HomePage.objects.all(): PageSubscription.objects.create(page=page, user=keeper, comment_notifications=False)'
}
serve() { DJANGO_SETTINGS_MODULE=settings setsid /var/venv/bin/django-admin runserver --noreload "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /admin/login/ -d "username=keeper&password=$PASSWORD&next=/admin/&csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"; }
# A script draws the main menu from JSON in the page.
truth() {
  printf '/admin/%s/\n' account pages{,/3,/{3..5}/{edit,history}} images documents users{,/new,/edit/{1,2}} groups{,/new,/edit/{1,2}} \
    sites{,/edit/2} collections{,/add} redirects{,/add,/1} workflows/{list,edit/1,tasks/index} reports/{locked,site-history,aging-pages}
}
# Opening a page's form records who is editing it.
data() { dump_sqlite "$W/var/shed/db" 'django_session|wagtailadmin_editingsession|sqlite_sequence'; }
main "$@"
