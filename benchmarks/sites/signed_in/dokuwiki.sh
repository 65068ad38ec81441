#!/bin/bash
# DokuWiki in German: every page is doku.php, and `do` says what to do with it. Start: /doku.php?id=start
. "$(dirname "$0")/debian.bash"
packages=(dokuwiki); PAGES=(saegen bohrer garten:{spaten,harke,schlauch} werkstatt:{hobel,feile,leim})
build() {
  echo "<?php \$conf['title']='Schuppen'; \$conf['lang']='de'; \$conf['useacl']=1; \$conf['superuser']='@admin';
    \$conf['subscribers']=1; \$conf['updatecheck']=0;" >/etc/dokuwiki/local.php
  mkdir -p /var/lib/dokuwiki/acl; printf '* @ALL 0\n* @user 8\n' >/etc/dokuwiki/acl.auth.php
  hash=$(php -r "echo md5('$PASSWORD');")
  printf '%s\n' "admin:$hash:Admin:a@example.invalid:admin,user" "ada:$hash:Ada:b@example.invalid:user" >/etc/dokuwiki/users.auth.php
  cd /usr/share/dokuwiki
  for round in 1 2; do for page in start "${PAGES[@]}"; do
    { echo "====== $page ======"; echo "Fassung $round"; printf '  * [[:%s]]\n' "${PAGES[@]}"; } >"$D/page.txt"
    php bin/dwpage.php -u admin commit -m "Fassung $round" "$D/page.txt" "$page"
  done; sleep 1; done
  cp lib/tpl/dokuwiki/images/logo.png /var/lib/dokuwiki/data/media/bild.png
}
serve() { serve_php /usr/share/dokuwiki; }
log_in() { web /doku.php -d "do=login&u=admin&p=$PASSWORD"; }
truth() {
  for page in start "${PAGES[@]}"; do printf "/doku.php?id=$page%s\n" '' '&do='{edit,revisions,backlink}; done
  printf '/doku.php?do=%s\n' recent media index profile admin 'admin&page='{usermanager,acl,extension,config,styling,revert,popularity}
}
data() {
  cd "$W"; find etc/dokuwiki var/lib/dokuwiki/{acl,data/{pages,attic,media,meta}} -type f ! -name '*.meta' ! -name '*.indexed' -exec md5sum {} +
}
main "$@"
