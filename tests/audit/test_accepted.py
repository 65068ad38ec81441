"""The file of `--ignore`, as people type and save it."""

import pytest

from jslinks.audit.accepted import Accepted
from jslinks.errors import InputError

OWN = ("/", "/gone", "/gone/deeper", "/a,b?x=1", "/old/", "/old/%C3%BC%20x.pdf", "/guide#no")
OTHERS = ("https://www.social.test/", "https://www.social.test/gone", "https://a.cdn.test/x.png")


def covered(tmp_path, content):
    path = tmp_path / "accepted.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    accepted = Accepted([str(path)])
    own = [url for url in OWN if accepted.covers(f"https://shop.test{url}", is_external=False)]
    return own + [url for url in OTHERS if accepted.covers(url, is_external=True)]


@pytest.mark.parametrize(
    ("line", "urls"),
    [
        *((line, ["/gone"]) for line in ("/gone", "/gone/", "./gone", "shop.test/gone", "/gone # old, fine")),
        *((line, ["/gone"]) for line in ("- <HTTP://Shop.test:80/gone>", '"/gone"', "  /gone  HTTP 404")),
        ("/", ["/"]),
        ("https://shop.test", ["/"]),
        ("gone/deeper", ["/gone/deeper"]),
        ("https://shop.test/a,b?x=1", ["/a,b?x=1"]),
        ("/old/ü x.pdf", ["/old/%C3%BC%20x.pdf"]),
        ("/old/*", ["/old/", "/old/%C3%BC%20x.pdf"]),
        ("*.pdf", ["/old/%C3%BC%20x.pdf"]),
        ("*?x=*", ["/a,b?x=1"]),
        ("/guide", ["/guide#no"]),
        ("/guide#no", ["/guide#no"]),
        ("/guide#other", []),
        ("social.test", list(OTHERS[:2])),
        ("https://social.test/", list(OTHERS[:2])),
        ("https://social.test/*", list(OTHERS[:2])),
        ("*.cdn.test", [OTHERS[2]]),
        (r"^https://(www\.social|a\.cdn)\.test/.+", list(OTHERS[1:])),
        ("https://www.social.test/.*", list(OTHERS[:2])),
        (r"\.pdf$", ["/old/%C3%BC%20x.pdf"]),
        ("# nothing yet", []),
    ],
)
def test_what_a_line_covers(tmp_path, line, urls):
    assert covered(tmp_path, line) == urls


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffAccepted links\r\n\r\n/gone \r\n# why\r\n*.cdn.test",
        "/gone\n*.cdn.test\n".encode("utf-16"),
        "Why;URL\nmoved, see the notes;/gone\n;\nflaky;*.cdn.test\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    assert covered(tmp_path, content) == ["/gone", OTHERS[2]]


@pytest.mark.parametrize("line", ["some words", "^(unclosed"])
def test_a_line_that_cannot_be_read_is_named(tmp_path, line):
    with pytest.raises(InputError, match="line 2"):
        covered(tmp_path, f"/gone\n{line}\n")
