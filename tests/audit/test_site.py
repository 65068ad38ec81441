"""`jslinks audit` on a running site, and on that crawl's feed."""

import json
import signal
import time
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.outputs.sample import MARKUP, jslinks, link, record, refusal, write_feed
from tests.support import Reply, Site, anchors, redirect, start

GUIDE = """<title>Guide</title><h1 id="served">Guide</h1><a name="old"></a><p id="größe"></p>
<button role="tab" id="open">Prices</button><div id="panel"></div>
<a href="#signup" id="join">Join</a><dialog id="box"><button onclick="box.close()">Later</button></dialog>
<script>
document.querySelector("#join").addEventListener("click", (event) => { event.preventDefault(); box.show() });
document.body.append(Object.assign(document.createElement("h2"), {id: "scripted"}));
document.querySelector("#open").onclick = () => panel.innerHTML = '<h2 id="in-tab">Prices</h2>';
</script>"""
LIVING = ("served", "old", "gr%C3%B6%C3%9Fe", "scripted", "in-tab", "signup", "top", ":~:text=Guide", "")
MENU = (
    """<button onclick="this.outerHTML = '<a href=/secret>Secret</a> <a href=/lost>Lost</a>'">More</button>"""
)


@pytest.fixture(scope="module")
def other():
    with Site({"/fine": "<h1>Fine</h1>"}, address="127.0.0.2") as site:
        yield site


@pytest.fixture(scope="module")
def site(other):
    home = anchors("/gone", "/moved", "/moved#nowhere", "/dead-end", "/private", "http://", other.url("/no"))
    home += anchors(*(f"/guide#{name}" for name in (*LIVING, "missing"))) + '<img src="/lost.png">' + MENU
    pages = {
        "/": f'<link rel="shortlink" href="/short"><script src="{other.url("/widget.js")}"></script>{home}',
        "/guide": GUIDE + anchors("/gone"),
        "/moved": redirect("/guide", 301),
        "/short": redirect("/", 301),
        "/dead-end": redirect("/nothing", 301),
        "/secret": "<h1>Secret</h1>",
        "/alone": "<h1>Alone</h1>",
        "/robots.txt": "User-agent: *\nDisallow: /private",
    }
    with Site(pages) as served:
        served.pages["/sitemap.xml"] = (
            '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
            f"<url><loc>{served.url('/alone')}</loc></url></urlset>"
        )
        yield served


