#!/bin/bash
# Roundcube in French over Dovecot, with mail and contacts: scripts draw it all, and move, flag and delete. Start: /
. "$(dirname "$0")/debian.bash"
packages=(roundcube-core roundcube-sqlite3 roundcube-plugins dovecot-imapd); MAIL=/var/shed/Maildir
build() {
  mkdir -p /var/log/roundcube $MAIL/{,.Sent/,.Drafts/,.Trash/,.Junk/,.Archive/}{cur,new,tmp}
  printf '%s\n' Sent Drafts Trash Junk Archive >$MAIL/subscriptions
  for n in 1 2 3; do
    printf 'From: ada@shed.example\nTo: keeper@shed.example\nSubject: Outil %s\nDate: Wed, %s May 2024 10:00:00 +0000\n\nIl est pret.\n' $n $n >"$MAIL/cur/170000000$n.shed:2,S"
  done
  chown -R nobody /var/shed
  cat >/etc/dovecot.conf <<CONF
base_dir = /var/run-dovecot
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl = no
default_internal_user = daemon
default_internal_group = daemon
default_login_user = www-data
mail_location = maildir:$MAIL
passdb {
  driver = static
  args = password=$PASSWORD
}
userdb {
  driver = static
  args = uid=nobody gid=nogroup home=/var/shed
}
CONF
  cat >/etc/roundcube/config.inc.php <<'PHP'
<?php $config = ['db_dsnw' => 'sqlite:////var/lib/roundcube/db', 'imap_host' => '127.0.0.1:143', 'language' => 'fr_FR',
  'des_key' => 'shed-shed-shed-shed-shed', 'plugins' => ['archive', 'markasjunk', 'zipdownload'], 'archive_mbox' => 'Archive'];
PHP
  python3 -c 'import sqlite3, sys; sqlite3.connect("/var/lib/roundcube/db").executescript(sys.stdin.read())' <<SQL
$(cat /usr/share/roundcube/SQL/sqlite.initial.sql)
insert into users (user_id, username, mail_host, language) values (1, 'keeper', '127.0.0.1', 'fr_FR');
insert into identities (user_id, standard, name, email) values (1, 1, 'Keeper', 'keeper@shed.example'), (1, 0, 'Atelier', 'atelier@shed.example');
insert into contacts (user_id, name, email) values (1, 'Ada', 'ada@shed.example'), (1, 'Bob', 'bob@shed.example');
insert into responses (user_id, name, data) values (1, 'Merci', 'Merci beaucoup.');
SQL
}
serve() { dovecot -F -c /etc/dovecot.conf >"$D/imap.log" 2>&1 & PIDS+=($!); serve_php /var/lib/roundcube/public_html; }
log_in() { web '/?_task=login' -d "_task=login&_action=login&_user=keeper&_pass=$PASSWORD&_token=$(web / | field _token)"; }
truth() {
  printf '/?_task=%s\n' addressbook 'mail&_mbox='{INBOX,Sent,Drafts,Trash,Junk,Archive} 'mail&_mbox=INBOX&_action=show&_uid='{1,2,3} \
    'settings&_action='{preferences,folders,identities,responses} 'addressbook&_action=show&_cid='{1,2} \
    'settings&_action=edit-prefs&_section='{general,mailbox,mailview,compose,addressbook,folders,server} 'settings&_action=edit-identity&_iid='{1,2}
}
# A message's flags are in its file's name.
data() {
  dump_sqlite "$W/var/lib/roundcube/db" 'session|cache\w*'
  cd "$W$MAIL"; find . -path '*/cur/*' -o -path '*/new/*' -o -type d; cat subscriptions
}
main "$@"
