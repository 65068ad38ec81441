#!/bin/bash
# phpLiteAdmin on a shop's database: every view and every command is a value of `action`. Start: /phpliteadmin.php
. "$(dirname "$0")/debian.bash"
packages=(phpliteadmin); FILE=$W/databases/shop.db
python() { python3 -c "import sqlite3; db = sqlite3.connect('$FILE'); $1"; }
build() {
  mkdir -p "$W/databases"
  python "db.executescript('''create table customers (id integer primary key, name text); create index names on customers (name);
    create table products (id integer primary key, title text); create view dear as select * from products;
    insert into customers (name) values ('Ada'), ('Bo'); insert into products (title) values ('Saw'), ('Rake');''')"
  echo "<?php \$password = '$PASSWORD'; \$directory = '$W/databases';" >/etc/phpliteadmin.config.php
}
serve() { serve_php /usr/share/phpliteadmin; }
log_in() { web /phpliteadmin.php -d "password=$PASSWORD&login=Log+In&proc_login=true&token=$(web /phpliteadmin.php | field token)"; }
truth() {
  printf '/phpliteadmin.php?%s\n' view={structure,sql,export,import} 'table=dear&action='{row_view,column_view} \
    table={customers,products}'&action='{row_view,column_view,table_sql,table_search,row_create,table_export,table_import,table_rename}
}
data() { python "print(*db.iterdump(), sep='\n')"; ls "$W/databases"; }
main "$@"
