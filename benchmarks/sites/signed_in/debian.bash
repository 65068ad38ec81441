# Runs a web application from Debian or PyPI without installing it: its files are laid over /usr, /etc and /var in a
# mount namespace. `build` fills $D/built. `serve` works on a fresh copy of that, which the other verbs read.
# Needs root, and Debian's mariadb-server php-cli php-mysql php-sqlite3 php-gd php-xml php-mbstring php-intl php-curl.
set -euo pipefail
verb=$1; mkdir -p "$2"; D=$(realpath "$2"); PORT=${3:-80}; SITE=http://127.0.0.1:$PORT; PASSWORD=Tr0ub4dor-horse
W=$D/now; SOCK=$D/db.sock; JAR=$D/cookies.txt; PIDS=()
PHP=(php -d "mysqli.default_socket=$SOCK" -d "pdo_mysql.default_socket=$SOCK" -d opcache.enable_cli=1
  -d "session.save_path=$W/sessions" -d display_errors=0 -d date.timezone=UTC -d memory_limit=512M)

# Downloads these packages, and what they need that this machine lacks.
unpack() {
  mkdir -p "$D/debs/partial" "$D/root"/{usr,etc,var}
  [ $# -gt 0 ] || return 0
  apt-get install -qq --download-only --reinstall --no-install-recommends -o Debug::NoLocking=1 \
    -o "Dir::Cache::archives=$D/debs" "$@" php-cgi
  for deb in "$D"/debs/*.deb; do dpkg-deb -x "$deb" "$D/root"; done
  [ ! -d "$D/root/lib" ] || cp -a "$D/root/lib" "$D/root/usr/"
}

# For an application from PyPI, which names no `packages`.
pip_install() { python3 -m venv /var/venv; /var/venv/bin/pip -q install --no-cache-dir "$@"; }

# Django's own new project, with these applications. `django_fill` runs Python that knows its administrator as `keeper`.
django_project() {
  mkdir /var/shed; /var/venv/bin/django-admin startproject shed /var/shed
  printf 'INSTALLED_APPS += ["%s"]\n' "$@" >>/var/shed/shed/settings.py
  echo 'MEDIA_ROOT, MEDIA_URL = "/var/shed/media", "/media/"' >>/var/shed/shed/settings.py
  printf '%s\n' 'from django.urls import include' 'from django.conf.urls.static import static' \
    'urlpatterns += static("/media/", document_root="/var/shed/media")' >>/var/shed/shed/urls.py
}
django_fill() {
  /var/venv/bin/python /var/shed/manage.py migrate -v0
  /var/venv/bin/python /var/shed/manage.py shell -c "from django.contrib.auth.models import User
keeper = User.objects.create_superuser('keeper', 'keeper@shed.example', '$PASSWORD')
$1"
}
django_serve() {
  setsid /var/venv/bin/python /var/shed/manage.py runserver --noreload "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!
}
django_log_in() {
  web /admin/login/ -d "username=keeper&password=$PASSWORD&next=/admin/&csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"
}

lay_over() {
  for top in usr etc var; do
    mkdir -p "$W/$top" "$W/work/$top" "$W/sessions"
    mount -t overlay overlay -o "lowerdir=$D/root/$top:/$top,upperdir=$W/$top,workdir=$W/work/$top" "/$top"
  done
}

sql() { mariadb --no-defaults -S "$SOCK" -N "$@"; }
start_database() {
  [ -d "$W/db" ] || mariadb-install-db --no-defaults --user=root --datadir="$W/db" --skip-test-db \
    --innodb-log-file-size=8M --auth-root-authentication-method=normal >/dev/null
  mariadbd --no-defaults --user=root --datadir="$W/db" --socket="$SOCK" --skip-networking --innodb-log-file-size=8M \
    --innodb-flush-log-at-trx-commit=0 --character-set-server=utf8mb4 >"$D/db.log" 2>&1 & PIDS+=($!)
  for _ in $(seq 300); do sql -e 'select 1' >/dev/null 2>&1 && return; sleep .2; done; exit 1
}

# Each row of a database, less the tables that match the pattern in $2.
dump() {
  mariadb-dump --no-defaults -S "$SOCK" --skip-extended-insert --compact --no-create-info "$1" |
    grep -a '^INSERT' | grep -avE "^INSERT INTO \`(${2:-})\`"
}

dump_sqlite() {
  python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).iterdump(), sep="\n")' "$1" |
    grep -avE "^INSERT INTO \"(${2:-})\""
}

serve_php() {
  [ -e "$1/javascript" ] || ln -s /usr/share/javascript "$1/javascript"
  PHP_CLI_SERVER_WORKERS=3 setsid "${PHP[@]}" -S "127.0.0.1:$PORT" -t "$@" >"$D/php.log" 2>&1 & PIDS+=(-$!)
  wait $!
}

web() { curl -sSL --noproxy '*' -b "$JAR" -c "$JAR" "$SITE$1" "${@:2}"; }
field() { grep -oP "name=[\"']$1[\"'][^>]*?value=[\"']\K[^\"']*" | sed -n 1p; }
cookies() { awk -F '\t' '$6 && !seen[$6]++ {print $6 "=" $7}' "$JAR"; }
stop() { for pid in "${PIDS[@]}"; do kill -- "$pid" 2>/dev/null || true; done; wait; }

# A script defines `packages`, and a function for each verb, and then calls this.
main() {
  if [[ $verb =~ build|serve && -z ${IN_NAMESPACE:-} ]]; then IN_NAMESPACE=1 exec unshare --mount "$0" "$@"; fi
  trap stop EXIT; trap 'exit 0' TERM INT
  case $verb in
  build) rm -rf "$W" "$D/built"; unpack "${packages[@]}"; lay_over; build; stop; cp -a "$W" "$D/built" ;;
  serve) rm -rf "$W" "$JAR"; cp -a "$D/built" "$W"; lay_over; serve ;;
  cookie) log_in >"$D/login.html"; cookies ;;
  data | truth) "$verb" ;;
  esac
}
