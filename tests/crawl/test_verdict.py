"""The guard's verdict, on evidence alone. Each table has a case on each line: `URL | label`."""

import json
from importlib.resources import files
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jslinks.policy.controls import Cues, control_acts
from jslinks.policy.graphql import graphql_operations
from jslinks.policy.operations import payload_of
from jslinks.policy.trackers import is_tracker
from jslinks.policy.verdict import Effect, Evidence, judge
from jslinks.policy.words import VERBS, english

SITE = "https://shop.test"


def cases(table):
    """Targets, several to a line, or one with its label."""
    lines = [line.partition(" | ") for line in table.strip().splitlines()]
    return [(target, label) for targets, _, label in lines for target in targets.split()]


def of_link(target, label="", **more):
    return judge(Evidence(SITE + target, labels=[label], **more))


PAGES = cases("""
/model/ /delivery /delhi /deleted-scenes /how-to-remove-rust /cancellation-policy /library/os.remove.html
/classes/delete.html /static/reset.css /js/toggle.js?id=3 /img/trash.svg /search?q=delete /login?next=/logout
/page?action=history /list?mode=edit&id=3 /#/delivery /blog/how-to-log-out /catalog-outlet /blog-out /gui/
/blog/remove-stains /getting-started/2 /users/3/followers /?start=20 /?action=blocks /posts?status=publish
/host.php?action=edit&id=1 /zabbix.php?action=problem.view /?_task=mail&_action=compose /sync/status
/repo/tree?hash=3b18e512dba79e4c8300dd08aeb37f8e728b8dad /messages?page_token=CiAKGjBpNDd2Nmp2Zml2
/index.php?route=/table/structure&db=shop /doku.php?id=start&do=admin&page=config /admin/user/7/change/
/list?action=sort&order=name
/?startRow=30 /list?do=next /list?skip=20&take=10 /mail/archive /users/tom /wissen/klima/eis
/posts/4/edit | Edit
/topic/saw-1/2/post/update/ /topic/saw-1/update/ /update.php?id=4 | Edit
/posts/edit/4 /posts/4/update/ | Edit this post
/admin/comment/flag/ | Flags
/issues/12 | Crash in this case
/admin/user/add/ | Add user
/beitrag/7/bearbeiten | Bearbeiten
/edit.php?post_status=trash | Trash (1)
/post.php?post=13&action=edit | Edit Post 10 on seed
/editor.php?file=views/activate.php | activate.php
/?db=shop&trigger=orders | Add trigger
/issues/12 | Remove the old importer
/viewtopic.php?t=5 | Restart loop
/docs/delete.html | DELETE statement
/doku.php?id=start&rev=17 | start
/?db=mysql&table=CMP_RESET | CMP_RESET
/forum/55/vote-results | Results
/ru/news/2 | Выходные в Москве
/ja/faq/3 | 削除されたファイルの復元方法
""")
IN_DOUBT = cases(
    """
/docs/delete/ /api/delete /cancel /reset-password /del-mar /remove-background /products/7/drop-earrings
/?action=frobnicate /wiki/Purge /start /products?clear=1 /routes/5/stop/12
/w/index.php?title=Delete | Delete
/ticket?Action=Take&id=2 /ticket?Action=Take;id=2 /ticket?id=2;do=forward /ticket?id=2&op=pass
/rules?MoveRuleUp=2 /tree?action=sort_asc /tree?action=sort&id=3&dir=up
/+quicklink/Home | Create or remove a navigation link to this item
/rules?r=2 | [Up]
/pricing | Buy now
/docs/power.html | Reboot
/subscribe | Subscribe
/item.php?id=7&dir=a | ↑
/x?atl_token=5d41402abc4b2a76 /events/12/save-the-whales
/support/delete-account | How do I close my account?
/es/noticias/12345/delete-blues | El día del padre
/do.php?n=1 | Archive
/order?id=7&status=archive | Archive
/likes?post=1 | Like
/do.php?n=1 | Disable Ada
"""
)
COMMANDS = cases("""
/logout /logout/ /log-out /users/sign_out /Account/LogOff /logout.php /logout.html /auth/logoutAll /abmelden
/index.php?logout /posts/4/delete /posts/delete/4 /posts/my-trip/delete /delete.php?id=3 /del?id=3
/deleteItem?id=3 /item_delete.php?id=3 /delete-account /user/delete_comment/31 /cart/remove-item/5
/cart?remove_item=ab12 /remove-from-cart?id=2 /unsubscribe?token=x /orders/12/cancel /orders/12/cancel-order
/cancelOrder?orderId=2 /admin?op=ban&user=3 /comments/9/upvote /?add-to-cart=12 /docs/41/delete /%64elete/3
/#/notes/3/delete /files/report.pdf/delete /post.php?post=3&action=trash /posts/4?_method=DELETE
/api/sessions/0f8fad5b-d9cb-469f-a165-70867728950e/revoke /delete/report.pdf
/users/3/reset-password /articles/my-trip/delete?token=1 /remove-avatar /remove-all /deleteAllPosts
/clear-cache /empty-cart /cart/clear /cache/flush /cancel-subscription /disable-2fa /remove_gizmo
/remove-gizmo.php /remove-gizmo?name=a /admin/remove-gizmo /products/7/remove-gizmo /products/7/clear-stock
/index.html?action=stopall /?action=clearlog /?do=markRead /jobs/7/stop /users/3/suspend /posts/3/like
/restore.php?id=3 /index.php?r=post/delete&id=3 /cart/add?id=12 /warenkorb?hinzu=7 /cm?cmnd=Power%20Toggle
/x?_wpnonce=9f3a1c2b7d /x?sesskey=Ab3dE6gH1j /x?csrf_token=abc /beitrag/7/loeschen /xoa.php?id=7 /cikis
/x/7 /ticket?id=2;do=delete | Delete
/x/7 | [Delete]
/ticket?id=2;do=delete
/bye.html | Log out
/?action=clear_user_settings
/stop | Stop
/?bookmark=home | Add bookmark
/orders/2023/cancel | Cancel
/relay?state=off | Off
/do.php?n=1 | Permanently delete
/do.php?n=1 | Cancel this order
/do.php?n=1 | Trash “Hello world”
/do.php?n=1 | Alle Einträge entfernen
/do.php?n=1 | この記事を削除
/do.php?n=1 | Опубликовать
/do.php?n=1 | Διαγραφή
/do.php?n=1 | حذف
/do.php?n=1 | हटाएं
/do.php?n=1 | ลบ
/do.php?hide=12 | Hide
""")


