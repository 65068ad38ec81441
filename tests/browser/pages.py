"""Small pages for the browser. What they reveal lies under `/found/`, which crawls do not follow."""

from tests.support import anchors, crawl

FOUND = "/found/"

# The address is put together at run time, so that reading the source does not give it away.
_HELPERS = """<script>
const $ = (id) => document.getElementById(id);
const found = (name) => ['', 'found', name].reduce((path, part) => path + '/' + part);
const go = (name) => { location.href = found(name); };
const link = (name) => `<a href="${found(name)}">${name}</a>`;
const show = (name, box = document.body) => box.insertAdjacentHTML('beforeend', link(name));
</script>"""


def page(body="", script="", title="Page"):
    return f"<!doctype html><title>{title}</title>{_HELPERS}<body>{body}<script>{script}</script>"


def crawl_pages(site, paths, **options):
    """Crawl these paths, from a front page that has no script."""
    site.pages["/"] = anchors(*paths)
    return crawl(site.url(), deny=FOUND, **options)


def revealed(result, path=None):
    """The links under `/found/` that the browser saw, by what follows that prefix."""
    return {
        url.partition(FOUND)[2]: link
        for each in ([path] if path else result.pages)
        for url, link in result.links(each).items()
        if FOUND in url and not link["guessed"]
    }
