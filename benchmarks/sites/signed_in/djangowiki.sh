#!/bin/bash
# django-wiki with five articles of two revisions each: an article can be moved, reverted, merged and deleted. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile wiki==0.13.0 Django==5.2.20; mkdir /var/shed
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, SITE_ID, STATIC_URL, LOGIN_URL = "shed", ["*"], "urls", 1, "/static/", "/_accounts/login/"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "auth contenttypes sessions sites messages staticfiles humanize".split()]
INSTALLED_APPS += "django_nyt mptt sekizai sorl.thumbnail wiki wiki.plugins.attachments wiki.plugins.notifications".split()
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages", "sekizai.context_processors.sekizai"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
EMAIL_BACKEND, MEDIA_ROOT, MEDIA_URL = "django.core.mail.backends.dummy.EmailBackend", "/var/shed/media", "/media/"
PY
  cat >/var/shed/urls.py <<'PY'
from django.urls import include, path
urlpatterns = [path("notifications/", include("django_nyt.urls")), path("", include("wiki.urls"))]
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from django.test import Client
from wiki.models import ArticleRevision, URLPath
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"])
root = URLPath.create_root(title="Shed", content="The tools of the shed.")
for tool in ["saw", "drill", "rake", "hose"]:
    URLPath.create_urlpath(root, tool, title=f"The {tool}", content=f"How to look after a {tool}.")
for path in URLPath.objects.all():
    revision = ArticleRevision(); revision.inherit_predecessor(path.article)
    revision.content += " Keep it dry."; revision.user = keeper; path.article.add_revision(revision)
# The first view of this page stores the defaults for notifications.
client = Client(); client.force_login(keeper); client.get("/_settings/")'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web '/_accounts/login/?next=/' -d "username=keeper&password=$PASSWORD&csrfmiddlewaretoken=$(web /_accounts/login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s/\n' _dir _create _accounts/settings _plugin/notifications
  for article in / /{saw,drill,rake,hose}/; do printf "$article%s\n" '' _{edit,history,settings,plugin/attachments}/; done
}
data() { dump_sqlite "$W/var/shed/db" django_session; }
main "$@"