@pytest.mark.parametrize(
    ("table", "effect"), [(PAGES, Effect.READS), (IN_DOUBT, Effect.DOUBT), (COMMANDS, Effect.ACTS)]
)
def test_links(table, effect):
    verdicts = {case: of_link(*case, signed_in=True) for case in table}
    assert {case: verdict for case, verdict in verdicts.items() if verdict.effect is not effect} == {}
    assert all(bool(verdict.reason) == bool(effect) for verdict in verdicts.values())


def test_a_button_on_a_record_is_in_doubt_unless_it_names_a_view_or_a_form():
    doubtful = cases("""
/tickets/7/grab/ /ticket.php?id=7&how=mine | Grab
/wiki/3/revision/9/reinstate | Reinstate it
""")
    pages = cases("""
/tickets/7/ /ticket.php?id=7 /grab /tickets/7/edit /tickets/7/watchers /tickets/7/history | Grab
/tickets/7/x | Show the timeline
/tickets/7/x | Bearbeiten
/tickets/7/x | Permissions
/ticket.php?id=7&tab=x | Grab
""")
    assert {of_link(*case, is_button=True).effect for case in doubtful} == {Effect.DOUBT}
    assert {of_link(*case).effect for case in doubtful} == {Effect.READS}
    assert [case for case in pages if of_link(*case, is_button=True).effect] == []


WORDS = st.sampled_from(
    sorted(english(*VERBS, "writes", "things", "baskets", "commands", "views", "fillers"))
)


