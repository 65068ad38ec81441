import pytest

from jslinks.crawling.starts import Start, parse_start, read_starts
from jslinks.errors import InputError

URLS = ["https://a.test/", "https://b.test/x?q=1,2;3"]
A, B = URLS


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("example.com", Start("https://example.com/", fallback=True)),
        (" HTTP://Example.com/a b#top ", Start("http://example.com/a%20b")),
        ("bücher.example/ü", Start("https://xn--bcher-kva.example/%C3%BC", fallback=True)),
        ("localhost:8000/app/#/a", Start("http://localhost:8000/app/#/a")),
        ("127.0.0.1", Start("http://127.0.0.1/")),
        ("[::1]:81", Start("http://[::1]:81/")),
        ("example.com:443", Start("https://example.com/")),
        ("https://ann:p%40ss@example.com", Start("https://example.com/", ("ann", "p@ss"))),
    ],
)
def test_a_start_url_as_people_type_it(typed, start):
    assert parse_start(typed) == start


@pytest.mark.parametrize(
    "typed",
    [
        *("", "two words", "http://", "htp://a.test", "ftp://a.test", "file:///etc", "/path", "./a.html"),
        *("http://[x", "http://a.test:port", "mailto:ann@a.test", "https//a.test", "http://ann:secret@"),
    ],
)
def test_what_is_no_start_url(typed):
    with pytest.raises(InputError) as refusal:
        parse_start(typed)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\r\n  {A}  \r\n\r\n# a comment\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"Sites to check, May\n\nURL\n{A}\n{B}\n",
        f"Exported from example.com\nURL\n{A}\n{B}\n",
        f'name,url,visits\nFirst,{A},3\n"Second, Ltd","{B}",4\n,,\n',
        f'name,url\n"Two\nlines",{A}\n"Three\nmore\nlines","{B}"\n',
        f'sep=;\nURL;Note\n{A};x\n"{B}";y\n',
        f"Source\tAddress\nhttps://c.test/\t{A}\nhttps://d.test/\t{B}\n",
        f'{A},200\n"{B}",404\n',
        f'"{A}"\n"{B}"\n',
        "domain\na.test\nb.test/x?q=1,2;3\n",
        f'name,url,visits\nFirst,{A},3\nSecond,"{B}",4\nTotal,,7\n',
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    path = tmp_path / "urls.csv"
    path.write_bytes(text.encode(encoding))
    assert [start.url for start in read_starts(str(path))] == URLS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no URL"),
        (b"url\n", "holds no URL"),
        (b"https://a.test/\nnot one\n", "line 2"),
        (b"htps://a.test/\nhttps://b.test/\n", "line 1"),
        (b"https://a.test/caf\xe9\n", "UTF-8"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_a_bad_list_names_its_fault(tmp_path, content, message):
    path = tmp_path / "urls.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_starts(str(path))


def test_a_crawls_own_list_can_be_read_and_what_it_held_back_stays_so(tmp_path, caplog):
    path = tmp_path / "urls.txt"
    path.write_text(f"{A}\nmailto:ann@a.test\n{A}logout\ntel:123\nwss://a.test/live\n{B}\n")
    assert [start.url for start in read_starts(str(path))] == URLS
    assert f"{A}logout" in caplog.text
