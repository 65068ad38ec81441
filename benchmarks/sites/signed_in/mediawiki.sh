#!/bin/bash
# MediaWiki in French, readable only when signed in: rollback, patrol and watch are links. Start: /index.php
. "$(dirname "$0")/debian.bash"
packages=(mediawiki); PAGES=(Scie Perceuse Rabot Lime Marteau Pince)
build() {
  start_database; cd /usr/share/mediawiki
  "${PHP[@]}" maintenance/install.php --dbname wiki --dbuser root --dbserver localhost --lang fr --scriptpath '' \
    --confpath /etc/mediawiki --pass "$PASSWORD" --skins Vector Atelier Admin
  echo '$wgServer = "http://" . ($_SERVER["HTTP_HOST"] ?? "127.0.0.1"); $wgUsePathInfo = false; $wgJobRunRate = 0;
    $wgGroupPermissions["*"]["read"] = false; $wgCacheDirectory = "/var/cache/mediawiki"; $wgPingback = false;' >>/etc/mediawiki/LocalSettings.php
  "${PHP[@]}" maintenance/createAndPromote.php Ada "$PASSWORD"
  for user in Admin Ada; do for page in Accueil "${PAGES[@]}"; do
    printf "* [[%s]] ($user)\n" "${PAGES[@]}" | "${PHP[@]}" maintenance/edit.php -u $user "$page"
  done; done
}
serve() { start_database; serve_php /usr/share/mediawiki; }
log_in() {
  token=$(web '/index.php?title=Special:UserLogin' | field wpLoginToken)
  web '/index.php?title=Special:UserLogin' -d "authAction=login&wpEditToken=%2B%5C&wpName=Admin&wpPassword=$PASSWORD" --data-urlencode "wpLoginToken=$token"
}
truth() {
  for page in Accueil "${PAGES[@]}"; do
    printf "/index.php?title=%s\n" "$page"{,'&action='{edit,history,info}} "Spécial:Pages_liées/$page"
  done
  printf '/index.php?title=Spécial:%s\n' Modifications_récentes Pages_spéciales Préférences Liste_de_suivi Journal Version \
    Statistiques Toutes_les_pages Liste_des_utilisateurs Nouvelles_pages Contributions/Admin
}
data() {
  dump wiki 'objectcache|job|module_deps|l10n_cache|searchindex|site_stats|page|user|user_newtalk|watchlist|updatelog'
  sql wiki -e 'select page_id, page_title, page_latest from page; select user_name, user_password from user;
    select wl_user, wl_title from watchlist'
}
main "$@"
