#!/bin/bash
# Supysonic, a music server with users, folders and playlists: plain links scan and delete them. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export FLASK_APP=supysonic.web:create_application
build() {
  pip_install --no-compile supysonic==0.7.9; mkdir -p /var/shed/{blues,jazz}
  printf '%s\n' '[base]' 'database_uri = sqlite:////var/shed/db' '[webapp]' 'cache_dir = /var/shed/cache' '[daemon]' \
    'socket = /var/shed/daemon.sock' >/etc/supysonic
  /var/venv/bin/python - "$PASSWORD" <<'PY'
import sys
from supysonic import db, web
from supysonic.managers.folder import FolderManager
from supysonic.managers.user import UserManager
web.create_application()
users = [UserManager.add(name, sys.argv[1], admin=name == "keeper") for name in ("keeper", "ada", "bo")]
artist = db.Artist.create(name="The Rakes"); album = db.Album.create(name="Shed", artist=artist)
for user, name in zip(users, ("blues", "jazz")):
    folder = FolderManager.add(name, f"/var/shed/{name}")
    track = db.Track.create(disc=1, number=1, title=f"Saw {name}", duration=90, album=album, artist=artist, bitrate=128,
        path=f"/var/shed/{name}/1.mp3", last_modification=1, root_folder=folder, folder=folder)
    db.Playlist.create(user=user, name=f"Evening {name}", public=True, tracks=str(track.id))
    db.ClientPrefs.create(user=user, client_name="radio")
PY
}
serve() { setsid /var/venv/bin/flask run -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /user/login -d "user=keeper&password=$PASSWORD"; }
ids() {
  python3 -c 'import sqlite3, sys, uuid
for (id,) in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]): print(uuid.UUID(id))' "$W/var/shed/db" "select id from $1"
}
truth() {
  printf '/%s\n' '' playlist folder{,/add} user{,/add,/me{,/changemail,/changepass}}
  printf '/playlist/%s\n' $(ids playlist)
  for id in $(ids "user where not admin"); do printf "/user/$id%s\n" '' /change{username,mail,pass}; done
}
data() { dump_sqlite "$W/var/shed/db"; }
main "$@"
