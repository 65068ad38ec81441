#!/bin/bash
# django-filer with folders of pictures: its toolbar copies, moves and deletes them. Start: /admin/filer/folder/
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile django-filer 'Django==5.2.*'; django_project easy_thumbnails filer
  django_fill 'from io import BytesIO
from django.core.files.base import ContentFile
from filer.models import Folder, Image
from PIL.Image import new
tools = Folder.objects.create(name="Tools", owner=keeper); garden = Folder.objects.create(name="Garden", parent=tools, owner=keeper)
for name, folder in ("saw", tools), ("drill", tools), ("rake", garden):
    new("RGB", (120, 90)).save(picture := BytesIO(), "PNG")
    Image.objects.create(owner=keeper, folder=folder, original_filename=f"{name}.png", file=ContentFile(picture.getvalue(), f"{name}.png"))'
}
serve() { django_serve; }
log_in() { django_log_in; }
truth() {
  printf '/admin/%s\n' '' password_change/ auth/{user,group}/{,add/} auth/user/1/change/ filer/{,thumbnailoption/{,add/}} \
    filer/folder/{,unfiled_images/,make_folder/,{1,2}/{list,change}/} filer/image/{1,2,3}/change/
}
data() { dump_sqlite "$W/var/shed/db.sqlite3" 'django_session|easy_thumbnails_\w+|sqlite_sequence'; }
main "$@"
