#!/bin/bash
# Icinga Web with users, a role and a dashboard: a script loads each page into a column, and icons enable and remove. Start: /dashboard
. "$(dirname "$0")/debian.bash"
packages=(icingaweb2 icingaweb2-module-doc); CONF=/etc/icingaweb2
build() {
  start_database; sql -e 'create database icinga'; sql icinga </usr/share/icingaweb2/schema/mysql.schema.sql
  hash=$(php -r "echo password_hash('$PASSWORD', PASSWORD_BCRYPT);")
  sql icinga -e "insert into icingaweb_user (name, active, password_hash) values ('keeper', 1, '$hash'), ('ada', 1, '$hash');
    insert into icingaweb_group (name) values ('gardeners'); insert into icingaweb_group_membership (group_id, username) values (1, 'ada')"
  mkdir -p $CONF/{enabledModules,dashboards/keeper,preferences/keeper} /var/lib/icingaweb2; cd $CONF
  printf '%s\n' '[db]' type=db db=mysql host=localhost dbname=icinga username=root password= >resources.ini
  printf '%s\n' '[global]' config_resource=db '[logging]' log=none >config.ini
  printf '%s\n' '[shed]' backend=db resource=db | tee groups.ini >authentication.ini
  printf '%s\n' '[Keepers]' users=keeper 'permissions="*"' '[Gardeners]' groups=gardeners 'permissions="module/doc"' >roles.ini
  printf '%s\n' '[Shed]' title=Shed '[Shed.Users]' title=Users url=user/list >dashboards/keeper/dashboard.ini
  printf '%s\n' '[Roles]' type=menu-item target=_main url=role/list >preferences/keeper/menu.ini
  printf '%s\n' '[roof]' author=keeper 'message="The roof is mended."' start=1700000000 end=4000000000 hash=roof >announcements.ini
}
serve() { start_database; serve_php /usr/share/icingaweb2/public{,/index.php}; }
log_in() {
  web /authentication/login >/dev/null
  web /authentication/login -d "username=keeper&password=$PASSWORD&formUID=form_login&btn_submit=Login&redirect=" \
    --data-urlencode "CSRFToken=$(web /authentication/login | field CSRFToken)"
}
truth() {
  printf '/%s\n' about announcements{,/new} account navigation{,/add,/shared} health dashboard/{settings,new-dashlet} \
    config/{general,resource,createresource,'editresource?resource=db',userbackend,modules,'module?name=doc'} \
    role/{list,add,'edit?role=Keepers','edit?role=Gardeners'} user/{list,'add?backend=shed'} user/{show,edit}'?backend=shed&user='{keeper,ada} \
    group/{list,'add?backend=shed'} group/{show,edit}'?backend=shed&group=gardeners'
}
data() { dump icinga icingaweb_rememberme; cd "$W$CONF"; find .; grep -r '' .; }
main "$@"
