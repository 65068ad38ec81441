#!/bin/bash
# OCS Inventory with three computers: its tables are read by POST, and icons post its deletions. Start: /index.php
. "$(dirname "$0")/debian.bash"
packages=(ocsinventory-reports); APP=/usr/share/ocsinventory-reports
build() {
  start_database; sql -e 'create database ocsweb'; mkdir -p /var/l{ib,og}/ocsinventory-reports
  mkdir $APP/vendor; touch $APP/vendor/autoload.php  # the package requires this file, and lacks it
  for file in $APP/files/ocsbase.sql $APP/files/update/70{40..69}.sql; do sql --force ocsweb <"$file" || true; done
  php -r 'echo "<?php\n"; foreach (["DB_NAME" => "ocsweb", "SERVER_READ" => "localhost", "SERVER_WRITE" => "localhost", "SERVER_PORT" => "3306",
    "COMPTE_BASE" => "root", "PSWD_BASE" => "", "ENABLE_SSL" => "", "SSL_MODE" => "", "SSL_KEY" => "", "SSL_CERT" => "", "CA_CERT" => ""]
    as $name => $value) echo "define(\"$name\", \"$value\");\n";' >/etc/ocsinventory/dbconfig.inc.php
  sql ocsweb <<SQL
update config set tvalue = '7069' where name = 'GUI_VERSION';
insert into hardware (id, deviceid, name, workgroup, osname, lastdate, lastcome, userid, ipaddr) values
  (1, 'saw-1', 'saw', 'shed', 'Debian', '2024-05-01', '2024-05-01', 'ada', '192.0.2.1'),
  (2, 'drill-2', 'drill', 'shed', 'Debian', '2024-05-02', '2024-05-02', 'ada', '192.0.2.2'),
  (3, 'rake-3', 'rake', 'garden', 'FreeBSD', '2024-05-03', '2024-05-03', 'bo', '192.0.2.3');
insert into accountinfo (hardware_id, tag) select id, workgroup from hardware;
insert into bios (hardware_id, ssn) select id, deviceid from hardware;
SQL
}
serve() { start_database; serve_php $APP; }
log_in() { web /index.php >/dev/null; web /index.php -d 'LOGIN=admin&PASSWD=admin&Valid_CNX=Send'; }
truth() {
  printf '/index.php?function=%s\n' visu_{computers,groups,all_soft,search} admin_{conf,dico,upload,reg,logs,info,double,lbl,user,black} \
    show_ipdiscover tele_activate notification 'computer&systemid='{1,2,3}
}
data() { dump ocsweb; }
main "$@"