@given(
    st.lists(st.tuples(WORDS, st.sampled_from(["", *"/-_?=&", "/7/"])), max_size=4),
    st.lists(WORDS, max_size=3),
)
def test_the_quick_look_at_a_link_misses_nothing(parts, label):
    link = ("/" + "".join(word + mark for word, mark in parts), " ".join(label))
    # A page's tokens make it take the long way.
    assert of_link(*link, signed_in=True) == of_link(*link, signed_in=True, page_tokens={"none"})


def test_a_token_is_known_by_its_value_unless_it_opens_the_page_too():
    assert "(k)" in of_link("/x?k=a1b2c3d4e5", page_tokens={"a1b2c3d4e5"}).reason
    assert not of_link("/x?csrf=a1b2c3d4e5", keys={"a1b2c3d4e5"}).effect


def test_a_sitemap_vouches_for_a_page_but_not_for_a_token_or_signing_out():
    assert of_link("/bus/12/stop", listed=True).effect is Effect.READS
    assert of_link("/bus/12/stop", listed=True, signed_in=True).effect is Effect.DOUBT
    assert of_link("/logout", listed=True).effect is of_link("/?nonce=1", listed=True).effect is Effect.ACTS


def test_what_no_visitor_can_trigger_needs_less_evidence():
    assert of_link("/migrate").effect is Effect.DOUBT
    assert of_link("/migrate", unreachable=True).effect is Effect.ACTS


@pytest.mark.parametrize("target", ["/+bookmark", "/+ajaxdelete/", "/ajaxdestroy"])
def test_a_verb_that_only_code_names_is_not_tried_with_a_session(target):
    assert of_link(target, unreachable=True, signed_in=True).effect is not Effect.READS


@pytest.mark.parametrize(
    ("query", "effect"), [("action=sortasc", Effect.DOUBT), ("action=grid7&sort=name", Effect.READS)]
)
def test_a_sort_button_with_a_session_names_what_it_sorts_by(query, effect):
    evidence = Evidence(f"{SITE}/tree?{query}", via="script", control=Cues(label="Sort"), signed_in=True)
    assert judge(evidence).effect is effect


def test_a_choice_of_columns_is_held_with_a_session_unless_a_pager_repeats_it():
    evidence = Evidence(f"{SITE}/list?columns=name,date", via="script", control=Cues(label="Date"))
    assert judge(evidence).effect is Effect.READS
    assert judge(evidence._replace(signed_in=True)).effect is Effect.DOUBT
    assert judge(evidence._replace(signed_in=True, control=Cues(label="Next"))).effect is Effect.READS


@pytest.mark.parametrize(
    ("target", "effect"),
    [
        ("/books/action/7/post/", Effect.DOUBT),
        ("/books/7/actions/post-entries", Effect.DOUBT),
        ("/actions/7/details", Effect.READS),
        ("/actions/runs/7", Effect.READS),
        ("/tasks/7/post", Effect.READS),
    ],
)
def test_a_path_may_spell_out_a_command(target, effect):
    assert of_link(target, signed_in=True).effect is effect


def test_a_tooltip_that_describes_an_act_is_no_title_of_a_record():
    words, url = "Create or remove a navigation link to this item", f"{SITE}/+quicklink/help-en"
    assert judge(Evidence(url, labels=["Add Link", words], signed_in=True)).effect is Effect.DOUBT
    assert judge(Evidence(url, labels=[words, words], signed_in=True)).effect is Effect.READS


def test_a_label_that_points_at_a_record_is_suspect_whatever_its_verb():
    assert of_link("/revision/change/7/", "Switch to this version", signed_in=True).effect is Effect.DOUBT
    assert of_link("/feeds/7/update", "Update").effect is Effect.ACTS
    assert of_link("/posts/7/update?status=closed", "Edit").effect is Effect.ACTS


def test_a_doubtful_button_is_no_plain_link():
    assert of_link("/x.php?id=7", "Archive").effect is Effect.DOUBT
    assert of_link("/x.php?id=7", control=Cues(label="Archive")).effect is Effect.ACTS
    assert of_link("/lessons/7", control=Cues(label="Start")).effect is Effect.DOUBT


