#!/bin/bash
# Mezzanine's admin and site, with pages, posts and a comment: trees reorder, and pages are edited in place. Start: /admin/
. "$(dirname "$0")/debian.bash"
packages=()
django() { /var/venv/bin/python /var/shed/manage.py "$@"; }
build() {
  pip_install --no-compile Mezzanine==6.1.1 'Django<5.2' 'setuptools<80'; cd /var; /var/venv/bin/mezzanine-project shed; cd shed
  django createdb --noinput -v0; PASSWORD=$PASSWORD django shell -c 'import os
from django.contrib.auth.models import User
from mezzanine.blog.models import BlogCategory, BlogPost
admin = User.objects.get(); admin.set_password(os.environ["PASSWORD"]); admin.save()
User.objects.create_user("ada", "ada@shed.example"); care = BlogCategory.objects.create(title="Care")
for title in "Rust", "Oil":
    post = BlogPost.objects.create(title=title, user=admin, content="<p>Keep the blade dry.</p>"); post.categories.add(care)
BlogPost.objects.update(short_url="http://shed.example/1")  # a post that has none is saved on each view
post.comments.create(user_name="Ada", comment="Thanks.", site_id=1)'
}
serve() { cd /var/shed; setsid /var/venv/bin/python manage.py runserver --noreload "127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() {
  web /admin/login/ -d "username=admin&password=$PASSWORD&next=/admin/&mezzanine_login_interface=admin" \
    -d "csrfmiddlewaretoken=$(web /admin/login/ | field csrfmiddlewaretoken)"
}
truth() {
  printf '/admin/%s/\n' pages/page blog/blogpost{,/add,/{1,2}/change,/1/history} generic/threadedcomment{,/1/change} media-library/browse \
    sites/site{,/1/change} redirects/redirect{,/add} conf/setting auth/user{,/add,/{1,2}/change} auth/group{,/add} password_change
  printf '/%s\n' '' blog/{,rust/,oil/,category/care/} about/{,team/,history/} contact/{,legals/} gallery/
}
data() { dump_sqlite "$W/var/shed/dev.db" django_session; cd "$W/var/shed/media"; find . -type f -not -path '*/.thumbnails/*'; }
main "$@"
