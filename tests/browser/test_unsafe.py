import json
import re
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jslinks.policy.trackers import is_tracker
from jslinks.policy.unsafe import ACTING_WILDCARDS, graphql_operations, label_acts, only_looks, url_acts

SITE = "https://shop.test"

HARMLESS = """
/docs/delete/ /docs/api/v2/remove /blog/remove-stains /blog/2024/05/remove-stains /model/ /delivery /delhi
/del-mar /cities/del-rio /deleted-scenes /news/2023/trash-collection /products/baby-wipe
/services/trash-pickup /how-to-remove-rust /cancel /reset
/password/reset /cancellation-policy /products/drop-earrings /films/kill-bill /news/2020/smoking-ban
/library/os.remove.html /classes/delete.html /static/reset.css /js/toggle.js?id=3 /img/trash.svg
/search?q=delete /login?next=/logout /wiki/Purge /page?action=history /list?mode=edit&id=3 /#/delivery
/blog/how-to-log-out /catalog-outlet /blog-out /design-off /products?clear=1
"""
ACTING = """
/logout /logout/ /log-out /users/sign_out /Account/LogOff /logout.php /logout.html /auth/logoutAll /abmelden
/wp-login.php?action=logout&_wpnonce=1 /index.php?logout /posts/4/delete /posts/delete/4 /posts/my-trip/delete
/delete.php?id=3 /del?id=3 /deleteItem?id=3 /item_delete.php?id=3 /delete-account /user/delete_comment/31
/cart/remove-item/5 /cart?remove_item=ab12 /remove-from-cart?id=2 /unsubscribe?token=x /orders/12/cancel
/orders/12/cancel-order /cancelOrder?orderId=2 /admin?op=ban&user=3 /comments/9/upvote /?add-to-cart=12
/docs/41/delete /#/notes/3/delete /%64elete/3 /files/report.pdf/delete /post.php?post=3&action=trash
/api/sessions/0f8fad5b-d9cb-469f-a165-70867728950e/revoke /posts/4?_method=DELETE /delete;jsessionid=1
/orders/2023/cancel /delete/report.pdf /users/3/reset-password /articles/my-trip/delete?token=1
"""


@pytest.mark.parametrize("target", HARMLESS.split())
def test_harmless_pages_do_not_act(target):
    assert not url_acts(SITE + target)


@pytest.mark.parametrize("target", ACTING.split())
def test_commands_act(target):
    assert url_acts(SITE + target)


@pytest.mark.parametrize("target", [target for target in ACTING.split() if "%" not in target])
def test_the_browser_is_asked_to_show_the_guard_what_acts(target):
    assert any(re.search(wildcard.replace("?", ".?"), target) for wildcard in ACTING_WILDCARDS)


@pytest.mark.parametrize(
    "label", ["Delete", " 🗑 Remove item", "Yes, delete it", "Log me out", "Löschen", "删除"]
)
def test_labels_that_act(label):
    assert label_acts(label)


@pytest.mark.parametrize(
    "label", ["Delivery", "Banners", "Deleted items", "How to delete", "Cancel", "Log in"]
)
def test_labels_that_do_not(label):
    assert not label_acts(label)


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


def test_a_query_does_not_vouch_for_the_rest_of_its_batch():
    batch = json.dumps([{"query": "{ a }"}, {"id": "stored-operation"}])
    assert not only_looks("POST", SITE, batch, may_post=False)


@pytest.mark.parametrize("body", ["_method=DELETE", "a=1&_method=put", '{"_method": "PATCH"}'])
def test_a_post_that_names_another_method_is_that_method(body):
    assert not only_looks("POST", SITE, body, may_post=True)


@given(st.sampled_from(["PUT", "PATCH", "DELETE", "PURGE"]), st.text(), st.text(), st.booleans())
def test_other_methods_never_only_look(method, path, body, may_post):
    assert not only_looks(method, f"{SITE}/{path}", body, may_post=may_post)


@given(st.text(), st.sampled_from(["", "query { a }", "# query\n"]), st.booleans())
def test_no_argument_hides_a_mutation(text, before, may_post):
    document = f"{before} mutation {{ say(text: {json.dumps(text)}) {{ id }} }}"
    assert not only_looks("POST", SITE, json.dumps({"query": document}), may_post=may_post)


@given(st.sampled_from(ACTING.split()), st.sampled_from(["GET", "HEAD", "POST"]))
def test_a_command_is_held_whatever_its_method(target, method):
    assert not only_looks(method, SITE + target, "", may_post=True)


def test_trackers_are_known_by_their_whole_host():
    assert is_tracker("https://www.google-analytics.com/collect")
    assert not any(map(is_tracker, ["https://nothotjar.com/", f"{SITE}/hotjar.com/", "https://bing.com/"]))
