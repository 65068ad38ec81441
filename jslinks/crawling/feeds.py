"""Makes sure, before a crawl starts, that its results will have somewhere to go."""

import atexit
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from jslinks.errors import InputError
from jslinks.exporters.appending import check_appendable
from jslinks.exporters.encodings import checked_encoding
from jslinks.exporters.names import GZIP, extension_of, format_for


def prepare_feeds(settings: BaseSettings, default_name: str | None) -> None:
    """Check the feeds that the user named. With none, add a new JSON file named after `default_name`."""
    feeds = {str(uri): dict(options) for uri, options in settings.getdict("FEEDS").items()}
    if not feeds and not settings["FEED_URI"] and default_name:
        # A job writes its feed again on each resume, so that keeps its name.
        job = settings["JOBDIR"]
        path = Path(job, "results.json") if job else _claim_path(default_name)
        feeds[str(path).replace("%", "%%")] = {"format": "json", "mode": "overwrite"}
    for uri, options in feeds.items():
        options["format"] = format_for(uri, options.get("format") or extension_of(uri))
        if uri.endswith(GZIP):
            options.setdefault("postprocessing", ["scrapy.extensions.postprocessing.GzipPlugin"])
        encoding = checked_encoding(options.get("encoding") or settings["FEED_EXPORT_ENCODING"])
        if urlsplit(uri).scheme not in ("", "file"):
            continue
        if "mode" not in options and "overwrite" not in options:
            options["mode"] = "overwrite" if settings["FEED_MODE"] == "overwrite" else "append"
        if "%(" not in uri:
            path = Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)
            check_writable(path)
            if options.get("mode") == "append" and not settings["JOBDIR"]:
                _check_appendable(path, options["format"], encoding)
    settings.set("FEEDS", feeds, settings.getpriority("FEEDS") or 0)
    if not settings["FEED_MODE"] and all(uri.startswith("stdout:") or "mode" in feeds[uri] for uri in feeds):
        settings.set("FEED_MODE", "append", priority="addon")


def _claim_path(name: str) -> Path:
    """Scrapy opens a feed only for its first item, and another crawl may choose a name before then."""
    stem = re.sub(r"[^\w.]+", "-", name).strip("-")
    paths = (Path(f"{stem}-{number}.json" if number > 1 else f"{stem}.json") for number in count(1))
    return next(filter(_claim, paths))


def _claim(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)  # `check_writable` names any other cause
    atexit.register(_remove_if_empty, path.absolute())
    return True


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()


def check_writable(path: Path, role: str = "the feed") -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.lexists(place))
    try:
        if nearest == path:
            if not path.is_fifo():
                path.open("ab").close()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            path.unlink()
    except OSError as error:
        cause = error.strerror if nearest == path or nearest.is_dir() else f"{nearest} is not a folder"
        raise InputError(f"cannot write {role} {path}: {cause}") from None


def _check_appendable(path: Path, form: str, encoding: str) -> None:
    try:
        check_appendable(path, form, encoding)
    except FileExistsError as error:
        raise InputError(str(error)) from None
