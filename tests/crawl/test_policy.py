import re

import pytest

from jslinks.model.merge import merge
from jslinks.model.sighting import Sighting
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.scope import Scope

HOME = "https://www.shop.co.uk/docs"


def reason(sighting, policy=None, source=HOME):
    policy = policy or FollowPolicy(Scope("host", [HOME]), Access())
    return policy.skip_reason(merge([sighting], policy.scope.is_internal)[0], source)


@pytest.mark.parametrize(
    ("url", "narrowest"),
    [
        (HOME, "page"),
        ("http://shop.co.uk/docs/a?b", "prefix"),
        ("https://shop.co.uk/docs-old/", "host"),
        ("https://shop.co.uk:8443/docs/", "domain"),
        ("https://blog.shop.co.uk/", "domain"),
        ("https://other.co.uk/", None),
        ("https://shop.co.uk.evil.test/docs/", None),
    ],
)
def test_each_scope_holds_the_narrower_ones(url, narrowest):
    modes = ["page", "prefix", "host", "domain"]
    policies = {mode: FollowPolicy(Scope(mode, [HOME]), Access()) for mode in modes}
    covering = [mode for mode in modes if not reason(Sighting(url, "markup"), policies[mode])]
    assert covering == (modes[modes.index(narrowest) :] if narrowest else [])


def test_the_prefix_of_a_file_is_its_folder():
    scope = Scope("prefix", ["https://a.test/docs/3.1/index.html"])
    assert scope.covers("https://a.test/docs/3.1/api.html")
    assert not scope.covers("https://a.test/docs/3.2/")


def test_sites_on_a_shared_suffix_are_not_one_domain():
    assert not Scope("domain", ["https://ann.github.io/"]).is_internal("https://bob.github.io/")


@pytest.mark.parametrize(
    ("sighting", "expected"),
    [
        (Sighting("mailto:a@b.test", "markup", "other"), "scheme"),
        (Sighting(f"{HOME}/{'x' * 8000}", "markup"), "length"),
        (Sighting(f"{HOME}/save", "markup", "form", "POST"), "unsafe"),
        (Sighting(f"{HOME}/3", "markup", acts="its markup says so"), "unsafe"),
        (Sighting("https://shop.co.uk/logout", "sitemap"), "unsafe"),
        (Sighting(f"{HOME}/find", "markup", "form"), "form"),
        (Sighting(f"{HOME}/list", "source", "api"), "api"),
        (Sighting(f"{HOME}/a.png", "markup", "asset"), "asset"),
        (Sighting("http://10.0.0.1/a.js", "markup", "asset", readable="script"), "private"),
        (Sighting("https://cdn.test/app.js", "markup", "asset", readable="script"), None),
        (Sighting("https://cdn.test/app.js", "source", "asset", readable="script"), "scope"),
        (Sighting("https://cdn.test/map.xml", "sitemap", "asset", readable="data"), None),
        (Sighting("https://www.googletagmanager.com/gtm.js", "script", "asset", readable="script"), "scope"),
        (Sighting("https://unpkg.com/vue", "markup", "asset", readable="script"), "scope"),
    ],
)
def test_why_a_link_is_skipped(sighting, expected):
    assert reason(sighting) == expected


def test_a_bundle_on_a_cdn_leads_to_its_chunks():
    chunk = Sighting("https://cdn.test/2.js", "source", "asset", readable="script")
    assert reason(chunk, source="https://cdn.test/app.js") is None


def test_a_url_whose_label_acts_is_not_followed_from_code_or_a_redirect_either():
    policy = FollowPolicy(Scope("host", [HOME]), Access())
    assert reason(Sighting(f"{HOME}/bye", "markup", acts="its markup says so"), policy) == "unsafe"
    assert reason(Sighting(f"{HOME}/bye", "source"), policy) == "unsafe"
    assert reason(Sighting(f"{HOME}/bye", "header"), policy) == "unsafe"


def test_allow_chooses_pages_and_deny_binds_everything():
    policy = FollowPolicy(Scope("host", [HOME]), Access(), re.compile("/guide"), re.compile("old"))
    assert reason(Sighting(f"{HOME}/news", "markup"), policy) == "allow"
    assert reason(Sighting(f"{HOME}/guide/old", "markup"), policy) == "deny"
    assert reason(Sighting(f"{HOME}/app.js", "markup", "asset", readable="script"), policy) is None
    assert reason(Sighting(f"{HOME}/old.js", "markup", "asset", readable="script"), policy) == "deny"


def test_private_hosts():
    private = ["127.0.0.9", "10.1.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "fe80::1", "fd00::1"]
    private += ["::ffff:10.0.0.1", "64:ff9b::a00:1", "localhost", "app.localhost."]
    assert [name for name in private if not is_private(name)] == []
    assert not any(map(is_private, ["8.8.8.8", "2606:4700::1", "example.com", "notlocalhost"]))
