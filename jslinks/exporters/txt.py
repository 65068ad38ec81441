"""The distinct URLs, one on each line."""

from pathlib import Path
from typing import IO, Any

from jslinks.exporters.base import WholeCrawlExporter, as_dict, has_links
from jslinks.exporters.outcome import AnswerKind
from jslinks.exporters.scratch import Numbering, Scratch
from jslinks.extract.headers import REDIRECTS


class TxtExporter(WholeCrawlExporter):
    """Writes URLs as they are found, for a pipe. Guesses wait until it is known which are dead."""

    has_rows = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self.written = Numbering()
        self.waiting = Scratch("CREATE TABLE url (url TEXT PRIMARY KEY) WITHOUT ROWID")

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        """Lines can follow anything."""

    def start_exporting(self) -> None:
        if self.earlier:
            with self.earlier.open(encoding="utf-8-sig", errors="replace") as lines:
                for line in lines:
                    self.written.add(line.strip())
        self.end_earlier_line()

    def export_item(self, item: Any) -> None:
        fields = as_dict(item)
        if not has_links(fields):
            self.export_other(fields)
            return
        links = fields["links"]
        # Only a redirect's link is needed again.
        self.records.add({**fields, "links": [link for link in links if "header" in link["found_by"]]})
        # A record may be that of a guess, so its own URL waits too, unless the crawl began there.
        (self._wait if fields.get("referrer") else self._write_once)(fields["url"])
        # And so does the target of a redirect that may be a guess.
        is_doubtful = fields.get("status") in REDIRECTS and fields["url"] not in self.written
        for link in links:
            (self._wait if link["guessed"] or is_doubtful else self._write_once)(link["url"])
        self.file.flush()

    def export_other(self, fields: dict[str, Any]) -> None:
        if isinstance(url := fields.get("url"), str):
            self._write_once(url)
        else:
            super().export_other(fields)

    def write(self) -> None:
        with self.written, self.waiting:
            for url in filter(self.written.__contains__, self.crawl.redirects()):
                for hop in self.crawl.hops(url):
                    self._write_once(hop)
            for (url,) in self.waiting.db.execute("SELECT url FROM url"):
                if self.crawl.follow(url)[1].answer is not AnswerKind.MISSING:
                    self._write_once(url)
        if self.crawl.stopped and self.path:  # a pipe's reader expects URLs, and its user sees the summary
            self.text.write(f"# {self.crawl.stopped}\n")

    def _wait(self, url: str) -> None:
        self.waiting.db.execute("INSERT OR IGNORE INTO url VALUES (?)", (url,))

    def _write_once(self, url: str) -> None:
        if self.written.add(url):
            self.text.write(f"{url}\n")