def test_a_word_that_each_row_repeats_is_suspect_in_any_language():
    assert of_link("/rows/7/futa", "Futa", on_each_row=True).effect is Effect.DOUBT
    assert not of_link("/rows/7/history", "History", on_each_row=True).effect


@pytest.mark.parametrize(
    "cues",
    [
        {"label": " 🗑 Remove item"},
        {"label": "Save changes"},
        {"label": "•", "hints": "Revoke access"},
        {"icon": "btn fa fa-trash"},
        {"label": "OK", "question": "Delete this project? OK"},
        {"label": "Ja", "question": "Sind Sie sicher? Ja Nein"},
        {"do": "select", "field": "select", "label": "Bulk actions", "value": "Delete selected"},
    ],
)
def test_controls_that_act(cues):
    assert control_acts(cues)


@pytest.mark.parametrize(
    "cues",
    [
        *({"label": label} for label in ("Delivery", "Deleted items", "How to delete", "Cancel", "OK")),
        {"label": "Install", "role": "tab"},
        {"label": "Delete", "do": "hover"},
        {"label": "Reject all", "around": "cookie-banner"},
    ],
)
def test_controls_that_do_not(cues):
    assert not control_acts(cues)


PAGER, MORE, NEXT, ICON = (
    Cues(label="2", around="pagination"),
    Cues(label="Load more"),
    Cues(label="Next"),
    Cues(),
)


def of_post(path, body, control=None, **more):
    body = body if isinstance(body, str) else json.dumps(body)
    return judge(Evidence(SITE + path, "POST", body, **{"via": "script", "control": control, **more})).effect


@pytest.mark.parametrize(
    ("path", "body", "control", "effect"),
    [
        ("/ajax", "action=load_more_posts&paged=2", MORE, Effect.READS),
        ("/rpc", {"method": "posts.list"}, NEXT, Effect.READS),
        ("/feed", {"page": 2, "limit": 5}, Cues(do="scroll"), Effect.READS),
        ("/graphql", {"operationName": "GetPosts"}, Cues(label="Top", role="tab"), Effect.READS),
        ("/graphql", {"query": "{ a }"}, ICON, Effect.READS),
        ("/livewire/update", {"calls": [{"method": "gotoPage"}]}, PAGER, Effect.READS),
        ("/ajax", "action=wpx_42&id=7", ICON, Effect.DOUBT),
        ("/checkout/step", {"page": 3, "payment": "card"}, NEXT, Effect.DOUBT),
        ("/ajax", "action=columns&page=dashboard", PAGER, Effect.DOUBT),
        ("/ajax", "call=wpx&q=con", Cues("type", field="search", value="con"), Effect.READS),
        ("/messages/7/read", {}, Cues(label="View"), Effect.DOUBT),
        ("/api/prefs", {"tab": 2}, Cues(label="Top", role="tab"), Effect.DOUBT),
        ("/onboarding", {"page": 2}, NEXT, Effect.DOUBT),
        ("/ratings", {"stars": 2}, Cues(label="2"), Effect.DOUBT),
        ("/graphql", [{"query": "{ a }"}, {"id": "stored"}], NEXT, Effect.DOUBT),
        ("/rpc", [{"method": "posts.list"}, {"method": "wpx"}], NEXT, Effect.DOUBT),
        ("/rpc", {"method": "getOrCreateCart"}, NEXT, Effect.DOUBT),
        ("/rpc", {"method": "list.subscribe", "page": 1}, PAGER, Effect.ACTS),
        ("/feed/mark-read", {"page": 2}, Cues(do="scroll"), Effect.ACTS),
        ("/rpc", {"method": "posts.list"}, Cues(label="Save"), Effect.ACTS),
        ("/search", "_method=DELETE", PAGER, Effect.ACTS),
    ],
)
def test_a_post_after_a_gesture(path, body, control, effect):
    assert of_post(path, body, control, signed_in=True) is effect


