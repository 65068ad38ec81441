"""The Scrapy settings of a crawl."""

from collections.abc import Mapping
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from jslinks import __version__
from jslinks.config import Config
from jslinks.crawling.reactor import require_asyncio_reactor
from jslinks.errors import InputError
from jslinks.exporters import FEED_EXPORTERS
from jslinks.extract.limits import MAX_DOCUMENT_BYTES

# A project's settings, a subclass's and the command line all override these.
_DEFAULTS = {
    "USER_AGENT": f"Mozilla/5.0 (compatible; jslinks/{__version__})",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": MAX_DOCUMENT_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "COMPRESSION_MAX_ENCODINGS": 4,
    # Scrapy stops downloading while the responses in hand pass this size. Its default is too low for pages
    # that wait for a tab.
    "RESPONSE_MAX_ACTIVE_SIZE": MAX_DOCUMENT_BYTES,
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "TWISTED_DNS_RESOLVER": "scrapy.resolver.CachingHostnameResolver",  # the default knows no IPv6
    "METAREFRESH_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_DELAY_JITTER": 0,
    "CONCURRENT_ITEMS": 1,
    "FEED_EXPORT_ENCODING": "utf-8",
}
_COMPONENTS: dict[str, dict[str, int | None]] = {
    "ADDONS": {"jslinks.addon.Addon": 500},
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "jslinks.middlewares.outage.KnownPagesMiddleware": 90,
        "jslinks.middlewares.robots.RobotsMiddleware": 100,
        "jslinks.middlewares.outage.OutageMiddleware": 555,
        "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
        "jslinks.middlewares.cache.CacheMiddleware": 900,
        "jslinks.middlewares.strikes.StrikeMiddleware": 525,
        "jslinks.middlewares.reading.ReadingMiddleware": 530,
        "jslinks.middlewares.session_watch.SessionWatchMiddleware": 510,
        "jslinks.middlewares.gate.GateMiddleware": 515,
        "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": None,
        "jslinks.middlewares.reuse.ReuseMiddleware": 890,
        "jslinks.middlewares.bodies.BodyMiddleware": 595,
        "jslinks.middlewares.cookies.SessionCookiesMiddleware": 700,
        "jslinks.middlewares.private.PrivateAddressMiddleware": 920,
        "jslinks.middlewares.credentials.HeadersMiddleware": 950,
    },
    # These handle the requests that a spider yields. This spider yields only records.
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
    "ITEM_PIPELINES": {
        "jslinks.pipelines.merge.MergePipeline": 10,
        "jslinks.pipelines.guard.GuardPipeline": 15,
        "jslinks.pipelines.follow.FollowPipeline": 20,
        "jslinks.pipelines.redaction.RedactionPipeline": 25,
        "jslinks.pipelines.frontier.FrontierPipeline": 10_000,
    },
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "scrapy.extensions.spiderstate.SpiderState": None,
        "jslinks.extensions.job_feeds.JobFeedExporter": 0,
        "jslinks.extensions.pace.Pace": 0,
        "jslinks.extensions.progress.Progress": 100,
        "jslinks.extensions.stop.PromptStop": 100,
    },
}
_HANDLERS = {
    **dict.fromkeys(("http", "https"), "jslinks.internals.http.HttpHandler"),
    **dict.fromkeys(("file", "ftp", "s3", "data")),
}
_COOKIES = "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"
# Extensions that open a port, each with the setting that turns it on.
_CONSOLES = {
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
}
# These log failures that the records already report.
_NOISY_LOGGERS = (
    "scrapy.downloadermiddlewares.robotstxt",
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader.handlers.http11",
    "scrapy.extensions.event_loop_lag",
)
# These build a debug record for each page, though no handler wants it.
_BUSY_LOGGERS = ("scrapy.core.engine", "scrapy.core.scraper")


def wire(settings: BaseSettings) -> None:
    require_asyncio_reactor(settings)
    settings.setdict(_DEFAULTS, priority="addon")
    settings.set("SCHEDULER", "jslinks.frontier.scheduler.LeasingScheduler", priority="spider")
    for name, components in _COMPONENTS.items():
        add_components(settings, name, components)
    _leave_out(
        settings, "EXTENSIONS_BASE", [path for path, on in _CONSOLES.items() if not settings.getbool(on)]
    )
    _leave_out(settings, "DOWNLOADER_MIDDLEWARES_BASE", [_COOKIES])
    add_components(settings, "FEED_EXPORTERS", FEED_EXPORTERS)
    add_components(settings, "FEED_STORAGES", {"stdout": "jslinks.extensions.pipe.PipeStorage"})
    add_components(settings, "DOWNLOAD_HANDLERS", _HANDLERS)
    priority = settings.getpriority("LOG_LEVEL") or 0
    if not priority or (settings["LOG_LEVEL"] == "WARNING" and priority == SETTINGS_PRIORITIES["project"]):
        settings.set("LOG_LEVEL", "INFO" if settings["LOG_FILE"] else "WARNING", priority + 1)
        add_components(settings, "LOG_LEVELS", dict.fromkeys(_NOISY_LOGGERS, "CRITICAL"))
        add_components(settings, "LOG_LEVELS", dict.fromkeys(_BUSY_LOGGERS, "INFO"))


def _leave_out(settings: BaseSettings, name: str, paths: list[str]) -> None:
    """Scrapy imports even a component that is set to None, and these would take a quarter of start-up."""
    kept = {path: order for path, order in settings[name].items() if path not in paths}
    settings.set(name, kept, priority="addon")


def check_types(settings: BaseSettings) -> None:
    """Scrapy reads a setting when it first needs it, and answers a typing slip with a traceback."""
    for name in map(str, settings):
        default = getattr(default_settings, name, None) if isinstance(settings[name], str) else None
        try:
            if isinstance(default, bool):
                settings.getbool(name)
            elif isinstance(default, int | float):
                settings.getfloat(name)
        except ValueError:
            wanted = "true or false" if isinstance(default, bool) else "a number"
            raise InputError(f"{name} must be {wanted}, not {settings[name]!r}") from None


def fit(settings: BaseSettings, config: Config) -> None:
    """The defaults that depend on JSLINKS_* settings."""
    settings.set("DOWNLOAD_TIMEOUT", max(config.page_timeout, 10), priority="addon")
    settings.set("CONCURRENT_REQUESTS", max(32, 4 * config.tabs), priority="addon")


def add_components(settings: BaseSettings, name: str, entries: Mapping[str, Any]) -> None:
    """Add to a dictionary setting, under the user's own entries."""
    # Scrapy copies the process's settings over the crawler's once more, and they win at an equal priority.
    settings.set(name, {**entries, **settings.getdict(name)}, (settings.getpriority(name) or 0) + 1)
