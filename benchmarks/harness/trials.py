"""Timed runs of several crawlers over the same URLs, interleaved and repeated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, Run, crawl
from benchmarks.harness.measure import Usage
from benchmarks.harness.truth import Truth, comparable
from benchmarks.sites import Site

# A long run averages out its own noise, so a crawler is not run again once it has used this much on a site.
REPEAT_BELOW_CPU_SECONDS = 40
TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class Work:
    name: str
    sites: Sequence[str]
    crawlers: Sequence[str]
    pages: int
    peer_pages: int = 0  # where peers would take too long over all the pages, they get a spread of this many
    latency: float = 0
    tabs: int = 4
    repeats: int = 3
    settings: Sequence[str] = ()


@dataclass(frozen=True)
class Trial:
    usage: Usage
    requests: int
    pages: int  # those of the list that have a record with status 200
    rendered: int | None
    links: frozenset[str]
    true_links: int


@dataclass
class Result:
    """One crawler's trials on one site. Each figure is their median."""

    asked: int
    trials: list[Trial] = field(default_factory=list)

    def of(self, figure: Callable[[Trial], float]) -> float:
        return median(map(figure, self.trials))

    @property
    def ok(self) -> bool:
        return all(trial.usage.status == 0 and trial.pages == self.asked for trial in self.trials)

    @property
    def cpu(self) -> float:
        return self.of(lambda trial: trial.usage.cpu)

    @property
    def wall(self) -> float:
        return self.of(lambda trial: trial.usage.wall)

    @property
    def pages_per_cpu(self) -> float:
        return self.of(lambda trial: trial.pages) / self.cpu

    @property
    def true_links_per_cpu(self) -> float:
        return self.of(lambda trial: trial.true_links) / self.cpu


def run_trials(work: Work, built: Site) -> dict[str, Result]:
    results: dict[str, Result] = {}
    with built.behind_nginx(work.latency) as (site, server):
        truth = site.truth()
        for repeat in range(work.repeats):
            # Every other round goes backwards, so that a drift in the machine's speed favours nobody.
            for crawler in work.crawlers[:: -1 if repeat % 2 else 1]:
                pages = work.pages if crawler.startswith("jslinks") else work.peer_pages or work.pages
                urls = [site.origin + path for path in site.sample(min(pages, work.pages))]
                result = results.setdefault(crawler, Result(len(urls)))
                if sum(trial.usage.cpu for trial in result.trials) > REPEAT_BELOW_CPU_SECONDS:
                    continue
                feed = cache_folder("feeds") / f"{work.name}-{site.name}-{crawler}.jsonl"
                job = Job(
                    urls,
                    feed,
                    tabs=work.tabs,
                    cookie=site.log_in(),
                    settings=work.settings,
                    timeout=TIMEOUT_SECONDS,
                )
                run = crawl(crawler, job)
                result.trials.append(_trial(run, set(urls), len(server.take_hits()), truth))
    return results


def _trial(run: Run, urls: set[str], requests: int, truth: Truth) -> Trial:
    pages = {
        record["url"]: record.get("rendered")
        for record in run.records()
        if record["url"] in urls and record.get("status") == 200
    }
    rendered = None if None in pages.values() else sum(pages.values())
    links = run.links()
    true_links = len(truth.paths) - len(truth.missed(filter(truth.is_internal, links)))
    return Trial(run.usage, requests, len(pages), rendered, frozenset(map(comparable, links)), true_links)
