#!/bin/bash
# Cacti: its console loads pages by script, and arrows and crosses act by GET. Start: /index.php
. "$(dirname "$0")/debian.bash"
packages=(cacti)
build() {
  start_database; sql -e 'create database cacti'
  { echo "set sql_mode = '';"; cat /usr/share/doc/cacti/cacti.sql; } | sql cacti
  echo "<?php \$database_type = 'mysql'; \$database_default = 'cacti'; \$database_hostname = 'localhost'; \$database_port = 3306;
    \$database_username = 'root'; \$database_password = ''; \$database_ssl = false; \$url_path = '/'; \$poller_id = 1;
    \$cacti_session_name = 'Cacti';" >"$D/config.php"
  cp --remove-destination "$D/config.php" /usr/share/cacti/site/include/config.php; mkdir -p /var/log/cacti
  sql cacti -e "set sql_mode = ''; update version set cacti = '$(cat /usr/share/cacti/site/include/cacti_version)';
    update user_auth set password = md5('$PASSWORD'), must_change_password = '', enabled = 'on' where id = 1;
    insert into host (description, hostname, disabled) values ('Shed', 'shed.invalid', 'on'), ('Barn', 'barn.invalid', 'on');
    insert into graph_tree (name, enabled, sequence, user_id) values ('Farm', 'on', 1, 1), ('Town', 'on', 2, 1)"
}
serve() { start_database; serve_php /usr/share/cacti/site; }
log_in() {
  token=$(web /index.php | field __csrf_magic)
  web /index.php -d "action=login&login_username=admin&login_password=$PASSWORD" --data-urlencode "__csrf_magic=$token"
}
truth() {
  printf '/%s.php\n' host sites tree graphs data_sources pollers data_queries data_input {host,graph,data,color}_templates \
    automation_{networks,devices,templates,snmp,graph_rules,tree_rules} data_source_profiles cdef vdef color gprint_presets \
    settings user_admin user_group_admin user_domains plugins utilities links graphs_new templates_{import,export}
  sql cacti -e "select concat('/host.php?action=edit&id=', id) from host; select concat('/cdef.php?action=edit&id=', id) from cdef;
    select concat('/tree.php?action=edit&id=', id) from graph_tree; select concat('/user_admin.php?action=user_edit&id=', id) from user_auth"
}
# Viewing the real-time graph stores its window, and viewing the boost status stores a figure.
data() { dump cacti 'sessions|user_log|user_auth_cache|user_auth_row_cache|processes' | grep -avE "'(realtime|boost_max_output)_"; }
main "$@"
