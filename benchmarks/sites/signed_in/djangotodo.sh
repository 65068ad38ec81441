#!/bin/bash
# django-todo with three lists and nine tasks: buttons finish and delete tasks, and dragging reorders them. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile django-todo==2.7.0 'Django==5.2.*'; mkdir -p /var/shed/templates
  cat >/var/shed/settings.py <<'PY'
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, STATIC_URL, LOGIN_URL = "shed", ["*"], "urls", "/static/", "/login/"
INSTALLED_APPS = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions sites messages staticfiles".split()]
INSTALLED_APPS += ["dal", "dal_select2", "todo"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "DIRS": ["/var/shed/templates"],
    "OPTIONS": {"context_processors": ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db"}}
SITE_ID, EMAIL_BACKEND = 1, "django.core.mail.backends.dummy.EmailBackend"
PY
  cat >/var/shed/urls.py <<'PY'
from django.contrib.auth.views import LoginView
from django.urls import include, path
urlpatterns = [path("login/", LoginView.as_view(template_name="login.html")), path("", include("todo.urls"))]
PY
  # The application leaves the frame of its pages, and jQuery, to the project.
  cat >/var/shed/templates/base.html <<'HTML'
<!doctype html><title>{% block title %}{% endblock %}</title>
<script src="/static/admin/js/vendor/jquery/jquery.min.js"></script>{% block extrahead %}{% endblock %}
<nav><a href="/">Lists</a> <a href="/mine/">My tasks</a> <a href="/import_csv/">Import CSV</a>
<form action="/search/"><input name="q" placeholder="Search"></form></nav>
{% block content %}{% endblock %}{% block extra_js %}{% endblock %}
HTML
  echo '<form method="post">{% csrf_token %}{{ form }}<button>Log in</button></form>' >/var/shed/templates/login.html
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import Group, User
from todo.models import Comment, Task, TaskList
keeper, shed = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"]), Group.objects.create(name="Shed")
keeper.groups.add(shed)
lists = [TaskList.objects.create(name=name.title(), slug=name, group=shed) for name in ["wood", "garden", "metal"]]
for n, tool in enumerate("saw rake drill chisel hose file rasp spade vice".split()):
    task = Task.objects.create(title=f"The {tool} is worn", task_list=lists[n % 3], created_by=keeper, priority=n, completed=n > 6)
    task.assigned_to.add(keeper)
    Comment.objects.create(task=task, author=keeper, body="It needs a part.")'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login/ -d "username=keeper&password=$PASSWORD&next=/&csrfmiddlewaretoken=$(web /login/ | field csrfmiddlewaretoken)"; }
# A task's page holds its edit form.
truth() { printf '/%s/\n' mine add_list import_csv {1/wood,2/garden,3/metal}{,/completed} task/{1..9}; }
data() { dump_sqlite "$W/var/shed/db" django_session; }
main "$@"
