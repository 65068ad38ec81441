"""The process that `CrawlProcess` starts: it reads an order, and writes records to standard output."""

import json
import os
import signal
import sys
import threading

from scrapy.cmdline import execute
from scrapy.settings import Settings


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_caller, daemon=True).start()
    records = os.dup(1)
    os.dup2(2, 1)  # what a user's component prints is no record

    os.environ["SCRAPY_SETTINGS_MODULE"] = "jslinks.settings"
    settings = Settings()
    settings.setmodule("jslinks.settings", priority="project")
    # The caller learns the cause of a failure from the log, and decides whether to show the rest.
    settings.setdict(order["settings"] | {"LOG_ENABLED": True}, priority="cmdline")
    ours = {"format": "jsonlines", "descriptor": records, "encoding": "utf-8", "batch_item_count": 0}
    settings.set("FEEDS", {**settings.getdict("FEEDS"), "stdout:records": ours}, priority="cmdline")
    arguments = [
        f"-a{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in order["arguments"].items()
    ]
    execute(["jslinks", "crawl", "links", *arguments], settings)


def _end_with_caller() -> None:
    """The caller holds standard input open for as long as it lives."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
