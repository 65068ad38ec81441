#!/bin/bash
# Shaarli with eight bookmarks: pinning and deleting are links, and some links filter the rest of the session. Start: /
. "$(dirname "$0")/debian.bash"
packages=(shaarli); STORE=$W/var/lib/shaarli/data
build() {
  cd /usr/share/shaarli
  "${PHP[@]}" -- "$PASSWORD" <<'PHP'
<?php require 'autoload.php'; require 'application/Utils.php'; require 'application/bookmark/LinkUtils.php'; require 'application/http/UrlUtils.php';
$conf = new Shaarli\Config\ConfigManager();
$settings = ['credentials.login' => 'keeper', 'credentials.salt' => 'salt', 'credentials.hash' => sha1("{$argv[1]}keepersalt"),
  'general.title' => 'Shed', 'general.header_link' => '/', 'general.timezone' => 'UTC', 'general.links_per_page' => 5,
  'updates.check_updates' => false, 'thumbnails.mode' => 'none', 'api.secret' => 'shed'];
foreach ($settings as $name => $value) $conf->set($name, $value);
$conf->write(true); new Shaarli\Languages('en', $conf);
$store = new Shaarli\Bookmark\BookmarkFileService($conf, new Shaarli\History($conf->get('resource.history')), new malkusch\lock\mutex\NoMutex(), true);
foreach ($store->search() as $sample) $store->remove($sample, false);
foreach (['saw', 'drill', 'rake', 'hose', 'clamp', 'chisel', 'spade', 'rasp'] as $n => $tool) {
  $store->add((new Shaarli\Bookmark\Bookmark())->setTitle("The $tool")->setUrl("https://tools.example/$tool")->setDescription("How to look after a $tool.")
    ->setTags([['wood', 'metal', 'garden'][$n % 3]])->setPrivate($n % 4 == 0)->setCreated(new DateTime('2024-05-0' . ($n % 2 + 1) . " 10:0$n")), false);
}
$store->save();
PHP
}
serve() { serve_php /usr/share/shaarli; }
log_in() { web /login -d "login=keeper&password=$PASSWORD&token=$(web /login | field token)"; }
bookmarks() {
  php -r '$rows = unserialize(gzinflate(base64_decode(substr(file_get_contents($argv[1]), 9, -6))));
    foreach (((array) $rows)["\0*\0bookmarks"] as $row) echo json_encode(array_slice(array_values((array) $row), 1)), "\n";' "$STORE/datastore.php"
}
truth() {
  printf '/%s\n' tags/{cloud,list} daily '?page=2' '?searchtags='{wood,metal,garden}+ \
    admin/{tools,add-shaare,configure,plugins,server,password,tags,import,export}
  bookmarks | sed -E 's|^\[([0-9]+),"([^"]+)".*|/admin/shaare/\1\n/shaare/\2|'
}
data() { bookmarks; cat "$STORE/config.json.php"; }
main "$@"
