"""Decides what is broken. The summary, every feed, `audit` and `diff` all ask here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from jslinks.crawling.refusals import LAST_HTTP_STATUS
from jslinks.errors import nearest
from jslinks.exporters.outcome import UNCHECKED, AnswerKind, UrlOutcome, is_start, outcome_of
from jslinks.exporters.scratch import CACHED_URLS, Scratch
from jslinks.extract.headers import REDIRECTS
from jslinks.model.record import Link, Record
from jslinks.model.urls import extension

MOST_REDIRECTS = 20
MALFORMED = "malformed"
"""The `skipped` of the link that the outputs make for an `href` that is no URL."""

_EMBEDDING_ELEMENTS = frozenset({"img", "image", "source", "video", "audio", "track", "script", "style"})
_EMBEDDING_RELS = frozenset({"stylesheet", "icon", "apple-touch-icon", "manifest", "modulepreload"})
# Style sheets name these for browsers that are gone.
_UNUSED_FORMATS = frozenset({"eot", "htc"})
_FONT_FORMATS = ("woff2", "woff", "ttf", "otf")
_COMMON_SCHEMES = ("http", "https", "mailto")
# A page asks whether its visitor is signed in, or is told to slow down. Neither is a fault.
_EXPECTED_REFUSALS = frozenset({401, 403, 407, 429})


class Result(StrEnum):
    OK = "ok"
    REDIRECT = "redirect"
    BROKEN = "broken"
    DEAD_GUESS = "dead guess"
    UNCHECKED = "unchecked"


class Ruling(NamedTuple):
    result: Result
    status: int | None = None
    """Of the URL itself, before any redirect."""
    problem: str = ""
    final_url: str = ""
    """Where its redirects end, if it has any."""


_NOT_CHECKED = Ruling(Result.UNCHECKED)


class Use(StrEnum):
    """What a visitor's browser does with a URL."""

    OPENS = "opens"
    EMBEDS = "embeds"
    """It loads it as a picture, a script or the like, so a page will not do."""
    STYLES = "styles"
    """It loads it for a style sheet, unless it has the same file in a better format."""
    STARTS = "starts"
    REJECTS = "rejects"
    """It is no URL."""
    NONE = "none"
    """A guess, a redirect's target or an error page's link: it matters only if a visitor is sent there."""


class Mention(NamedTuple):
    """All of a link that bears on its result."""

    url: str
    method: str = "GET"
    use: Use = Use.OPENS
    status: int | None = None


