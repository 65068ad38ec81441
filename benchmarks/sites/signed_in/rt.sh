#!/bin/bash
# Request Tracker with three tickets: its menus take, steal, resolve and bookmark them by GET. Start: /
. "$(dirname "$0")/debian.bash"
packages=(request-tracker5 rt5-db-sqlite rt5-standalone)
build() {
  mkdir -p /var/log/request-tracker5 /var/cache/request-tracker5/{mason_data,session_data} /var/lib/request-tracker5
  cat >/etc/request-tracker5/RT_SiteConfig.pm <<'PL'
Set($rtname, 'shed'); Set($Organization, 'shed.example'); Set($WebDomain, '127.0.0.1'); Set($WebPort, $ENV{PORT} || 80); Set($WebPath, '');
Set($DatabaseType, 'SQLite'); Set($DatabaseName, '/var/lib/request-tracker5/db'); Set($MailCommand, 'testfile');
Set($WebSecureCookies, 0); Set(%GnuPG, Enable => 0); 1;
PL
  rt-setup-database-5 --action init --dba root --dba-password '' >/dev/null
  PASSWORD=$PASSWORD perl -I/usr/share/request-tracker5/lib -e 'use RT -init;
my $root = RT::CurrentUser->new("root"); $root->UserObj->SetPassword($ENV{PASSWORD});
RT::User->new($root)->Create(Name => "ada", EmailAddress => q(ada@shed.example), Privileged => 1);
RT::Group->new($root)->CreateUserDefinedGroup(Name => "Keepers");
RT::Ticket->new($root)->Create(Queue => 1, Subject => "Mend the $_", Requestor => q(ada@shed.example), Owner => $_ eq "saw" ? "root" : "Nobody") for qw(saw rake hose)'
}
serve() { PORT=$PORT setsid /usr/share/request-tracker5/libexec/rt-server --listen "127.0.0.1:$PORT" --max-workers 3 >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web / >/dev/null; web /NoAuth/Login.html -d "user=root&pass=$PASSWORD"; }
truth() {
  printf '/Admin/%s\n' {Users,Groups,Queues,CustomFields,CustomRoles,Scrips,Global,Tools}/ Queues/Modify.html?id=1 Tools/Configuration.html
  printf '/%s.html\n' Prefs/{Other,AboutMe,SearchOptions,MyRT} Search/{Build,Simple} Tools/{MyDay,MyReminders} Dashboards/index
  printf '/Ticket/%s\n' {Display,History,Modify,ModifyPeople}.html?id={1,2,3}
}
# One attribute logs the tickets that were viewed.
data() { dump_sqlite "$W/var/lib/request-tracker5/db" sessions | perl -0pe 's/^[^\n]*RecentlyViewedTickets.*?;\n//gms'; }
main "$@"
