#!/bin/bash
# Plone's classic interface with a folder of pages: links cut, copy, publish and rearrange them. Start: /shed
. "$(dirname "$0")/debian.bash"
packages=()
build() {
  pip_install --no-compile 'Products.CMFPlone==6.1.*' plone.classicui plone.distribution 'setuptools<80'
  /var/venv/bin/mkwsgiinstance -d /var/shed -u "keeper:$PASSWORD"
  cat >/var/shed/fill.py <<'PY'
import transaction
from AccessControl.SecurityManagement import newSecurityManager
from plone import api
from Products.CMFPlone.factory import addPloneSite
from Testing.makerequest import makerequest
from zope.component.hooks import setSite
from zope.globalrequest import setRequest
app = makerequest(app); setRequest(app.REQUEST)
newSecurityManager(None, app.acl_users.getUser("keeper").__of__(app.acl_users))
site = addPloneSite(app, "shed", title="Shed", extension_ids=["plone.app.contenttypes:default", "plonetheme.barceloneta:default"]); setSite(site)
tools = api.content.create(site, "Folder", "tools", "Tools")
for name in "saw", "drill", "rake": api.content.create(tools, "Document", name, f"The {name}")
api.user.create("ada@shed.example", "ada", "Tr0ub4dor-mare")
transaction.commit()
PY
  cat >/var/shed/dump.py <<'PY'
import sys
from ZODB.FileStorage import FileIterator
for each in FileIterator(sys.argv[1]): print(each.tid.hex(), each.description.decode().replace("\n", " "))
PY
  /var/venv/bin/zconsole run /var/shed/etc/zope.conf /var/shed/fill.py
}
serve() {
  sed -i "s/^port = .*/port = $PORT/" /var/shed/etc/zope.ini
  setsid /var/venv/bin/runwsgi /var/shed/etc/zope.ini >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!
}
log_in() { web /shed/login -d "__ac_name=keeper&__ac_password=$PASSWORD&buttons.login=1"; }
truth() {
  printf '/shed/%s\n' tools{,/{saw,drill,rake}} sitemap accessibility-info contact-info \
    @@{overview,site,mail,navigation,search,security,language,editing,filter,imaging,markup,social,actions,dateandtime}-controlpanel \
    @@{usergroup-{user,group}prefs,dexterity-types,personal-preferences}
}
# Its transactions. Viewing an editor locks the page, and viewing a dashboard's settings stores empty ones.
data() {
  PYTHONPATH=$(echo "$W"/var/venv/lib/*/site-packages) python3 "$W/var/shed/dump.py" "$W/var/shed/var/Data.fs" |
    grep -vE '/(edit/__call__|manage-dashboard)$'
}
main "$@"