@pytest.fixture(scope="module")
def audited(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    files = ("--junit", "junit.xml", "--markdown", "audit.md", "-O", "links.json")
    return folder, jslinks("audit", site.url(), "--show", "all", *files, cwd=folder, code=1)


def test_lists_each_finding_with_the_pages_that_hold_it(site, audited):
    assert audited[1].stdout.replace(site.origin, "").splitlines() == [
        "Broken links (5)",
        "  http://  not a valid URL",
        "      on /",
        "  /dead-end  redirects to /nothing: HTTP 404",
        '      on / as "link"',
        "  /gone  HTTP 404",
        '      on / as "link"',
        '      on /guide as "link"',
        "  /lost  HTTP 404",
        '      on / as "Lost", after: click "More"',
        "  /lost.png  HTTP 404",
        "      on /",
        "",
        "Dead fragments (2)",
        "  /guide#missing  the page has no such id or name",
        "      on /",
        "  /moved#nowhere  the page has no such id or name",
        "      on /",
        "",
        "Redirects (1)",
        "  /moved  HTTP 301 to /guide",
        '      on / as "link"',
        "",
        "Hidden links (1)",
        "  /secret  no page has it in its plain HTML",
        '      on / as "Secret", after: click "More"',
        "",
        "Orphan pages (1)",
        "  /alone  no page links to it",
        "",
        "Not fully explored (1)",
        "  /private  Not fetched: robots.txt forbids it",
        "",
        "Failed: 5 broken, 2 fragment, 1 redirect, 1 hidden, 1 orphan, 1 incomplete.",
        "Not listed: 1 broken on other sites (see --external); 1 broken behind the listed redirects.",
        "Links not checked: 1 forbidden by robots.txt or turned away; 1 on other sites (see --external).",
    ]
    assert "7 broken" in audited[1].stderr


def test_a_dead_fragment_is_no_page_and_no_other_file_is_written(audited):
    assert not [page for page in json.loads((audited[0] / "links.json").read_text()) if "#" in page["url"]]
    assert sorted(path.name for path in audited[0].iterdir()) == ["audit.md", "junit.xml", "links.json"]


def test_junit_fails_only_the_kinds_that_fail_the_audit(site, audited):
    root = ElementTree.parse(audited[0] / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//skipped"))) == ("11", "7", 4)
    failure = root.find(f".//testcase[@name='{site.url('/gone')}']/failure")
    assert (failure.get("message"), len(failure.text.splitlines())) == ("HTTP 404", 2)


def test_markdown_has_the_findings(site, audited):
    text = (audited[0] / "audit.md").read_text().replace(site.origin, "")
    assert '- `/lost`: `HTTP 404`\n  - on `/` as `Lost`, after `click "More"`' in text


def test_other_sites_are_checked_when_asked(site, other, audited):
    assert "/no" not in other.targets
    output = jslinks("audit", site.url(), "--external", "--json", "-s", "JSLINKS_RENDER=never", code=1).stdout
    assert other.url("/no") in [json.loads(line)["url"] for line in output.splitlines()]


@pytest.mark.parametrize(("kind", "code"), [("none", 0), ("Orphan", 1), ("fragment, redirect", 1)])
def test_fail_on_chooses_what_fails_but_broken_links_are_always_listed(audited, kind, code):
    assert "Broken links" in jslinks("audit", audited[0] / "links.json", "--fail-on", kind, code=code).stdout


def test_accepted_findings_pass_and_a_stale_line_is_named(audited, tmp_path):
    (tmp_path / "ok.txt").write_text("/gone\n/lost*\n/dead-end\nhttp://\n127.0.0.2*\n*#*\n/mended\n")
    done = jslinks("audit", audited[0] / "links.json", "--ignore", "ok.txt", cwd=tmp_path)
    assert done.stdout.startswith("Passed: 0 broken, 0 fragment.\nNot listed: 8 accepted by --ignore")
    assert done.stderr == "ok.txt, line 7 matches no finding: /mended\n"


def test_a_sites_text_stays_text(tmp_path):
    label = f"\x1b[2J` {MARKUP[9:40]} ``[a](b)"
    write_feed(tmp_path / "a.json", [record("/", link("/a", text=label)), record("/a", status=500)])
    done = jslinks("audit", "a.json", "--junit", "a.xml", "--markdown", "-", cwd=tmp_path, code=1)
    html = MarkdownIt().render(done.stdout)
    assert "&lt;img" in html and "<img" not in html and "<a " not in html
    assert "\x1b" not in done.stdout + done.stderr
    assert "<img" in ElementTree.parse(tmp_path / "a.xml").find(".//failure").text


def test_a_job_gives_the_same_findings_again(serve, tmp_path):
    site = serve({"/": anchors("/gone")})
    for _ in range(2):
        assert "/gone" in jslinks("audit", site.url(), "-s", "JOBDIR=job", cwd=tmp_path, code=1).stdout
    assert site.targets.count("/gone") == 1


@pytest.mark.parametrize(
    ("pages", "options", "cause"),
    [
        ({}, (), "HTTP 404"),
        ({"/": "Home", "/robots.txt": "User-agent: *\nDisallow: /"}, (), "robots.txt"),
        ({"/": anchors("/a"), "/a": anchors("/b")}, ("-s", "CLOSESPIDER_ITEMCOUNT=1"), "before its end"),
    ],
)
def test_a_crawl_that_fails_or_stops_early_is_no_clean_audit(serve, pages, options, cause):
    done = jslinks("audit", serve(pages).url(), *options, code=2)
    assert (done.stdout, cause in done.stderr) == ("", True)


def test_an_interrupted_audit_gives_no_verdict(serve, tmp_path):
    site = serve({"/": anchors("/slow"), "/slow": Reply(delay=30)})
    with start("audit", site.url(), cwd=tmp_path) as process:
        while "/slow" not in site.targets and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == ("", 130)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a URL or a folder"),
        ("dist", "dist is neither a folder nor a URL"),
        (".", "holds no HTML file"),
        ("URL --fail-on brokn", "not brokn"),
        ("URL --ignore missing.txt", "cannot read the --ignore file missing.txt"),
        ("URL --junit /dev/null/a.xml", "cannot write"),
        ("URL -a dpeth=1", "did you mean depth?"),
    ],
)
def test_bad_input_is_refused_before_any_request(serve, tmp_path, arguments, message):
    site = serve({})
    assert message in refusal("audit", *arguments.replace("URL", site.url()).split(), cwd=tmp_path)
    assert not site.hits


def test_a_family_that_was_cut_is_incomplete(serve):
    def month(hit):
        return (
            anchors(f"/calendar/{int(hit.path.rpartition('/')[2]) + 1}") if "calendar/" in hit.path else None
        )

    site = serve({"/": anchors("/calendar/1"), "*": month})
    output = jslinks("audit", site.url(), "--fail-on", "incomplete", code=1).stdout
    assert f"  {site.url('/calendar/*')}  " in output and "in families that were cut" in output


@pytest.mark.parametrize(("limit", "code"), [("held", 1), ("timeout", 0)])
def test_a_held_form_hides_no_dead_fragment_but_a_page_that_was_cut_short_has_none(tmp_path, limit, code):
    post = record("/post", anchors=["comments"], limits=[limit], complete=False)
    feed = write_feed(tmp_path / "a.json", [record("/", link("/post", fragments=["gone"])), post])
    assert ("/post#gone" in jslinks("audit", feed, code=code).stdout) == bool(code)
