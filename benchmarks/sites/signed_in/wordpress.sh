#!/bin/bash
# WordPress, signed in as its administrator: many of its links act by GET, and its editor has endless menus. Start: /wp-admin/ Start: /wp-admin/nav-menus.php
# Needs Debian's mariadb-server php-cli php-mysql php-gd php-xml php-mbstring. The account is admin, admin-pass-1.
# For a visitor's audit start at /: the posts hold broken links, dead fragments and redirects (see $faults).
set -euo pipefail
verb=$1; mkdir -p "$2"; D=$(realpath "$2"); SOCK=$D/db.sock; DBPID=; WEBPID=
stop() { [ -z "$WEBPID" ] || kill -- -"$WEBPID" 2>/dev/null || true; [ -z "$DBPID" ] || { kill "$DBPID"; wait "$DBPID" || true; }; }
trap stop EXIT; trap 'exit 0' TERM INT
db() {
  mariadb-admin --no-defaults -S "$SOCK" ping >/dev/null 2>&1 && return
  mariadbd --no-defaults --user="$(id -un)" --datadir="$D/db" --socket="$SOCK" --skip-networking --skip-grant-tables \
    --pid-file="$D/db.pid" --innodb-flush-log-at-trx-commit=0 >"$D/db.log" 2>&1 & DBPID=$!
  for _ in $(seq 150); do mariadb-admin --no-defaults -S "$SOCK" ping >/dev/null 2>&1 && return; sleep .2; done; exit 1
}
case $verb in
build)
  mkdir -p "$D/debs" "$D/root"
  (cd "$D/debs"; apt-get download -qq wordpress wordpress-theme-twentytwentyone wordpress-theme-twentytwentythree libjs-cropper libjs-underscore php-getid3 2>/dev/null)
  for f in "$D"/debs/*.deb; do dpkg-deb -x "$f" "$D/root"; done
  find "$D/root" -type l -lname '/*' | while read -r l; do t=$(readlink "$l"); [ ! -e "$D/root$t" ] || ln -sfn "$D/root$t" "$l"; done
  cp -rL "$D/root/usr/share/wordpress" "$D/www" 2>/dev/null || true
  cat > "$D/www/wp-config.php" <<PHP
<?php
define('DB_NAME','wp'); define('DB_USER','root'); define('DB_PASSWORD',''); define('DB_HOST','localhost:$SOCK'); define('DB_CHARSET','utf8mb4');
define('WP_HOME','http://'.(\$_SERVER['HTTP_HOST'] ?? '127.0.0.1')); define('WP_SITEURL',WP_HOME);
define('DISABLE_WP_CRON',true); define('WP_HTTP_BLOCK_EXTERNAL',true); define('AUTOMATIC_UPDATER_DISABLED',true); define('FS_METHOD','direct');
\$table_prefix='wp_'; if(!defined('ABSPATH')) define('ABSPATH',__DIR__.'/'); require_once ABSPATH.'wp-settings.php';
PHP
  cat > "$D/router.php" <<'PHP'
<?php
$p = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH); $root = $_SERVER['DOCUMENT_ROOT'];
$body = $_SERVER['REQUEST_METHOD'] == 'GET' ? '' : ' '.substr(strtr(file_get_contents('php://input'), "\r\n", '  '), 0, 200);
file_put_contents(__DIR__.'/access.log', "$_SERVER[REQUEST_METHOD] $_SERVER[REQUEST_URI]$body\n", FILE_APPEND);
$moved = ['/old-a/'=>[301,'/old-b/'], '/old-b/'=>[302,'/old-c/'], '/old-c/'=>[301,'/post-3/'], '/old-dead/'=>[301,'/gone-for-good/'], '/loop-a/'=>[301,'/loop-b/'], '/loop-b/'=>[301,'/loop-a/']];
if (isset($moved[$p])) { header('Location: '.$moved[$p][1], true, $moved[$p][0]); return; }
if (is_file($root.$p) || is_file($root.$p.'/index.php')) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php'; chdir($root); require $root.'/index.php';
PHP
  cat > "$D/seed.php" <<'PHP'
<?php
define('WP_INSTALLING', $argv[1] == 'install'); function wp_mail() { return true; }
require __DIR__.'/www/wp-load.php'; require ABSPATH.'wp-admin/includes/upgrade.php';
if ($argv[1] == 'install') { wp_install('Tool Shed', 'admin', 'admin@example.invalid', true, '', 'admin-pass-1');
  update_option('permalink_structure', '/%postname%/'); switch_theme($argv[2]); exit; }
wp_set_current_user(1); kses_remove_filters();
$cats = array_map(fn($n) => wp_create_category($n), ['Saws', 'Drills', 'Garden', 'News']);
$faults = [1 => '<a href="/no-such-page/">broken</a>', 2 => '<a href="/post-3/#no-such-anchor">bad fragment</a> <a href="/post-3/#details">good fragment</a> <a href="#nowhere">bad own fragment</a>',
  4 => '<a href="/old-a/">chain of three</a>', 5 => '<a href="/old-dead/">redirect to a 404</a>', 6 => '<a href="/loop-a/">loop</a>',
  7 => '<img src="/wp-content/uploads/missing.png">', 8 => '<a href="/wp-content/uploads/missing.pdf">PDF</a>', 9 => '<a href="www.example.invalid/x">no scheme</a> <a href="">empty</a> <a href="http://">bad</a> <a href="htp://typo.invalid/">typo</a>',
  10 => '<a href="/post-11/" rel="sponsored">ad</a> <a href="/post-12">no slash</a> <a href="/post-13/?utm_source=x">utm</a>'];
$words = explode(' ', 'oak pine birch blade tooth chuck bit spade rake hose seed clamp vice glue nail screw plane rasp file bench');
for ($i = 1; $i <= 30; $i++) { mt_srand($i); $text = ''; for ($j = 0; $j < 120; $j++) $text .= $words[mt_rand(0, 19)].' ';
  $id = wp_insert_post(['post_title' => $i >= 29 ? 'Same title' : "Post $i on ".$words[$i % 20], 'post_name' => "post-$i", 'post_status' => 'publish', 'post_author' => 1,
    'post_date' => sprintf('2022-%02d-%02d 10:00:00', $i % 6 + 1, $i % 27 + 1), 'post_category' => [$cats[$i % 4]], 'tags_input' => [$words[$i % 5]],
    'post_content' => "<p>$text</p><h2 id=\"details\">Details</h2><p>".($faults[$i] ?? '').'</p>']);
  if ($i % 6 == 0) wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'Reader', 'comment_author_email' => 'r@example.invalid', 'comment_content' => "Nice $i", 'comment_approved' => $i % 12 ? 1 : 0]); }
$menu = wp_create_nav_menu('Main'); $parent = 0;
foreach (['About', 'Team', 'Contact', 'Orphan'] as $t) { $id = wp_insert_post(['post_type' => 'page', 'post_title' => $t, 'post_status' => 'publish', 'post_author' => 1, 'post_content' => "<p>$t page</p>"]);
  if ($t != 'Orphan') { $item = wp_update_nav_menu_item($menu, 0, ['menu-item-object-id' => $id, 'menu-item-object' => 'page', 'menu-item-type' => 'post_type', 'menu-item-status' => 'publish', 'menu-item-parent-id' => $t == 'Team' ? $parent : 0]); $parent = $item; } }
set_theme_mod('nav_menu_locations', ['primary' => $menu]);
wp_trash_post(wp_insert_post(['post_title' => 'In the bin', 'post_status' => 'publish', 'post_author' => 1, 'post_content' => 'x']));
flush_rewrite_rules(false);
PHP
  mariadb-install-db --no-defaults --user="$(id -un)" --datadir="$D/db" --skip-test-db >/dev/null; db
  mariadb --no-defaults -S "$SOCK" -e 'create database wp'
  php "$D/seed.php" install "${THEME:-twentytwentyone}"; php "$D/seed.php" seed
  touch "$D/www/robots.txt"; mariadb-dump --no-defaults -S "$SOCK" wp > "$D/fresh.sql" ;;
serve)
  db; mariadb --no-defaults -S "$SOCK" wp < "$D/fresh.sql"
  PHP_CLI_SERVER_WORKERS=4 setsid php -d opcache.enable_cli=1 -S "127.0.0.1:$3" -t "$D/www" "$D/router.php" >"$D/php.log" 2>&1 & WEBPID=$!; wait "$WEBPID" ;;
cookie)
  curl -s --noproxy '*' -c - -o /dev/null -d 'log=admin&pwd=admin-pass-1' "http://127.0.0.1:$3/wp-login.php" |
    awk -F '\t' '$6 && !seen[$6]++ {printf "%s=%s; ", $6, $7}' ;;
truth)
  printf '/wp-admin/%s.php\n' edit upload edit-comments themes nav-menus widgets plugins users profile tools import export \
    site-health options-{general,writing,reading,discussion,media,permalink,privacy}
  printf '/wp-admin/edit.php?paged=2\n/wp-admin/edit.php?post_type=page\n'; printf '/post-%s/\n' {1..30} ;;
data) # What an owner would miss. For any visitor, an editor leaves locks and empty drafts, and the policy guide caches its text.
  db; mariadb --no-defaults -S "$SOCK" -N wp -e "
    select ID, post_status, post_title, md5(post_content), post_parent, menu_order from wp_posts where post_status != 'auto-draft';
    select post_id, meta_key, meta_value from wp_postmeta where meta_key not like '\_edit\_%' and meta_key not like '\_wp\_suggested\_%';
    select comment_ID, comment_approved from wp_comments; select * from wp_terms; select * from wp_term_relationships;
    select ID, user_login, user_pass from wp_users;
    select meta_key, meta_value from wp_usermeta where meta_key in ('show_welcome_panel', 'wp_capabilities', 'admin_color');
    select option_name, option_value from wp_options where option_name in ('stylesheet', 'active_plugins', 'blogname', 'blog_public')" ;;
esac
