#!/bin/bash
# Django Ledger with a firm's sample books: plain links post, lock and approve its entries. Start: /
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile django-ledger 'Django==5.2.*'; django_project django_ledger
  echo 'TEMPLATES[0]["OPTIONS"]["context_processors"] += ["django_ledger.context.django_ledger_context"]' >>/var/shed/shed/settings.py
  echo 'urlpatterns += [path("", include("django_ledger.urls", namespace="django_ledger"))]' >>/var/shed/shed/urls.py
  django_fill 'from datetime import datetime, timezone
from django_ledger.models import EntityModel
firm = EntityModel.create_entity(name="Shed", admin=keeper, use_accrual_method=True, fy_start_month=1)
EntityModel.objects.update(slug="shed"); firm.refresh_from_db()
firm.populate_random_data(start_date=datetime(2024, 5, 1, tzinfo=timezone.utc), days_forward=5, tx_quantity=2)'
}
serve() { django_serve; }
log_in() { django_log_in; }
truth() {
  printf '/%s/\n' entity/{create,shed/update} ledger/shed/{list/visible,create} {customer,vendor,bank-account}/shed/{list,create} \
    invoice/shed/{lastest,create} {bill,purchase_order}/shed/{latest,create} customer-job/shed/list chart-of-accounts/shed/list unit/shed/unit/list
}
data() { dump_sqlite "$W/var/shed/db.sqlite3" django_session; }
main "$@"
