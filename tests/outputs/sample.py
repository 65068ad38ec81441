"""A small crawl with one of everything that the outputs must tell apart."""

import json

from jslinks.model.record import no_controls
from tests.support import run

SITE = "https://shop.test"
MARKUP = '</script><img src=x onerror="document.title=1"><!--script--> & \x0b'
HOVER_THEN_CLICK = [
    {"do": "hover", "on": "nav > li", "text": "Products"},
    {"do": "click", "on": "#saws", "text": "Saws"},
]


def absolute(url):
    return SITE + url if url.startswith("/") else url


def link(url, found_by="markup", **fields):
    return {
        "url": absolute(url),
        "method": "GET",
        "kind": "page",
        "text": "",
        "internal": absolute(url).startswith(SITE),
        "operation": None,
        "element": None,
        "rel": [],
        "fragments": [],
        "status": None,
        "reason": None,
        "nofollow": False,
        "found_by": [found_by],
        "hidden": found_by not in ("markup", "header", "sitemap"),
        "guessed": found_by == "source",
        "skipped": None,
        "steps": [],
    } | fields


def record(url, *links, **fields):
    return {
        "url": absolute(url),
        "status": 200,
        "content_type": "text/html",
        "depth": 0 if url == "/" else 1,
        "referrer": None if url == "/" else f"{SITE}/",
        "title": None,
        "forwards_to": None,
        "noindex": False,
        "not_found": False,
        "rendered": False,
        "complete": True,
        "limits": [],
        "limit_urls": {},
        "error": None,
        "controls": no_controls(),
        "bytes": None,
        "seconds": None,
        "description": None,
        "h1": None,
        "anchors": None,
        "malformed": [],
        "links": list(links),
    } | fields


def redirect(url, target):
    return record(url, link(target, "header"), status=301)


def shop():
    return [
        record(
            "/",
            link("/about", text='Über "uns", 日本'),
            link("/old"),
            link("/moved-away"),
            link("/gone", text="=HYPERLINK(1)"),
            link("/members"),
            link("/draft", text=MARKUP),
            link("/loop"),
            link("/logo.png", kind="asset", skipped="asset"),
            link("https://other.test/", skipped="scope"),
            link("https://down.test/", skipped="scope"),
            link("/logout", skipped="unsafe"),
            link("/saws", "gesture", text="Saws", steps=HOVER_THEN_CLICK),
            link("/route", "script"),
            link("/#/tab", "script"),
            link("/gone", "gesture", method="DELETE", kind="api", skipped="unsafe", steps=HOVER_THEN_CLICK),
            link("/good-guess", "source"),
            link("/dead-guess", "source"),
            link("/soft-guess", "source"),
            link("javascript:document.title=1", kind="other", skipped="scheme"),
            title="Shop",
        ),
        record("/about", link("/gone", text="Old offer"), link("/about", "script"), title="About"),
        redirect("/old", "/about"),
        redirect("/moved-away", "/nowhere"),
        redirect("/loop", "/loop"),
        record("/nowhere", status=404, referrer=f"{SITE}/moved-away"),
        record("/gone", status=404),
        record(
            "/members", status=None, content_type=None, error="refused: robots.txt forbids it", complete=False
        ),
        record("/draft", noindex=True, title=MARKUP),
        record("/logo.png", content_type="image/png"),
        record("https://other.test/"),
        record("https://down.test/", status=None, error="connection refused", complete=False),
        record(
            "/saws",
            link("/saws/a|b?x=1&y='2'"),
            complete=False,
            limits=["time"],
            controls={"found": 90, "tried": 40, "learned": 0, "skipped": 50},
        ),
        record("/saws/a|b?x=1&y='2'", depth=2, referrer=f"{SITE}/saws"),
        record("/route", status=404, rendered=True),
        record("/#/tab", rendered=True),
        record("/good-guess"),
        record("/dead-guess", status=404),
        record("/soft-guess", not_found=True),
    ]


def write_feed(path, items):
    if path.suffix == ".json":
        path.write_text(json.dumps(items))
    else:
        path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def jslinks(*args, cwd=None, code=0):
    result = run(*args, cwd=cwd)
    assert result.returncode == code, result.stderr
    return result


def refusal(*args, cwd=None):
    """The one line with which a command refuses."""
    [line] = jslinks(*args, cwd=cwd, code=2).stderr.splitlines()
    return line
