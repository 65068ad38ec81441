#!/bin/bash
# django-machina, a forum with four topics and a post in the queue: topics are locked, pinned, moved and subscribed to. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile django-machina==1.3.1 'Django==4.2.*'; mkdir /var/shed
  cat >/var/shed/settings.py <<'PY'
from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, STATIC_URL, LOGIN_URL = "shed", ["*"], "urls", "/static/", "/admin/login/"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions messages staticfiles".split()]
INSTALLED_APPS += ["mptt", "haystack", "widget_tweaks", "machina"] + [f"machina.apps.forum{name}" for name in ["", "_conversation",
    "_conversation.forum_attachments", "_conversation.forum_polls", "_feeds", "_moderation", "_search", "_tracking", "_member", "_permission"]]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware", "machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "DIRS": [MACHINA_MAIN_TEMPLATE_DIR],
    "OPTIONS": {"context_processors": ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages", "machina.core.context_processors.metadata"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
CACHES = dict.fromkeys(["default", "machina_attachments"], {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"})
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
STATICFILES_DIRS, DEFAULT_AUTO_FIELD, USE_TZ = [MACHINA_MAIN_STATIC_DIR], "django.db.models.AutoField", True
PY
  cat >/var/shed/urls.py <<'PY'
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("", include("machina.urls"))]
PY
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.models import Post, Topic
keeper, ada = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"]), User.objects.create_user("ada")
forums = [Forum.objects.create(name="Wood", type=0), Forum.objects.create(name="Garden", type=0)]
for n, tool in enumerate(["saw", "rake", "drill", "hose"]):
    topic = Topic.objects.create(forum=forums[n % 2], poster=ada, subject=tool.title(), type=0, status=0)
    Post.objects.create(topic=topic, poster=ada, subject=tool.title(), content=f"The {tool} is worn.")
    Post.objects.create(topic=topic, poster=keeper, subject=f"Re: {tool}", content="It needs a part.")
topic.subscribers.add(keeper)
Post.objects.create(topic=topic, poster=ada, subject="Re: hose", content="Which part?", approved=False)'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /admin/login/ -d "username=keeper&password=$PASSWORD&next=/&csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s/\n' search tracking/unread-topics moderation/queue{,/9} member/{subscriptions,profile/{edit,1,2,1/posts,2/posts}} \
    forum/{wood-1,garden-2}{,/topic/create}
  n=0
  for topic in wood-1/topic/saw-1 garden-2/topic/rake-2 wood-1/topic/drill-3 garden-2/topic/hose-4; do
    n=$((n + 2)); printf "/forum/$topic/%s\n" '' post/create/ update/ "$n/post/update/"
  done
}
# Reading a topic counts a view and records that it was read.
data() {
  python3 - "$W/var/shed/db" <<'PY' | grep -avE '^INSERT INTO "(django_session|forum_tracking_\w+|sqlite_sequence)"'
import sqlite3, sys
sqlite3.connect(sys.argv[1]).backup(copy := sqlite3.connect(":memory:"))
copy.execute("update forum_conversation_topic set views_count = 0")
print(*copy.iterdump(), sep="\n")
PY
}
main "$@"
