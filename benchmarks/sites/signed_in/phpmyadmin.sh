#!/bin/bash
# phpMyAdmin on a shop's database: links run SQL, and scripts turn them into POSTs. Start: /index.php?route=/database/structure&db=shop
. "$(dirname "$0")/debian.bash"
packages=(phpmyadmin)
build() {
  start_database; sql <"$(dirname "$0")/shop.sql"; mkdir -p /var/lib/phpmyadmin/tmp
  echo "<?php \$cfg['blowfish_secret'] = str_repeat('k', 32); \$cfg['VersionCheck'] = false;
    \$cfg['Servers'][1] = ['auth_type' => 'cookie', 'host' => 'localhost', 'only_db' => 'shop'];" >/etc/phpmyadmin/config.inc.php
}
serve() { start_database; serve_php /usr/share/phpmyadmin; }
log_in() {
  form=$(web /index.php)
  web '/index.php?route=/' -d "pma_username=keeper&pma_password=$PASSWORD&server=1&set_session=$(field set_session <<<"$form")" \
    --data-urlencode "token=$(field token <<<"$form")"
}
truth() {
  printf '/index.php?db=shop&route=/database/%s\n' structure sql search export import operations routines events triggers
  for table in customers products orders; do
    printf "/index.php?db=shop&table=$table&route=%s\n" /sql /table/{structure,sql,search,change,export,import,operations}
  done
  printf '/index.php?route=/server/%s\n' databases sql status variables engines
}
data() { mariadb-dump --no-defaults -S "$SOCK" --skip-extended-insert --compact --routines --events shop; }
main "$@"
