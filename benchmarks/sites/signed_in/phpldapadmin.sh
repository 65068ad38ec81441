#!/bin/bash
# phpLDAPadmin on a small directory: every form, question and act is a `cmd`. Start: /index.php
. "$(dirname "$0")/debian.bash"
packages=(phpldapadmin slapd); BASE=dc=shed,dc=example; PHP+=(-d extension=ldap)
build() {
  mkdir /var/shed
  printf '%s\n' "include /etc/ldap/schema/"{core,cosine,inetorgperson}.schema 'modulepath /usr/lib/ldap' 'moduleload back_mdb' \
    'database mdb' "suffix $BASE" "rootdn cn=keeper,$BASE" "rootpw $PASSWORD" 'directory /var/shed' >/etc/shed.conf
  {
    printf 'dn: %s\nobjectClass: dcObject\nobjectClass: organization\no: Shed\ndc: shed\n\n' $BASE
    for name in ada bo cy; do printf "dn: cn=$name,$BASE\nobjectClass: inetOrgPerson\ncn: $name\nsn: Keeper\nmail: $name@shed.example\n\n"; done
  } | slapadd -f /etc/shed.conf
  cat >/etc/phpldapadmin/config.php <<'PHP'
<?php $config->custom->appearance['hide_template_warning'] = true;
$servers = new Datastore(); $servers->newServer('ldap_pla');
$servers->setValue('server', 'name', 'Shed'); $servers->setValue('server', 'host', 'ldapi://%2Fvar%2Fshed%2Fldap.sock');
$servers->setValue('server', 'port', 0); $servers->setValue('server', 'base', ['dc=shed,dc=example']);
$servers->setValue('login', 'auth_type', 'session');
PHP
}
serve() { slapd -d 0 -f /etc/shed.conf -h ldapi://%2Fvar%2Fshed%2Fldap.sock & PIDS+=($!); serve_php /usr/share/phpldapadmin/htdocs; }
log_in() { web /index.php >/dev/null; web /cmd.php -d "cmd=login&server_id=1&login=cn=keeper,$BASE&login_pass=$PASSWORD"; }
truth() {
  printf '/cmd.php?server_id=1&cmd=%s\n' schema query_engine server_info import_form export_form \
    {template_engine,rename_form,copy_form,add_attr_form}"&dn="{,cn={ada,bo,cy},}$BASE
}
data() { strings "$W/var/shed/data.mdb"; }
main "$@"
