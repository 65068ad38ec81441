#!/bin/bash
# django CMS with versioned pages: a toolbar and a page tree publish, copy and move them. Start: /admin/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile django-cms==5.1.3 djangocms-versioning djangocms-text; mkdir -p /var/shed/templates
  echo '{% load cms_tags menu_tags sekizai_tags %}<!doctype html><title>{% page_attribute "page_title" %}</title>{% render_block "css" %}
<body>{% cms_toolbar %}<ul>{% show_menu 0 9 9 9 %}</ul>{% placeholder "content" %}{% render_block "js" %}' >/var/shed/templates/page.html
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, SITE_ID, STATIC_URL, X_FRAME_OPTIONS = "shed", ["*"], "urls", 1, "/static/", "SAMEORIGIN"
LANGUAGE_CODE, LANGUAGES, CMS_TEMPLATES, CMS_CONFIRM_VERSION4 = "en", [("en", "English")], [("page.html", "Page")], True
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions sites messages staticfiles".split()]
INSTALLED_APPS += ["cms", "menus", "treebeard", "sekizai", "djangocms_text", "djangocms_versioning"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware", "cms.middleware.user.CurrentUserMiddleware",
    "cms.middleware.page.CurrentPageMiddleware", "cms.middleware.toolbar.ToolbarMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["/var/shed/templates"], "APP_DIRS": True,
    "OPTIONS": {"context_processors": ["django.template.context_processors.request", "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth", "django.contrib.messages.context_processors.messages",
    "sekizai.context_processors.sekizai", "cms.context_processors.cms_settings"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db", "OPTIONS": {"init_command": "pragma synchronous=off"}}}
PY
  cat >/var/shed/urls.py <<'PY'
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("", include("cms.urls"))]
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from cms.api import add_plugin, create_page
from django.contrib.auth.models import User
from django.db import transaction
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"]); User.objects.create_user("ada", "ada@shed.example")
for title in "Shed", "Saw", "Rake":
    page = create_page(title, "page.html", "en", created_by=keeper, in_navigation=True); content = page.get_admin_content("en")
    add_plugin(content.rescan_placeholders()["content"], "TextPlugin", "en", body=f"<p>About the {title}.</p>")
    if title != "Rake": content.versions.get().publish(keeper)
    if title == "Shed":
        with transaction.atomic(): page.set_as_homepage(keeper)'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /admin/login/ -d "username=keeper&password=$PASSWORD&next=/&csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s\n' '' saw/
  printf '/admin/%s/\n' auth/{user{,/add,/{1,2}/{change,history}},group{,/add}} sites/site{,/add,/1/change} password_change \
    cms/{usersettings,pagecontent{,/add,/{1,2,3}/change},page/{1,2}/advanced-settings}
  printf '/admin/djangocms_versioning/pagecontentversion/?page=%s\n' 1 2 3
}
data() { dump_sqlite "$W/var/shed/db" 'django_session|menus_cachekey|sqlite_sequence'; }
main "$@"
