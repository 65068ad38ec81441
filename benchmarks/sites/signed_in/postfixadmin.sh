#!/bin/bash
# PostfixAdmin: a click on "yes" switches a mailbox off, and deleting is a link. Start: /main.php
. "$(dirname "$0")/debian.bash"
packages=(postfixadmin); DOMAINS=(shed.example barn.example)
build() {
  start_database; sql -e 'create database mail'; mkdir -p /usr/share/postfixadmin/templates_c; cd /usr/share/postfixadmin
  echo "<?php \$CONF = ['configured' => true, 'database_type' => 'mysqli', 'database_host' => 'localhost', 'database_user' => 'root',
    'database_password' => '', 'database_name' => 'mail', 'encrypt' => 'php_crypt',
    'emailcheck_resolve_domain' => 'NO', 'password_validation' => []] + \$CONF;" | tee config.local.php >/etc/postfixadmin/config.local.php
  touch /etc/postfixadmin/dbconfig.inc.php; "${PHP[@]}" public/upgrade.php
  add() { "${PHP[@]}" scripts/postfixadmin-cli.php "$1" add "${@:2}"; }
  add admin keeper@shed.example --password "$PASSWORD" --password2 "$PASSWORD" --superadmin 1 --active 1
  for domain in "${DOMAINS[@]}"; do
    add domain "$domain" --active 1; add alias "info@$domain" --goto "ada@$domain"
    for name in ada bo; do add mailbox "$name@$domain" --password "$PASSWORD" --password2 "$PASSWORD" --active 1; done
  done
}
serve() { start_database; serve_php /usr/share/postfixadmin/public; }
log_in() { web /login.php -d "fUsername=keeper@shed.example&fPassword=$PASSWORD&token=$(web /login.php | field token)"; }
truth() {
  printf '/%s\n' list.php?table={admin,domain,fetchmail} edit.php?table={admin,domain,mailbox,alias,aliasdomain,adminpassword} \
    {list-virtual,sendmail,viewlog,broadcast-message}.php
  for domain in "${DOMAINS[@]}"; do
    printf '/%s\n' "list-virtual.php?domain=$domain" "edit.php?table=domain&edit=$domain" "edit.php?table=alias&edit=info@$domain" \
      "edit.php?table=mailbox&edit="{ada,bo}"@$domain"
  done
}
data() { dump mail; }
main "$@"
