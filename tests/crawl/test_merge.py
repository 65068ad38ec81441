from hypothesis import given
from hypothesis import strategies as st

from jslinks.model.merge import merge
from jslinks.model.sighting import Sighting

URL = "https://a.test/x"
CLICK = {"do": "click", "on": "#a", "text": "A"}


def sightings(*evidence):
    return st.lists(
        st.builds(
            Sighting,
            url=st.sampled_from([URL, "https://a.test/y", "https://b.test/"]),
            found_by=st.sampled_from(evidence),
            kind=st.sampled_from(["page", "api", "asset", "form"]),
            method=st.sampled_from(["GET", "POST"]),
            text=st.sampled_from(["", "A", "B"]),
            nofollow=st.booleans(),
            acts=st.sampled_from(["", "why"]),
            readable=st.sampled_from([None, "script"]),
            operation=st.none(),
            steps=st.lists(st.just(CLICK), max_size=3),
        ),
        max_size=12,
    )


def merged(seen):
    return merge(seen, lambda url: url.startswith("https://a.test/"))


@given(sightings("markup", "header"), sightings("script", "gesture", "learned", "source"), st.randoms())
def test_each_link_stands_once_whatever_order_the_browser_saw_them_in(plain, hidden, random):
    result = merged(plain + hidden)
    keys = [(entry.link["url"], entry.link["method"]) for entry in result]
    assert sorted(keys) == sorted({(seen.url, seen.method) for seen in plain + hidden})
    assert merged(plain + random.sample(hidden, len(hidden))) == result
    for key, entry in zip(keys, result, strict=True):
        evidence = {seen.found_by for seen in plain + hidden if (seen.url, seen.method) == key}
        assert set(entry.link["found_by"]) == evidence
        assert entry.link["hidden"] == evidence.isdisjoint({"markup", "header"})
        assert entry.link["guessed"] == (evidence == {"source"})


def test_the_shortest_steps_are_kept():
    [entry] = merged([Sighting(URL, "gesture", steps=[CLICK] * n) for n in (3, 1, 2)])
    assert entry.link["steps"] == [CLICK]


def test_a_guess_does_not_overrule_what_was_seen():
    [entry] = merged([Sighting(URL, "source", "api", acts="why"), Sighting(URL, "markup", text="X")])
    assert (entry.link["kind"], entry.link["text"], entry.acts) == ("page", "X", "")


def test_a_guess_that_may_be_an_endpoint_is_no_page():
    [entry] = merged([Sighting(URL, "source", "page"), Sighting(URL, "source", "api")])
    assert entry.link["kind"] == "api"


def test_calls_to_one_url_are_told_apart_by_operation():
    calls = [Sighting(URL, "script", "api", "POST", operation=name) for name in ("Posts", "Me", "Posts")]
    entries = merged([*calls, Sighting(URL, "source", "api", "POST")])
    assert [entry.link["operation"] for entry in entries] == ["Me", "Posts"]


def test_a_link_has_the_fragments_and_relations_of_all_its_anchors():
    seen = [
        Sighting(URL, "markup", element="a", fragment="use", rel=("next",)),
        Sighting(URL, "gesture", element="area", fragment="install", rel=("help",)),
    ]
    link = merged(seen)[0].link
    assert (link["element"], link["fragments"], link["rel"]) == ("a", ["install", "use"], ["help", "next"])
