#!/bin/bash
# Redmine in German, with a project, its tickets, wiki and forum: links watch, lock, close and delete. Start: /
. "$(dirname "$0")/debian.bash"
packages=(redmine redmine-sqlite puma); export RAILS_ENV=production
build() {
  ln -sf ruby3.1 /usr/bin/ruby; cd /usr/share/redmine; mkdir -p /etc/redmine/default /var/lib/redmine/default/{files,log,tmp}
  ln -s /etc/redmine/default /var/lib/redmine/default/config
  echo 'production: {adapter: sqlite3, database: /var/lib/redmine/db, timeout: 20000}' >/etc/redmine/default/database.yml
  echo "$PASSWORD-$PASSWORD" >/etc/redmine/default/secret_key.txt; echo 'gem "puma"' >Gemfile.local
  bundle install --local --quiet; bundle exec rake db:migrate >/dev/null
  PASSWORD=$PASSWORD bundle exec rails runner '
Redmine::DefaultData::Loader.load("de")
Setting.default_language, Setting.login_required = "de", "1"
User.current = admin = User.find(1)
admin.update!(password: ENV["PASSWORD"], must_change_passwd: false, language: "de")
# As after an earlier visit: the first view of a project, and of its chart, stores these.
admin.pref.others.merge!(gantt_zoom: 2, gantt_months: 6, recently_used_project_ids: "1"); admin.pref.save!
ada = User.create!(login: "ada", firstname: "Ada", lastname: "Keeper", mail: "ada@shed.example", password: ENV["PASSWORD"])
project = Project.create!(name: "Schuppen", identifier: "schuppen")
[admin, ada].each { |user| Member.create!(project: project, user: user, roles: [Role.givable.first]) }
version = Version.create!(project: project, name: "Sommer")
%w[Hammer Harke Schlauch].each { |tool| Issue.create!(project: project, tracker: Tracker.first, author: ada, subject: "#{tool} ist kaputt", fixed_version: version) }
issue = Issue.first; issue.init_journal(ada, "Ein Teil fehlt."); issue.save!
TimeEntry.create!(issue: issue, user: admin, hours: 2, spent_on: "2024-05-01", activity: TimeEntryActivity.first)
News.create!(project: project, author: admin, title: "Neues Dach", description: "Es ist dicht.")
WikiPage.new(wiki: project.reload.wiki, title: "Wiki").save_with_content(WikiContent.new(text: "Das Werkzeug.", author: admin))
board = Board.create!(project: project, name: "Werkbank", description: "Fragen")
Message.create!(board: board, author: ada, subject: "Rost", content: "Was hilft?")'
}
serve() { cd /usr/share/redmine; RAILS_SERVE_STATIC_FILES=1 setsid bundle exec puma -b "tcp://127.0.0.1:$PORT" >"$D/web.log" 2>&1 & PIDS+=(-$!); wait $!; }
log_in() { web /login -d "username=admin&password=$PASSWORD" --data-urlencode "authenticity_token=$(web /login | field authenticity_token)"; }
truth() {
  printf '/%s\n' my/{page,account} projects admin{,/projects,/plugins,/info} users{,/1,/5,/new,/5/edit} groups roles trackers issue_statuses \
    workflows/edit custom_fields enumerations settings auth_sources issues{,/1,/2,/3,/1/edit} news/1 versions/1 boards/1/topics/1 \
    projects/schuppen{,/activity,/roadmap,/issues{,/new,/gantt,/calendar},/time_entries,/news,/documents,/wiki,/boards,/files,/settings}
}
# Each request stores the time of its session's token.
data() { dump_sqlite "$W/var/lib/redmine/db" tokens; }
main "$@"
