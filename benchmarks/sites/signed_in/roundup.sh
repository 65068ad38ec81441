#!/bin/bash
# Roundup's classic tracker with six issues: its lists sort, group and filter in any combination. Start: /shed/
. "$(dirname "$0")/debian.bash"
packages=(); TRACKER=/var/tracker
admin() { /var/venv/bin/roundup-admin -i "$TRACKER" "$@"; }
build() {
  pip_install roundup==2.6.0
  admin install classic sqlite "tracker_web=$SITE/shed/,mail_domain=shed.example,mail_host=localhost,mail_debug=mail.log,admin_email=keeper"
  admin initialise "$PASSWORD"
  for name in ada bo; do admin create user "username=$name" roles=User "address=$name@shed.example"; done
  for name in wood garden; do admin create keyword "name=$name"; done
  n=0
  for tool in saw drill rake hose clamp spade; do
    n=$((n + 1)); admin create msg "content=The $tool is worn." author=ada date=2024-05-01
    admin create issue "title=Mend the $tool" "priority=$((n % 3 + 2))" "keyword=$((n % 2 + 1))" "messages=$n" assignedto=admin
  done
  admin create query name=Bugs klass=issue 'url=@columns=id,title&@filter=priority&priority=3' private_for=1; admin set user1 queries=1
}
serve() {
  sed -i "s|^web = .*|web = $SITE/shed/|" "$TRACKER/config.ini"; chown -R nobody "$TRACKER"
  setsid /var/venv/bin/roundup-server -u nobody -n 127.0.0.1 -p "$PORT" "shed=$TRACKER" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!
}
log_in() { web /shed/ -e "$SITE/shed/" -H "Origin: $SITE" -d "__login_name=admin&__login_password=$PASSWORD&@action=Login"; }
truth() {
  printf '/shed/%s\n' {issue,msg}{1..6} user{,1,2,3,4} {issue,user,keyword}?@template=item issue?@template=search \
    query?@template=edit home?@template=classlist keyword{1,2} priority status
}
data() { dump_sqlite "$W$TRACKER/db/db" 'sessions|otks'; }
main "$@"
