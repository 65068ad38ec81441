import pytest
from hypothesis import given
from hypothesis import strategies as st

from jslinks.catalogue.prose import one_line, readable


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("One<br />Two **Bold** and _slanted_ &amp; `<b>`", "One\nTwo Bold and slanted & <b>"),
        ("# Title\n\nOne\nline.\n\n- a\n- b\n\n3. c", "Title\nOne line.\n• a\n• b\n3. c"),
        ("<p>See:</p> <ul> <li> <p>a</p> </li><li>b</li></ul>", "See:\n• a\n• b"),
        (
            "[Guide](https://a.test/g), [here](#x), <https://a.test>",
            "Guide (https://a.test/g), here, https://a.test",
        ),
        ('<a href="https://a.test/g">Guide</a>', "Guide (https://a.test/g)"),
        ("| Code | Means |\n|---|---|\n| 1 | Busy |", "Code · Means\n1 · Busy"),
        ("```\n<p>\n  *x*\n```", "<p>\n  *x*"),
    ],
)
def test_marks_become_plain_text(written, shown):
    assert readable(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "List<String>, Bearer <token>, a<b and c>d",
        "2*3*4, */*, *.xml or *.json",
        "__init__ and snake_case_name",
        r"\\server\share and \d+\.\d+",
        "<script>alert(1)</script>",
    ],
)
def test_what_only_looks_like_marks_stays(text):
    assert readable(text) == text


def test_a_heading_stays_apart_on_one_line():
    assert one_line("# Use\nSign in.\n\nThen call.") == "Use · Sign in. Then call."


@given(st.lists(st.sampled_from([*"*_`[]()<>|-\n \\&#!", "<b>", "</a>", "<li>", "word"])).map("".join))
def test_no_text_breaks_it(text):
    assert readable(f"start\n\n{text}").startswith("start")
