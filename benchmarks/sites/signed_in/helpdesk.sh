#!/bin/bash
# django-helpdesk with five tickets: its lists come by script, and a ticket's page takes, holds and deletes. Start: /dashboard/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install django-helpdesk==2.6.1 Django==5.2.20; mkdir /var/shed
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, SITE_ID, STATIC_URL, LOGIN_URL = "shed", ["*"], "urls", 1, "/static/", "/login/"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions sites messages staticfiles humanize".split()]
INSTALLED_APPS += ["rest_framework", "helpdesk"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
EMAIL_BACKEND, HELPDESK_TEAMS_MODE_ENABLED = "django.core.mail.backends.dummy.EmailBackend", False
PY
  cat >/var/shed/urls.py <<'PY'
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("", include("helpdesk.urls"))]
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from helpdesk.models import FollowUp, KBCategory, KBItem, Queue, Ticket
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"])
queue = Queue.objects.create(title="Repairs", slug="repairs", allow_public_submission=True)
for n, tool in enumerate(["saw", "drill", "rake", "hose", "clamp"]):
    ticket = Ticket.objects.create(title=f"Mend the {tool}", queue=queue, description=f"The {tool} is worn.",
        submitter_email="ada@shed.example", assigned_to=keeper if n % 2 else None)
    FollowUp.objects.create(ticket=ticket, title="Looked at it", comment="It needs a part.", user=keeper, public=True)
care = KBCategory.objects.create(name="Care", title="Care", slug="care", description="Looking after tools.", public=True)
KBItem.objects.create(category=care, title="Rust", question="How do I stop rust?", answer="Oil the blade.")'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login/ -d "username=keeper&password=$PASSWORD&next=/dashboard/&csrfmiddlewaretoken=$(web /login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s/\n' tickets tickets/{submit,my-tickets} kanban reports reports/{userstatus,userqueue,queuestatus,queuepriority} \
    kb kb/care settings system_settings ignore rss checklist-templates password_change
  for id in {1..5}; do printf "/tickets/$id/%s\n" '' edit/ "followup_edit/$id/"; done
}
data() { dump_sqlite "$W/var/shed/db" django_session; }
main "$@"