class Judgement(Scratch, ABC):
    """Keeps what each URL answered. Its rulings are cached, so ask only once every record has been added."""

    def __init__(self, schema: str) -> None:
        super().__init__(f"""
            CREATE TABLE outcome (
                url TEXT PRIMARY KEY, answer TEXT, status INT, problem TEXT, location TEXT, is_page INT
            ) WITHOUT ROWID;
            CREATE TABLE broken (url TEXT PRIMARY KEY) WITHOUT ROWID;
            {schema}
        """)
        self.outcome = lru_cache(CACHED_URLS)(self._outcome)
        self.rule = lru_cache(CACHED_URLS)(self._rule)

    def note(self, record: Record) -> UrlOutcome:
        outcome = outcome_of(record)
        # An error may quote a page, half a surrogate pair and all.
        row = outcome._replace(problem=_storable(outcome.problem))
        self.db.execute("INSERT OR REPLACE INTO outcome VALUES (?, ?, ?, ?, ?, ?)", (record["url"], *row))
        return outcome

    @abstractmethod
    def mentions(self) -> Iterable[Mention]:
        """At least those that may be broken, in any order, with or without repeats."""

    def __contains__(self, url: str) -> bool:
        return self.outcome(url) is not UNCHECKED

    def ruling(self, link: Link, source: str) -> Ruling:
        """The result of a link in the record of the URL `source`."""
        return self.rule(mention_of(link, self.outcome(source)))

    def ruling_on(self, url: str) -> Ruling:
        """The result of a URL, whatever links to it."""
        return self.rule(Mention(url, use=Use.NONE))

    @cached_property
    def broken_count(self) -> int:
        """How many distinct URLs are broken: those that visitors are sent to, by a link or a redirect."""
        for mention in self.mentions():
            if mention.use is not Use.NONE and self.rule(mention).result is Result.BROKEN:
                ends_badly = mention.status is None and self.follow(mention.url)[1].broken
                urls = self.hops(mention.url) if ends_badly else [mention.url]
                self.db.executemany("INSERT OR IGNORE INTO broken VALUES (?)", zip(urls))
        return int(self.db.execute("SELECT count(*) FROM broken").fetchone()[0])

    def is_broken(self, url: str) -> bool:
        query = "SELECT 1 FROM broken WHERE url = ?"
        return self.broken_count > 0 and self.db.execute(query, (url,)).fetchone() is not None

    def redirects(self) -> Iterator[str]:
        return (url for (url,) in self.db.execute("SELECT url FROM outcome WHERE location IS NOT NULL"))

    def hops(self, url: str) -> list[str]:
        """A URL, and each one that its redirects lead to, until they end or come round."""
        chain = [url]
        while len(chain) <= MOST_REDIRECTS and (location := self.outcome(chain[-1]).location):
            if location in chain:
                break
            chain.append(location)
        return chain

    def follow(self, url: str) -> tuple[str, UrlOutcome]:
        """Where a URL's redirects end, and the answer there."""
        if not (outcome := self.outcome(url)).location:
            return url, outcome
        chain = self.hops(url)
        end = self.outcome(chain[-1])
        if not end.location:
            return chain[-1], end
        circle = chain[chain.index(end.location) :] if end.location in chain else chain
        # A loop through a page that was shown, such as a cookie test or a slide show, is not broken.
        for hop in circle:
            if (shown := self.outcome(hop)).status not in REDIRECTS:
                return hop, UrlOutcome(AnswerKind.OK, shown.status)
        return "", UrlOutcome(AnswerKind.FAILED, problem="endless redirects")

    def _outcome(self, url: str) -> UrlOutcome:
        query = "SELECT answer, status, problem, location, is_page FROM outcome WHERE url = ?"
        row = self.db.execute(query, (url,)).fetchone()
        return UrlOutcome(AnswerKind(row[0]), *row[1:]) if row else UNCHECKED

    def _rule(self, mention: Mention) -> Ruling:
        url, method, use, status = mention
        if use is Use.REJECTS:
            return Ruling(Result.BROKEN, problem="not a valid URL")
        if status is not None:
            return _rule_on_request(status)
        if use is not Use.NONE and not url.startswith(("http:", "https:")):
            return _rule_on_scheme(url.partition(":")[0])
        if method != "GET":  # the answer to a GET says nothing about a POST to the same URL
            return _NOT_CHECKED
        if (first := self.outcome(url)) is UNCHECKED:
            return _NOT_CHECKED
        final_url, end = self.follow(url)
        result, problem = Result.BROKEN, end.problem
        if not end.broken:
            if end.is_page and use in (Use.EMBEDS, Use.STYLES):
                problem = "a page in place of the file"
            else:
                result = Result(first.answer)
        if result is Result.BROKEN and self._is_never_met(mention):
            result = Result.UNCHECKED if end.answer is AnswerKind.FAILED else Result.DEAD_GUESS
        return Ruling(result, first.status, problem, final_url if first.location else "")

    def _is_never_met(self, mention: Mention) -> bool:
        """Whether no visitor comes upon this URL's failure."""
        url = mention.url
        match mention.use:
            case Use.NONE:
                return not self.is_broken(url)
            case Use.STARTS:  # a bare host name is tried under https, and then under http
                return self.outcome(url).status is None and url != (twin := _under_http(url)) and twin in self
            case Use.STYLES:
                return extension(url) in _UNUSED_FORMATS or any(map(self._is_file, _better_fonts(url)))
        return False

    def _is_file(self, url: str) -> bool:
        end = self.follow(url)[1]
        return end.answer is AnswerKind.OK and not end.is_page


