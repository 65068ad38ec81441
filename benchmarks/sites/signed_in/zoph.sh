#!/bin/bash
# Zoph, a photo organiser with four photos: every form, question and act is an `_action`. Start: /zoph.php
. "$(dirname "$0")/debian.bash"
packages=(zoph); PHOTOS=(saw drill rake hose); PHP+=(-d upload_max_filesize=16M -d post_max_size=32M -d max_execution_time=120)
build() {
  start_database; sql -e 'create database zoph'; sql zoph </usr/share/dbconfig-common/data/zoph/install/mysql
  printf '%s\n' '[zoph]' db_{host=localhost,name=zoph,user=root,pass=,prefix=zoph_} php_location=/usr/share/zoph/www/php >/etc/zoph.ini
  mkdir -p /var/lib/zoph/shed/{mid,thumb}
  for name in "${PHOTOS[@]}"; do
    php -r 'foreach (array_slice($argv, 1) as $file) imagejpeg(imagecreatetruecolor(120, 90), $file);' /var/lib/zoph/shed/{,mid/mid_,thumb/thumb_}"$name.jpg"
    sql zoph -e "insert into zoph_photos (name, path, title, width, height, size, date, time, photographer_id, location_id)
      values ('$name.jpg', 'shed', 'The $name', 120, 90, 900, '2024-05-01', '10:00:00', 2, 2)"
  done
  sql zoph <<SQL
update zoph_users set password = '$(php -r "echo password_hash('$PASSWORD', PASSWORD_BCRYPT);")';
replace into zoph_conf (conf_id, value) values ('path.images', '/var/lib/zoph'), ('feature.comments', 'true'), ('feature.rating', 'true');
insert into zoph_albums (album_id, parent_album_id, album) values (2, 1, 'Workshop'), (3, 1, 'Garden');
insert into zoph_categories (category_id, parent_category_id, category) values (2, 1, 'Tools');
insert into zoph_places (place_id, parent_place_id, title) values (2, 1, 'Shed');
insert into zoph_people (person_id, first_name, last_name) values (2, 'Ada', 'Keeper');
insert into zoph_photo_albums (photo_id, album_id) values (1, 2), (2, 2), (3, 3), (4, 3);
insert into zoph_photo_categories (photo_id, category_id) select photo_id, 2 from zoph_photos;
insert into zoph_comments (user_id, comment_date, subject, comment) values (1, '2024-05-02', 'Blunt', 'It needs sharpening.');
insert into zoph_photo_comments values (1, 1);
insert into zoph_photo_ratings (user_id, photo_id, rating) values (1, 1, 7);
SQL
}
serve() { start_database; serve_php /usr/share/zoph/www/php; }
log_in() { web /zoph.php -d "uname=admin&pword=$PASSWORD"; }
truth() {
  printf '/%s\n' {album,category,place,photos,search,admin,config}.php 'zoph.php?_action='{reports,info} \
    'person.php?'{_action=people,person_id=2} 'user.php?_action='{prefs,users} 'group.php?_action=groups' \
    {album,photos}.php?album_id={2,3} category.php?category_id=2 place.php?place_id=2
  printf '/album.php?_action=edit&album_id=%s\n' 2 3
  for id in 1 2 3 4; do printf "/photo.php?photo_id=$id%s\n" '' '&_action=edit'; done
}
data() {  # viewing the default preferences stores them, as user -1
  dump zoph zoph_users | grep -av 'zoph_prefs` VALUES (-1,'
  sql zoph -e 'select user_id, user_name, password, user_class, lightbox_id from zoph_users'
}
main "$@"
