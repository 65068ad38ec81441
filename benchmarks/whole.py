"""Crawl large manuals to the end, and list the links that only stock scrapy-playwright finds."""

import argparse
import json
from dataclasses import asdict

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, Run, crawl
from benchmarks.harness.measure import Usage
from benchmarks.harness.network import isolate
from benchmarks.harness.table import print_table
from benchmarks.harness.truth import comparable
from benchmarks.sites import SCRIPTS, Site

PORT = 8000  # always free in our own network namespace, and a kept feed has it in every URL
NO_PAGE_LIMIT = 10**9
HEADER = ("Site", "Crawler", "Pages", "Links", "Hidden", "CPU s", "CPU s/page", "Wall s", "Left", "Exit 0")


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench whole", description=__doc__)
    parser.add_argument("--site", choices=SCRIPTS, nargs="+", default=["sphinx", "eigen"])
    parser.add_argument(
        "--pages", type=int, default=0, help="visit a spread of this many, and follow nothing"
    )
    parser.add_argument("--quick", dest="pages", action="store_const", const=10, help="--pages 10")
    parser.add_argument("--fresh", action="store_true", help="run the peer again, though its feed was kept")
    parser.add_argument("--peer-only", action="store_true", help="only make the peer's feed, for later runs")
    parser.add_argument("-s", dest="settings", action="append", default=[], help="NAME=VALUE, for jslinks")
    options = parser.parse_args(argv)
    sites = [Site.built(name) for name in options.site]
    isolate()
    rows, lost, ok = [], {}, True
    for built in sites:
        with built.behind_nginx(port=PORT) as (site, _):
            peer = _peer_run(_job(site, "playwright", options), options.fresh)
            rows.append([site.name, "playwright", *_figures(peer)])
            if not options.peer_only:
                ours = crawl("jslinks", _job(site, "jslinks", options))
                rows.append([site.name, "jslinks", *_figures(ours)])
                lost[site.name] = lost_links(peer, ours)
                ok &= ours.ok and not ours.usage.left and not lost[site.name]
    print_table(HEADER, rows, "Whole sites")
    for name, links in lost.items():
        print(
            f"{name}: {len(links)} links lost",
            *(f"  {url} on {page}" for url, page in links.items()),
            sep="\n",
        )
    return int(not ok)


def _job(site: Site, crawler: str, options: argparse.Namespace) -> Job:
    urls = [site.origin + path for path in site.sample(options.pages or 1)]
    feed = cache_folder("feeds") / f"whole-{site.name}-{options.pages or 'all'}-{crawler}.jsonl"
    follow = 0 if options.pages else NO_PAGE_LIMIT
    return Job(urls, feed, follow, cookie=site.log_in(), settings=options.settings)


def _peer_run(job: Job, fresh: bool) -> Run:
    kept = job.feed.with_suffix(".usage.json")
    if kept.exists() and not fresh:
        return Run(Usage(**json.loads(kept.read_text())), job.feed)
    kept.unlink(missing_ok=True)
    run = crawl("playwright", job)
    if run.ok:
        kept.write_text(json.dumps(asdict(run.usage)))
    return run


def lost_links(peer: Run, ours: Run) -> dict[str, str]:
    """Each link that only the peer has, with a page that shows it."""
    found = set(map(comparable, ours.links()))
    shown_on = {link["url"]: record["url"] for record in peer.records() for link in record["links"]}
    return {url: page for url, page in sorted(shown_on.items()) if comparable(url) not in found}


def _figures(run: Run) -> list[object]:
    pages, visible = 0, set()
    for record in run.records():
        pages += record["status"] == 200 and "html" in (record.get("content_type", "html") or "")
        visible.update(link["url"] for link in record["links"] if not link.get("hidden"))
    links = set(map(comparable, run.links()))
    hidden = len(links.difference(map(comparable, visible))) or None
    usage = run.usage
    return [pages, len(links), hidden, usage.cpu, usage.cpu / max(pages, 1), usage.wall, usage.left, run.ok]
