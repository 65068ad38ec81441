"""Project settings. Those of a crawl are in crawling/wiring.py, so that they hold in other projects too."""

from jslinks.exporters import FEED_EXPORTERS

BOT_NAME = "jslinks"
SPIDER_MODULES = ["jslinks.spiders"]
COMMANDS_MODULE = "jslinks.commands"
LOG_LEVEL = "WARNING"

__all__ = ["BOT_NAME", "COMMANDS_MODULE", "FEED_EXPORTERS", "LOG_LEVEL", "SPIDER_MODULES"]
