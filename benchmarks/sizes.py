"""Awkward inputs through a whole crawl, each at its full size and at a tenth, to show how cost grows."""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, Run, crawl
from benchmarks.harness.network import isolate
from benchmarks.harness.nginx import nginx
from benchmarks.harness.table import print_table

SCRIPTED = "<!doctype html><title>Sizes</title><body><script>document.title += '!'</script>"
MODULE_BYTES = 1000
LINEAR_GROWTH = 12  # ten times the input, and some noise

Files = dict[str, str]


def _links(count: int, origin: str) -> Files:
    return {"index.html": SCRIPTED + "".join(f'<p><a href="/item/{n}">Item {n}</a>' for n in range(count))}


def _controls(count: int, origin: str) -> Files:
    # The address is computed, so only a press can find it.
    script = """document.querySelectorAll("button").forEach((button, n) =>
        button.addEventListener("click", () => location.assign(["", "item", n].join("/"))))"""
    buttons = "".join(f"<button>Item {n}</button>" for n in range(count))
    return {"index.html": f"{SCRIPTED}{buttons}<script>{script}</script>"}


def _bundle(count: int, origin: str) -> Files:
    def module(n: int) -> str:
        code = f'm[{n}]=function(e,t){{var r="/item/";e.open=function(){{location.href=r+"{n}"}};'
        while len(code) < MODULE_BYTES - 50:
            code += f'e.f{len(code)}=function(a,b){{return a?t({n})[b]:{{k:"v{len(code)}",n:[b,1]}}}};'
        return f"{code}}};\n"

    bundle = "var m={};" + "".join(map(module, range(count)))
    return {"index.html": f'{SCRIPTED}<script src="/bundle.js"></script>', "bundle.js": bundle}


def _sitemap(count: int, origin: str) -> Files:
    urls = "".join(f"<url><loc>{origin}/item/{n}</loc></url>" for n in range(count))
    return {
        "index.html": "<!doctype html><title>Sizes</title>",
        "robots.txt": f"Sitemap: {origin}/sitemap.xml\n",
        "sitemap.xml": f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>',
    }


@dataclass(frozen=True)
class Input:
    label: str
    links: int
    files: Callable[[int, str], Files]


INPUTS = {
    "links": Input("page of links", 50_000, _links),
    "controls": Input("page of controls", 5_000, _controls),
    "bundle": Input("bundle, a link in each kB", 10_000, _bundle),
    "sitemap": Input("sitemap", 50_000, _sitemap),
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench sizes", description=__doc__)
    parser.add_argument("--input", choices=INPUTS, nargs="+", default=list(INPUTS))
    parser.add_argument("--quick", action="store_true", help="a tenth and a hundredth")
    options = parser.parse_args(argv)
    isolate()
    rows, ok = [], True
    for name in options.input:
        full = INPUTS[name].links // (10 if options.quick else 1)
        least, tenth, whole = (_crawl(name, count) for count in (1, full // 10, full))
        # Start-up would hide the growth, so it is taken off; under a quarter of a second is noise.
        growth = (whole.usage.cpu - least.usage.cpu) / max(tenth.usage.cpu - least.usage.cpu, 0.25)
        for count, run in ((1, least), (full // 10, tenth), (full, whole)):
            found = sum("/item/" in url.removesuffix("/item/") for url in run.links())
            limits = sorted({limit for record in run.records() for limit in record["limits"]})
            cost = [run.usage.cpu, run.usage.wall, round(run.usage.peak_mb)]
            grew = f"{growth:.1f}x" if run is whole else None
            rows.append([INPUTS[name].label, count, found, ", ".join(limits), *cost, grew])
            ok &= run.ok and found == count
        ok &= growth <= LINEAR_GROWTH
    header = ("Input", "Links in it", "Found", "Limits", "CPU s", "Wall s", "Peak MB", "Growth for 10x")
    print_table(header, rows, "Awkward sizes")
    return int(not ok)


def _crawl(name: str, count: int) -> Run:
    with tempfile.TemporaryDirectory() as scratch, nginx(Path(scratch)) as server:
        for path, content in INPUTS[name].files(count, server.origin).items():
            Path(scratch, path).write_text(content)
        feed = cache_folder("feeds") / f"sizes-{name}-{count}.jsonl"
        job = Job([f"{server.origin}/"], feed, follow=1, arguments=["deny=/item/"], timeout=600)
        return crawl("jslinks", job)
