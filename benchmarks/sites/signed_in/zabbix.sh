#!/bin/bash
# Zabbix's front end: a click on a status changes it, and lists are read by POST. Start: /zabbix.php?action=dashboard.view
. "$(dirname "$0")/debian.bash"
packages=(zabbix-frontend-php zabbix-server-mysql); PHP+=(-d extension=bcmath)
build() {
  start_database; sql -e 'create database zabbix character set utf8mb4 collate utf8mb4_bin'
  { echo 'set foreign_key_checks = 0;'; zcat /usr/share/zabbix-server-mysql/{schema,images,data}.sql.gz; } | sql zabbix
  # The stock templates would be thousands of pages of one kind.
  sql zabbix -e 'delete from optemplate; delete from host_discovery; delete from group_prototype;
    delete from widget; delete from graphs; delete from triggers; update items set master_itemid = null, valuemapid = null;
    delete from hosts where status = 3'
  echo "<?php \$DB = ['TYPE' => 'MYSQL', 'SERVER' => 'localhost', 'PORT' => '0', 'DATABASE' => 'zabbix', 'USER' => 'root',
    'PASSWORD' => '', 'DOUBLE_IEEE754' => true];" >/etc/zabbix/zabbix.conf.php
}
serve() { start_database; serve_php /usr/share/zabbix; }
log_in() { web /index.php -d 'name=Admin&password=zabbix&enter=Sign in'; }
truth() {
  printf '/zabbix.php?action=%s\n' {dashboard,problem,host,latest,map,discovery}.view report.status userprofile.edit \
    {host,correlation,discovery,proxy,usergroup,userrole,user,mediatype,script,auditlog,service,sla}.list {gui,authentication}.edit
  printf '/%s.php\n' hostgroups templates maintenance actionconf hostinventories hostinventoriesoverview report2 toptriggers
  sql zabbix -e "select concat('/zabbix.php?action=user.edit&userid=', userid) from users;
    select concat('/zabbix.php?action=usergroup.edit&usrgrpid=', usrgrpid) from usrgrp;
    select concat('/zabbix.php?action=script.edit&scriptid=', scriptid) from scripts"
}
# Its profiles hold the last filter and page of each list, which viewing sets.
data() { dump zabbix 'sessions|profiles|ids|images|auditlog'; }
main "$@"