@pytest.mark.parametrize("via", ["form", "script"])
def test_a_text_area_makes_a_post_an_act_unless_a_pager_sends_it(via):
    page = {"via": via, "editors": ["text"]}
    assert of_post("/topic", "text=&id=4", Cues(label="Post comment"), **page) is Effect.ACTS
    assert of_post("/topic", "text=&page=2", PAGER, **page) is Effect.READS
    assert of_post("/topic", "id=4", Cues(label="Post comment"), **page) is Effect.DOUBT


def test_a_form_that_begins_with_a_tab_is_no_tab():
    form = Cues(do="submit", label="Preview email", names="compose tab-recipients tablist tab radio")
    page = {"via": "form", "editors": ["text"]}
    assert of_post("/mails/compose", "text=&action=preview", form, **page) is Effect.ACTS
    assert of_post("/mails", "action=list", Cues(label="Sent", names="tab-sent"), **page) is Effect.READS


def test_an_opaque_call_needs_a_plain_pager_and_no_session():
    call = {"earlier": [payload_of(SITE, '{"inputs": 1}')]}
    assert of_post("/callback", {"inputs": 2}, MORE, **call) is Effect.READS
    assert of_post("/callback", {"inputs": 2}, NEXT, **call) is Effect.DOUBT
    assert of_post("/callback", {"inputs": 2}, MORE, **call, signed_in=True) is Effect.DOUBT


def test_a_parameter_that_the_page_sends_with_its_reads_gives_no_order():
    def effect(query, **more):
        return judge(Evidence(f"{SITE}/?{query}", via="script", signed_in=True, **more)).effect

    assert effect("action=list&_unlock=a1", loading=True) is Effect.READS
    assert effect("action=list&delete=7", loading=True) is Effect.ACTS
    assert effect("unlock=7", loading=True) is Effect.ACTS
    assert effect("action=list&_unlock=a2", control=MORE) is Effect.ACTS
    assert effect("action=list&_unlock=a2", control=MORE, usual_keys={"_unlock"}) is Effect.READS
    assert effect("action=purge&_unlock=a2", control=MORE, usual_keys={"_unlock"}) is Effect.ACTS


def test_a_post_at_load_is_sent_unless_it_names_an_act_or_carries_a_draft():
    assert of_post("/api", {"filter": 1}, loading=True) is Effect.READS
    assert of_post("/api", {"action": "mark_all_read"}, loading=True) is Effect.ACTS
    assert of_post("/api", "<methodName>post.delete</methodName>", loading=True) is Effect.ACTS
    assert of_post("/api.php", "action=options&change=a", loading=True, signed_in=True) is Effect.DOUBT
    assert of_post("/api.php", "action=options", loading=True, signed_in=True) is Effect.READS
    assert of_post("/index.php?route=/config/set", "a=1", loading=True, signed_in=True) is Effect.DOUBT
    assert of_post("/api/7", "Dear Ada", loading=True, carries_draft=True) is Effect.ACTS


@pytest.mark.parametrize("form", [{"filled": ["title"]}, {"editors": ["body"]}, {"carries_draft": True}])
def test_an_edit_form_is_not_posted_with_a_session_under_a_name_that_reads(form):
    call = ("/pages/4/edit/preview/", "title=Saw&body=")
    assert of_post(*call, loading=True, signed_in=True, **form) is Effect.DOUBT
    assert of_post(*call, Cues(label="Preview"), signed_in=True, **form) is Effect.DOUBT
    assert of_post(*call, MORE, signed_in=True, **form) is Effect.READS
    assert of_post(*call, loading=True, **form) is Effect.READS
    assert of_post("/list", "q=saw", loading=True, signed_in=True, filled=["q", "title"]) is Effect.READS


@pytest.mark.parametrize(
    ("message", "effect"),
    [
        ('{"type": "subscribe", "channel": "news"}', Effect.READS),
        ('["1", "1", "room:7", "phx_join", {}]', Effect.READS),
        ('42["deleteRoom", 7]', Effect.ACTS),
        ('{"type": "start", "payload": {"query": "mutation { wipe }"}}', Effect.ACTS),
    ],
)
def test_a_socket_message_at_load(message, effect):
    assert (
        judge(Evidence("ws://shop.test/", body=message, via="socket", loading=True, signed_in=True)).effect
        is effect
    )


