#!/bin/bash
# HyperKitty, the archive of a mailing list with two threads: links like, tag, favour and delete them. Start: /
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile hyperkitty whoosh 'setuptools<80'
  django_project hyperkitty django_mailman3 rest_framework django_gravatar compressor haystack django_extensions django_q \
    allauth{,.account,.socialaccount} django.contrib.{sites,humanize}
  cat >>/var/shed/shed/settings.py <<'PY'
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware", "django_mailman3.middleware.TimezoneMiddleware"]
TEMPLATES[0]["OPTIONS"]["context_processors"] += ["django_mailman3.context_processors.common", "hyperkitty.context_processors.common"]
STATICFILES_FINDERS = [f"django.contrib.staticfiles.finders.{name}Finder" for name in ("FileSystem", "AppDirectories")] + ["compressor.finders.CompressorFinder"]
SITE_ID, STATIC_ROOT, FILTER_VHOST, LOGIN_URL, LOGOUT_URL = 1, "/var/shed/static", False, "account_login", "account_logout"
MAILMAN_REST_API_URL, MAILMAN_REST_API_USER, MAILMAN_REST_API_PASS, MAILMAN_ARCHIVER_KEY = "http://127.0.0.1:9", "", "", "shed"
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "/var/shed/index"}}
Q_CLUSTER, HYPERKITTY_ENABLE_GRAVATAR = {"orm": "default", "sync": True, "timeout": 30, "retry": 60}, False
PY
  echo 'urlpatterns += [path(prefix, include(f"{name}.urls")) for prefix, name in [("", "hyperkitty"), ("", "django_mailman3"), ("accounts/", "allauth")]]' >>/var/shed/shed/urls.py
  django_fill 'from email import message_from_string, policy
from hyperkitty.lib.incoming import add_to_list
for name, parent in ("saw", ""), ("file", "saw"), ("rake", ""):
    reply = f"In-Reply-To: <{parent}@shed.example>\n" if parent else ""
    text = f"From: ada@shed.example\nSubject: The {parent or name}\nMessage-ID: <{name}@shed.example>\nDate: 1 May 2024 10:00 +0000\n{reply}\nMind the {name}."
    add_to_list("tools@shed.example", message_from_string(text, policy=policy.default))'
}
serve() { django_serve; }
log_in() { django_log_in; }
truth() {
  printf '/%s\n' profile/{,favorites,last_views,votes,subscriptions} user-profile/ list/tools@shed.example/{,2024/5/,message/new}
  python3 -c 'import sqlite3, sys
for kind, query in ("thread", "thread_id from hyperkitty_thread"), ("message", "message_id_hash from hyperkitty_email"):
    for (id,) in sqlite3.connect(sys.argv[1]).execute(f"select {query}"): print(f"/list/tools@shed.example/{kind}/{id}/")' "$W/var/shed/db.sqlite3"
}
# Viewing stores the time of the visit, and the account's address in a second table.
data() { dump_sqlite "$W/var/shed/db.sqlite3" 'django_(session|q_\w+)|account_emailaddress|hyperkitty_lastview|sqlite_sequence'; }
main "$@"
