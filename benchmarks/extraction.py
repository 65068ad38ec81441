"""The extractors alone: how their cost grows with the input, and how many of their guesses are real."""

import argparse
import sys
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from benchmarks.harness.cache import build_once, cache_folder
from benchmarks.harness.table import print_table
from jslinks.extract import extract
from jslinks.model.sighting import Sighting

HOME = "http://site.test"


def _page(count: int) -> str:
    return "".join(f'<li><a href="/item/{count}/{n}">Item {n}</a>' for n in range(count))


def _bundle(count: int) -> str:
    """Modules of a kilobyte, each with one link that has to be folded."""
    filler = "".join(f'e.f{n}=function(a,b){{return a?t({n})[b]:{{k:"v{n}",n:[b,1]}}}};' for n in range(16))
    return "".join(
        f'm[{n}]=function(e,t){{var r="/item/";e.go=function(){{location.href=r+"{n}"}};{filler}}};'
        for n in range(count)
    )


def _sitemap(count: int) -> str:
    urls = (f"<url><loc>{HOME}/{count}/{n}</loc><priority>1</priority></url>" for n in range(count))
    return f"<urlset>{''.join(urls)}</urlset>"


INPUTS: list[tuple[str, str, Callable[[int], str], int]] = [
    ("page", "text/html", _page, 50_000),
    ("bundle", "text/javascript", _bundle, 10_000),
    ("sitemap", "application/xml", _sitemap, 50_000),
]


@dataclass(frozen=True)
class Application:
    """An entry of sites/bundles.toml, which explains the fields."""

    package: str
    framework: str
    folder: str
    mount: str = "/"
    addresses: str = ""
    others: str = ""


_BUNDLES = tomllib.loads((Path(__file__).parent / "sites" / "bundles.toml").read_text())
APPLICATIONS = [Application(package, **facts) for package, facts in _BUNDLES.items()]
_FROM_NPM = 'cd "$0" && tar xzf "$(npm pack --silent "$1")"'
_FROM_PYPI = (
    'cd "$0" && "$2" -m pip download --no-deps --only-binary :all: "$1" && "$2" -m zipfile -e *.whl package'
)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run bench extraction", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of each size, and no applications")
    parser.add_argument("--wrong", action="store_true", help="list the guesses that are not known to be real")
    options = parser.parse_args(argv)
    _print_sizes(scale=10 if options.quick else 1)
    if not options.quick:
        _print_precision(options.wrong)
    return 0


def _timed(url: str, body: bytes, content_type: str) -> tuple[list[Sighting], float]:
    start = time.process_time()
    sightings = extract(url, body, {"content-type": [content_type]}, page_url=f"{HOME}/").sightings
    return sightings, time.process_time() - start


def _print_sizes(scale: int) -> None:
    rows = []
    for name, content_type, make, count in INPUTS:
        _timed(f"{HOME}/", make(1).encode(), content_type)  # loads the parser
        _, tenth = _timed(f"{HOME}/", make(count // scale // 10).encode(), content_type)
        body = make(count // scale).encode()
        sightings, whole = _timed(f"{HOME}/", body, content_type)
        rows.append((name, len(body) / 1e6, len(sightings), tenth, whole, whole / tenth))
    print_table(("Input", "MB", "Links", "CPU s at a tenth", "CPU s", "Growth"), rows, "Sizes")


def _print_precision(list_wrong: bool) -> None:
    rows = []
    for application in APPLICATIONS:
        root, mount = _unpacked(application), application.mount
        scripts = sorted(path for path in root.rglob("*.js") if path.is_file())
        results = [
            _timed(f"{HOME}{mount}{path.relative_to(root)}", path.read_bytes(), "text/javascript")
            for path in scripts
        ]
        guesses = {
            s.url.removeprefix(HOME): s.kind for found, _ in results for s in found if s.url.startswith(HOME)
        }
        routes = set(application.addresses.split())
        files = {
            url
            for url in guesses
            if (root / unquote(urlsplit(url).path).removeprefix(mount).lstrip("/")).is_file()
        }
        real = files | routes | set(application.others.split())
        by_kind = ([url for url in guesses if guesses[url] == kind] for kind in ("page", "asset", "api"))
        megabytes = sum(path.stat().st_size for path in scripts) / 1e6
        rows.append(
            (
                application.package,
                application.framework,
                *(f"{len(real.intersection(urls))} of {len(urls)}" for urls in by_kind),
                f"{len(routes.intersection(guesses))} of {len(routes)}" if routes else "",
                sum(seconds for _, seconds in results) / megabytes,
            )
        )
        if list_wrong:
            print(application.package, *sorted(guesses.keys() - real))
    header = (
        "Application",
        "Built with",
        "Pages real",
        "Files real",
        "APIs real",
        "Routes found",
        "CPU s/MB",
    )
    print_table(header, rows, "Guesses in production bundles")


def _unpacked(application: Application) -> Path:
    folder = cache_folder("bundles", application.package.replace("/", "-"))
    fetch = _FROM_PYPI if "==" in application.package else _FROM_NPM
    build_once(folder, ["sh", "-c", fetch, folder, application.package, sys.executable])
    return folder / "package" / application.folder