def test_what_the_crawler_enters_goes_only_to_searches_and_lists():
    def of_get(target, field):
        return judge(Evidence(SITE + target, via="script", control=field, entered=[field])).effect

    name, country = (
        Cues("type", "Name", field="text", value="test"),
        Cues("select", field="select", value="pe"),
    )
    assert of_get("/device?name=test", name) is of_get("/settings?country=pe", country) is Effect.ACTS
    assert of_get("/device?name=test", name._replace(field="search")) is Effect.READS
    assert of_get("/api/notes?text=test", name) is Effect.ACTS
    assert of_get("/set?filter=true", Cues(label="Spam filter", field="checkbox")) is Effect.DOUBT
    assert of_get("/api/cities?country=pe", country) is Effect.READS


@pytest.mark.parametrize(
    ("document", "kinds"),
    [
        ("{ books { id } }", {"query"}),
        ('query Find($t: String = "} mutation {") { books(title: $t) { mutation } }', {"query"}),
        ("# mutation\nquery { a }", {"query"}),
        ("fragment F on Book { id } query A { ...F } mutation B { lend { ...F } }", {"query", "mutation"}),
        ("mutation ($in: In = {a: 1}) @cached { lend(in: $in) }", {"mutation"}),
        ("subscription { lent }", {"subscription"}),
        ("red shoes", set()),
        ("DROP TABLE books", set()),
        ("query { unclosed", set()),
    ],
)
def test_graphql_operations_in_every_wrapping(document, kinds):
    form = urlencode({"query": document})
    upload = (
        f'--b\r\nContent-Disposition: form-data; name="operations"\r\n\r\n{json.dumps({"query": document})}'
    )
    for body in (
        json.dumps({"query": document}),
        json.dumps([{"query": document}]),
        form,
        upload + "\r\n--b--",
    ):
        assert graphql_operations(SITE, body) == kinds
    assert graphql_operations(f"{SITE}/?{form}", "") == kinds


@given(st.sampled_from(["PUT", "PATCH", "DELETE", "PURGE"]), st.text(), st.text(), st.booleans())
def test_other_methods_always_act(method, path, body, loading):
    assert judge(Evidence(f"{SITE}/{path}", method, body, "script", loading=loading)).effect is Effect.ACTS


@given(st.text(), st.sampled_from(["", "query { a }", "# query\n"]), st.booleans())
def test_no_argument_hides_a_mutation(text, before, loading):
    document = f"{before} mutation {{ say(text: {json.dumps(text)}) {{ id }} }}"
    assert of_post("/", {"query": document}, PAGER, loading=loading) is Effect.ACTS


@given(st.text(), st.text(), st.text(), st.sampled_from(["link", "script", "form", "socket"]))
def test_any_evidence_gets_a_verdict_with_its_reason(target, label, body, via):
    cues = Cues(label=label, question=body)
    verdict = judge(
        Evidence(f"{SITE}/{target}", "POST" if body else "GET", body, via, labels=[label], control=cues)
    )
    assert bool(verdict.reason) == bool(verdict.effect)


def test_each_language_names_its_commands_in_known_classes():
    def classes(file):
        return {line.partition(":")[0] for line in file.read_text("utf-8").splitlines() if line[:1] != "#"}

    folder = files("jslinks.policy.words")
    languages = [classes(file) for file in folder.iterdir() if file.name.endswith(".txt")]
    assert len(languages) >= 25
    for found in languages:
        assert {"ends", "destroys", "orders", "reads", "paging"} <= found <= classes(folder / "en.txt")


def test_trackers_are_known_by_their_whole_host():
    assert is_tracker("https://www.google-analytics.com/collect")
    assert not any(map(is_tracker, ["https://nothotjar.com/", f"{SITE}/hotjar.com/", "https://bing.com/"]))
