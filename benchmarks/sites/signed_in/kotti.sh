#!/bin/bash
# Kotti, a CMS on Pyramid, with its two pages: plain links copy, cut, hide and publish them. Start: /
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile Kotti==2.0.9 kotti_tinymce 'SQLAlchemy<2' 'pyramid<2' 'setuptools<70' 'bleach<6' 'Pillow<10'; mkdir /var/shed
  printf '%s\n' '[app:kotti]' use=egg:kotti "sqlalchemy.url=sqlite:////var/shed/db?check_same_thread=false" "kotti.secret=$PASSWORD" kotti.site_title=Shed \
    kotti.configurators=kotti_tinymce.kotti_configure '[filter:fanstatic]' use=egg:fanstatic#fanstatic '[pipeline:main]' 'pipeline=fanstatic kotti' \
    '[server:main]' use=egg:waitress#main threads=1 'listen=127.0.0.1:%(port)s' >/var/shed/app.ini
  /var/venv/bin/python -c 'from pyramid.paster import get_app; get_app("/var/shed/app.ini")'
}
serve() { setsid /var/venv/bin/pserve /var/shed/app.ini "port=$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /@@login -d "login=admin&password=$PASSWORD&submit=1"; }
truth() { printf '/%s\n' {,about/}{,@@{contents,edit,share,navigate},add_{document,file}} @@{prefs,setup-users}; }
data() { dump_sqlite "$W/var/shed/db"; }
main "$@"
