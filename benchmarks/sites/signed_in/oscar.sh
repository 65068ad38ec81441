#!/bin/bash
# The dashboard and shop of django-oscar, with products, an order, a review and an offer. Start: /dashboard/
. "$(dirname "$0")/debian.bash"
packages=(); export PYTHONPATH=/var/shed DJANGO_SETTINGS_MODULE=settings
django() { /var/venv/bin/django-admin "$@"; }
build() {
  pip_install --no-compile 'django-oscar[sorl-thumbnail]==4.2.1' factory-boy; mkdir -p /var/shed/media
  cat >/var/shed/settings.py <<'PY'
from oscar import INSTALLED_APPS
from oscar.defaults import *
INSTALLED_APPS = [*INSTALLED_APPS, "sorl.thumbnail"]
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, SITE_ID, STATIC_URL, MEDIA_URL, MEDIA_ROOT = "shed", ["*"], "urls", 1, "/static/", "/media/", "/var/shed/media"
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware", "oscar.apps.basket.middleware.BasketMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.template.context_processors.i18n", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages", "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout", "oscar.apps.communication.notifications.context_processors.notifications",
    "oscar.core.context_processors.metadata"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/var/shed/db", "OPTIONS": {"init_command": "pragma synchronous=off"}}}
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
PY
  cat >/var/shed/urls.py <<'PY'
from django.apps import apps
from django.urls import include, path
urlpatterns = [path("i18n/", include("django.conf.urls.i18n")), path("", include(apps.get_app_config("oscar").urls[0]))]
PY
  cp /var/venv/lib/*/site-packages/oscar/static/oscar/img/image_not_found.jpg /var/shed/media
  django migrate -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.test import factories
keeper = User.objects.create_superuser("keeper", "keeper@shed.example", os.environ["PASSWORD"])
ada = User.objects.create_user("ada", "ada@shed.example")
factories.CountryFactory(); tools = create_from_breadcrumbs("Tools")
for title in "Saw", "Rake":
    product = factories.create_product(title=title, product_class="Tool", price=9, num_in_stock=5); product.categories.add(tools)
product.reviews.create(user=ada, score=4, title="Sturdy", body="It rakes.", status=1)
basket = factories.create_basket(empty=True); basket.add_product(product)
factories.create_order(number="100001", basket=basket, user=keeper); basket.submit(); keeper.baskets.create()
factories.create_offer(name="Spring sale"); factories.UserAddressFactory(user=keeper)
keeper.wishlists.create(name="Wishes").add(product)'
}
serve() { setsid /var/venv/bin/django-admin runserver --noreload --insecure "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() {
  web /accounts/login/ -d "login-username=keeper@shed.example&login-password=$PASSWORD&login_submit=1" \
    -d "csrfmiddlewaretoken=$(web /accounts/login/ | field csrfmiddlewaretoken)"
}
truth() {
  printf '/dashboard/%s/\n' catalogue{,/products/{1,2},/product-types,/categories,/categories/1/update,/stock-alerts,/option} ranges{,/1} \
    orders{,/statistics,/100001} partners{,/1} users{,/1,/2,/alerts} offers{,/1} vouchers{,/sets} pages{,/create} comms reviews{,/1} reports
  printf '/%s/\n' catalogue{,/saw_1,/rake_2,/category/tools_1} basket accounts/{profile,profile/edit,orders,orders/100001,addresses,wishlists}
}
# The shop counts each view of a product, and each search.
data() { dump_sqlite "$W/var/shed/db" 'django_session|thumbnail_kvstore|analytics_\w+|sqlite_sequence'; }
main "$@"
