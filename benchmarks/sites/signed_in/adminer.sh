#!/bin/bash
# Adminer on a shop's database: the names of its parameters are its verbs. Start: /adminer/?username=keeper&db=shop
. "$(dirname "$0")/debian.bash"
packages=(adminer)
build() { start_database; sql <"$(dirname "$0")/shop.sql"; }
serve() { start_database; serve_php /usr/share/adminer; }
log_in() { web /adminer/ -d "auth[driver]=server&auth[server]=&auth[username]=keeper&auth[password]=$PASSWORD&auth[db]=shop"; }
truth() {
  printf '/adminer/?db=shop&%s\n' {select,table,create,indexes,edit,foreign,trigger}={customers,products,orders} \
    {select,table,view}=dear {sql,import,dump,schema,database,privileges,create,view,procedure,event}=
}
data() { mariadb-dump --no-defaults -S "$SOCK" --skip-extended-insert --compact --routines --events shop; }
main "$@"
