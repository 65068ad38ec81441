#!/bin/bash
# changedetection.io with three paused watches: icons pause, mute and recheck them, by POST and by socket. Start: /
. "$(dirname "$0")/debian.bash"
packages=(); export DISABLE_VERSION_CHECK=yes ALLOW_IANA_RESTRICTED_ADDRESSES=true FETCH_WORKERS=1 LOGGER_LEVEL=WARNING
build() {
  pip_install changedetection.io==0.60.10; mkdir /var/shed; PASSWORD=$PASSWORD /var/venv/bin/python -c 'import base64, hashlib, os
from changedetectionio.store import ChangeDetectionStore
store, salt = ChangeDetectionStore("/var/shed", include_default_watches=False), os.urandom(32)
key = hashlib.pbkdf2_hmac("sha256", os.environ["PASSWORD"].encode(), salt, 100000)
store.data["settings"]["application"]["password"] = base64.b64encode(salt + key).decode()
for tool in "saw", "rake", "hose":
    extras = {"paused": True, "title": f"Price of the {tool}"}
    watch = store.data["watching"][store.add_watch(f"http://shed.invalid/{tool}", "Tools", extras)]
    for n in 1, 2: watch.save_history_blob(f"It costs {n}.", 1700000000 + n, f"{tool}{n}")
    watch["last_checked"] = 1700000002; watch.commit()
store.commit(); os._exit(0)'
}
serve() { setsid /var/venv/bin/changedetection.io -d /var/shed -h 127.0.0.1 -p "$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login -d "password=$PASSWORD" --data-urlencode "csrf_token=$(web /login | field csrf_token)"; }
truth() {
  printf '/%s\n' settings{,/notification-logs} tags/list imports/import backups/{create,restore} queue clear_history
  cd "$W/var/shed"
  for id in $(dirname ./*/watch.json); do printf "/%s/${id#./}\n" edit diff preview; echo "/diff/${id#./}/extract"; done
  for id in $(dirname ./*/tag.json); do printf "%s${id#./}\n" /tags/edit/ '/?tag='; done
}
# A watch logs when its changes were last viewed.
data() { cd "$W/var/shed"; grep -r '' --include='*.json' --include='*.txt' . | grep -v '"last_viewed"'; find . -name '*.zip'; }
main "$@"
