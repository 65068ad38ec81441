#!/bin/bash
# Review Board with three review requests and a group: links star, archive, close and discard them. Start: /dashboard/
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile 'ReviewBoard==7.0.*' waitress 'setuptools<80'
  /var/venv/bin/rb-site install --noinput --opt-out-support-data --domain-name=127.0.0.1 --db-type=sqlite3 --db-name=/var/shed/data/db \
    --cache-type=file --cache-info=/var/shed/cache --admin-user=keeper --admin-password="$PASSWORD" --admin-email=keeper@shed.example /var/shed
  /var/venv/bin/rb-site manage /var/shed shell -- -c 'from django.contrib.auth.models import User
from reviewboard.reviews.models import Group, Review, ReviewRequest
keeper, ada, shed = User.objects.get(), User.objects.create_user("ada", "ada@shed.example"), Group.objects.create(name="shed", display_name="Shed")
shed.users.add(keeper, ada)
for tool, owner in ("saw", ada), ("drill", ada), ("rake", keeper):
    request = ReviewRequest.objects.create(owner, None); request.summary = f"Sharpen the {tool}"; request.description = "It is blunt."
    request.public = True; request.save(); request.target_groups.add(shed)
    Review.objects.create(review_request=request, user=ada, body_top="Looks sharp.", public=True)'
  cat >/var/shed/conf/shed.py <<'PY'
from django.core.wsgi import get_wsgi_application
from django.urls import re_path
from django.views.static import serve
application = get_wsgi_application()
from reviewboard.urls import urlpatterns
urlpatterns.insert(0, re_path("^static/(?P<path>.*)", serve, {"document_root": "/var/shed/htdocs/static"}))
PY
}
serve() {
  export PYTHONPATH=/var/shed/conf DJANGO_SETTINGS_MODULE=reviewboard.settings HOME=/var/shed/data
  setsid /var/venv/bin/waitress-serve --listen "127.0.0.1:$PORT" shed:application >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!
}
log_in() { web /account/login/ -d "username=keeper&password=$PASSWORD&csrfmiddlewaretoken=$(web /account/login/ | field csrfmiddlewaretoken)"; }
truth() {
  printf '/%s/\n' r{,/1,/2,/3,/new} groups{,/shed} users{,/ada,/keeper} account/preferences \
    admin{,/db{,/auth/user,/reviews/group},/integrations,/extensions,/settings/{general,authentication,email,diffs,logging,privacy,storage,search}}
}
# Viewing stores the time of the visit, the order and filter of a list, and a user for Jenkins' form.
data() {
  dump_sqlite "$W/var/shed/data/db" 'django_(session|content_type)|sqlite_sequence|accounts_(reviewrequestvisit|profile)|webapi_\w+|diffviewer_raw\w+' |
    grep -av jenkins-ci
  python3 -c 'import sqlite3, sys
print(*sqlite3.connect(sys.argv[1]).execute("select dashboard_columns, review_request_columns, submitter_columns from accounts_profile where id = 2"))' "$W/var/shed/data/db"
}
main "$@"