class BrokenCounter(Judgement):
    """Judges a crawl as it passes, and keeps no record."""

    def __init__(self) -> None:
        super().__init__("""
            CREATE TABLE mention (
                url TEXT, method TEXT, use TEXT, status INT, PRIMARY KEY (url, method, use, status)
            ) WITHOUT ROWID
        """)
        self._keep = lru_cache(CACHED_URLS)(self._insert)

    def add(self, record: Record) -> UrlOutcome:
        outcome = self.note(record)
        for mention in mentions_of(record, outcome):
            if mention.use is not Use.NONE:
                self._keep(mention)
        return outcome

    def mentions(self) -> Iterator[Mention]:
        # Most are plain links to a URL that answered well or was not asked, and those cannot be broken.
        query = """
            SELECT url, method, use, mention.status FROM mention LEFT JOIN outcome USING (url)
            WHERE use NOT IN (?, ?) OR mention.status OR answer != ? OR location IS NOT NULL
                OR NOT (url GLOB 'http:*' OR url GLOB 'https:*')
        """
        for url, method, use, status in self.db.execute(query, (Use.OPENS, Use.STARTS, AnswerKind.OK)):
            yield Mention(url, method, Use(use), status or None)

    def _insert(self, mention: Mention) -> None:
        row = (*mention[:3], mention.status or 0)
        self.db.execute("INSERT OR IGNORE INTO mention VALUES (?, ?, ?, ?)", row)


def mentions_of(record: Record, outcome: UrlOutcome) -> Iterator[Mention]:
    if is_start(record):
        yield Mention(record["url"], use=Use.STARTS)
    for link in record["links"]:
        yield mention_of(link, outcome)
    for href in () if outcome.broken else record["malformed"]:
        yield Mention(_storable(href), use=Use.REJECTS)


def mention_of(link: Link, source: UrlOutcome) -> Mention:
    """`source` is the outcome of the record that has the link."""
    url, element, status = link["url"], link["element"], link["status"]
    # An error page stands at an address that does not exist, so its relative links lead nowhere either.
    if source.broken:
        return Mention(url, link["method"], Use.NONE)
    if link["guessed"]:
        use = Use.STYLES if element == "style" else Use.NONE
    elif url == source.location:
        use = Use.NONE
    elif link["kind"] == "page":
        use = Use.OPENS
    elif link["skipped"] == MALFORMED:
        use = Use.REJECTS
    else:
        use = Use.EMBEDS if is_embedded(link) else Use.OPENS
    # A site may well reject, or find nothing for, a value that the crawler made up.
    if status is not None and 400 <= status < 500 and any("value" in step for step in link["steps"]):
        status = None
    return Mention(url, link["method"], use, status)


def is_embedded(link: Link) -> bool:
    """Whether the browser loads it as a part of the page."""
    return link["kind"] == "asset" and (
        link["element"] in _EMBEDDING_ELEMENTS or not _EMBEDDING_RELS.isdisjoint(link["rel"])
    )


def _rule_on_request(status: int) -> Ruling:
    """A request that the page itself made, and whose answer the browser saw."""
    if status < 400:
        return Ruling(Result.OK, status)
    is_fault = status <= LAST_HTTP_STATUS and status not in _EXPECTED_REFUSALS
    return Ruling(Result.BROKEN if is_fault else Result.UNCHECKED, status, f"HTTP {status}")


def _rule_on_scheme(scheme: str) -> Ruling:
    if scheme not in _COMMON_SCHEMES and (meant := nearest(scheme, _COMMON_SCHEMES)):
        return Ruling(Result.BROKEN, problem=f"{scheme}: is a misspelling of {meant}:")
    return _NOT_CHECKED


def _better_fonts(url: str) -> Iterator[str]:
    """The same font in the formats that a browser takes first."""
    own = extension(url)
    if own in (*_FONT_FORMATS, "svg"):
        for other in _FONT_FORMATS[: _FONT_FORMATS.index(own) if own != "svg" else None]:
            yield url.replace(f".{own}", f".{other}")


def _under_http(url: str) -> str:
    return url.replace("https:", "http:", 1) if url.startswith("https:") else url


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
