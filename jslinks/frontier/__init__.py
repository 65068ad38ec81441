"""The frontier: which URLs a crawl has seen, which are waiting, and the records of those that are done."""

from jslinks.frontier.contract import FrontierError, host_of
from jslinks.model.task import Task

__all__ = ["FrontierError", "Task", "host_of"]
