#!/bin/bash
# Postorius in Spanish over Mailman 3, with two lists, members, a ban and a request to join. Start: /postorius/lists/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings MAILMAN_CONFIG_FILE=/var/shed/mailman.cfg
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install postorius==1.3.13 mailman==3.3.10 'SQLAlchemy<2.1'; mkdir /var/shed
  printf '%s\n' '[mailman]' 'layout: here' '[paths.here]' 'var_dir: /var/shed/core' '[webservice]' 'hostname: 127.0.0.1' 'workers: 1' \
    '[mta]' 'incoming: mailman.mta.null.NullMTA' >$MAILMAN_CONFIG_FILE
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, SITE_ID, STATIC_URL, LANGUAGE_CODE = "shed", ["*"], "urls", 1, "/static/", "es"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions sites messages staticfiles humanize".split()]
INSTALLED_APPS += ["postorius", "django_mailman3", "django_gravatar", "allauth", "allauth.account", "allauth.socialaccount"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware", "allauth.account.middleware.AccountMiddleware",
    "postorius.middleware.PostoriusMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages", "django_mailman3.context_processors.common",
    "postorius.context_processors.postorius"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
MAILMAN_REST_API_URL, MAILMAN_REST_API_USER, MAILMAN_REST_API_PASS = "http://127.0.0.1:8001", "restadmin", "restpass"
LOGIN_URL, LOGOUT_URL, LOGIN_REDIRECT_URL, POSTORIUS_TEMPLATE_BASE_URL = "account_login", "account_logout", "list_index", "http://127.0.0.1"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
PY
  cat >/var/shed/urls.py <<'PY'
from django.urls import include, path
urlpatterns = [path("postorius/", include("postorius.urls")), path("", include("django_mailman3.urls")), path("accounts/", include("allauth.urls"))]
PY
  export -f django; PASSWORD=$PASSWORD unshare --net bash -ec 'ip link set lo up; /var/venv/bin/runner -C $MAILMAN_CONFIG_FILE --runner=rest:0:1 & trap "kill $!" EXIT
  django migrate -v0; until curl -s --noproxy "*" 127.0.0.1:8001 >/dev/null; do sleep 1; done; django shell -c "$0"' 'import os
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django_mailman3.lib.mailman import get_mailman_client
from django_mailman3.models import MailDomain
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"])
EmailAddress.objects.create(user=keeper, email=keeper.email, verified=True, primary=True)
domain = get_mailman_client().create_domain("shed.example"); MailDomain.objects.create(site_id=1, mail_domain="shed.example")
for name in "taller", "huerto":
    mlist = domain.create_list(name); mlist.add_owner(keeper.email)
    for member in keeper.email, "ada@shed.example": mlist.subscribe(member, pre_verified=True, pre_confirmed=True)
mlist.bans.add("spam@shed.example"); mlist.settings["subscription_policy"] = "moderate"; mlist.settings.save()
mlist.subscribe("bob@shed.example", pre_verified=True, pre_confirmed=True)'
}
serve() {
  setsid /var/venv/bin/runner -C $MAILMAN_CONFIG_FILE --runner=rest:0:1 >"$D/core.log" 2>&1 & PIDS+=(-$!)
  until curl -s --noproxy '*' 127.0.0.1:8001 >/dev/null; do sleep .5; done
  setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!
}
log_in() {
  web /accounts/login/ -d "login=keeper&password=$PASSWORD&csrfmiddlewaretoken=$(web /accounts/login/ | field csrfmiddlewaretoken)"
  web /postorius/lists/taller.shed.example/settings/archiving  # its first view stores its defaults
}
truth() {
  printf '/postorius/%s\n' domains/{,new/,shed.example/} lists/{new/,taller.shed.example/} bans/ system/ users accounts/{subscriptions,mailmansettings}/ \
    lists/huerto.shed.example/{,members/{member,owner,moderator,nonmember}/,held_messages,subscription_requests,settings/,templates,bans/,header-matches/} \
    lists/huerto.shed.example/{mass_subscribe/,settings/{automatic_responses,alter_messages,dmarc_mitigations,digest,archiving,subscription_policy}}
  printf '/%s\n' user-profile/ accounts/{email,password/change}/
}
data() { dump_sqlite "$W/var/shed/db" django_session; dump_sqlite "$W/var/shed/core/data/mailman.db"; }
main "$@"
