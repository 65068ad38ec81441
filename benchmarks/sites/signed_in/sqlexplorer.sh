#!/bin/bash
# SQL Explorer with saved queries: buttons run, save, format, favour and delete them. Start: /explorer/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile 'django-sql-explorer==5.3.1' 'django<5.2'; mkdir /var/shed
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, STATIC_URL = "shed", ["*"], "urls", "/static/"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions messages staticfiles".split()] + ["explorer"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware", "django.contrib.messages.middleware.MessageMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
EXPLORER_CONNECTIONS, EXPLORER_DEFAULT_CONNECTION, EXPLORER_DB_CONNECTIONS_ENABLED = {"Shed": "default"}, "default", True
EXPLORER_ENABLE_ANONYMOUS_STATS = False
PY
  cat >/var/shed/urls.py <<'PY'
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("explorer/", include("explorer.urls"))]
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from explorer.ee.db_connections.models import DatabaseConnection
from explorer.models import Query, QueryFavorite
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"])
for name in "user", "group", "permission":
    query = Query.objects.create(title=f"Each {name}", sql=f"select id from auth_{name}", created_by_user=keeper,
        database_connection=DatabaseConnection.objects.get())
QueryFavorite.objects.create(query=query, user=keeper)'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /admin/login/ -d "username=keeper&password=$PASSWORD&next=/explorer/&csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"; }
truth() { printf '/explorer/%s\n' '' {1,2,3}/ {new,play,logs,favorites}/ connections/{,new/,1/,1/edit/} play/?query_id={1,2,3}; }
# Viewing a query runs it, which is logged and moves its date.
data() { dump_sqlite "$W/var/shed/db" 'django_session|explorer_querylog|sqlite_sequence' | sed -E "s/'[0-9]{4}-[0-9: .-]+'//g"; }
main "$@"
