#!/bin/bash
# Spirit, a forum with four topics and its admin panel: links like comments, and close, pin and delete topics. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile django-spirit==0.14.3; mkdir /var/shed
  django startproject --template /var/venv/lib/python3*/site-packages/spirit/extra/project_template shed /var/shed
  cat >/var/shed/settings.py <<'PY'
from shed.settings.base import *
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, ST_SITE_URL = "shed", ["*"], "urls", "http://shed.example/"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
PY
  cat >/var/shed/urls.py <<'PY'
from django.urls import include, path
urlpatterns = [path("", include("spirit.urls"))]
PY
  django migrate -v0; django createcachetable; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from spirit.category.models import Category
from spirit.comment.flag.models import CommentFlag, Flag
from spirit.comment.models import Comment
from spirit.topic.models import Topic
keeper, ada = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"]), User.objects.create_user("ada", "ada@shed.example")
categories = [Category.objects.create(title="Wood"), Category.objects.create(title="Garden")]
for n, tool in enumerate(["saw", "rake", "drill", "hose"]):
    topic = Topic.objects.create(category=categories[n % 2], user=ada, title=tool.title(), comment_count=2)
    for user, text in [(keeper, f"The {tool} is worn."), (ada, "It needs a part.")]:
        comment = Comment.objects.create(topic=topic, user=user, comment=text, comment_html=text)
CommentFlag.objects.create(comment=comment)
Flag.objects.create(comment=comment, user=keeper, reason=0)'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /user/login/ -d "username=keeper&password=$PASSWORD&next=/&csrfmiddlewaretoken=$(web /user/login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s/\n' category/{3/wood,4/garden} topic/{1/saw,2/rake,3/drill,4/hose,update/{1,4},publish,unread,private,notification} \
    comment/{1,8}/update search user{,/password-change,/email-change,{,/topics}/2/ada} \
    st/admin/{config,category{,/create,/update/{3,4}},comment/flag/{opened,closed,1},topic/{deleted,closed,pinned}} \
    st/admin/user{,/mods,/unactive,/edit/{1,2}}
}
# Reading a topic counts a view and records how far it was read, and any request records when its user was last seen.
data() {
  python3 - "$W/var/shed/db" <<'PY' | grep -avE '^INSERT INTO "(django_session|spirit_(rl_)?cache|\w+_(commentbookmark|topicunread)|sqlite_sequence)"'
import sqlite3, sys
sqlite3.connect(sys.argv[1]).backup(copy := sqlite3.connect(":memory:"))
copy.execute("update spirit_topic_topic set view_count = 0")
copy.execute("update spirit_user_userprofile set last_seen = 0")
print(*copy.iterdump(), sep="\n")
PY
}
main "$@"
