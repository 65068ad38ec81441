"""Refuses any reactor but Scrapy's default: downloads need Twisted, and Playwright needs asyncio."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, UsageError
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.reactor import is_reactor_installed

from jslinks.crawling.component import Component
from jslinks.errors import InputError


class ReactorError(InputError, UsageError):
    """Scrapy's own commands show a UsageError without a traceback."""

    def __init__(self, setting: str) -> None:
        message = f"jslinks needs Scrapy's default reactor, the asyncio one: remove {setting}"
        UsageError.__init__(self, message, print_help=False)


def require_asyncio_reactor(settings: BaseSettings) -> None:
    if not settings.getbool("TWISTED_REACTOR_ENABLED"):
        raise ReactorError("TWISTED_REACTOR_ENABLED")
    is_chosen = settings["TWISTED_REACTOR"] == default_settings.TWISTED_REACTOR
    if not (is_asyncio_available() if is_reactor_installed() else is_chosen):
        raise ReactorError("TWISTED_REACTOR")


class ReactorCheck(Component):
    """Refuses another reactor when the spider opens. Raised by the add-on, it would print a traceback."""

    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        crawler.signals.connect(self._check, signals.spider_opened)

    def _check(self) -> None:
        try:
            require_asyncio_reactor(self._settings)
        except ReactorError as error:
            raise CloseSpider(str(error), error=True) from None
