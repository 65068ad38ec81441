"""The frontier: which URLs a crawl has seen, which are waiting, and the records of those that are done."""

from jslinks.frontier.contract import FrontierError, Task, host_of

__all__ = ["FrontierError", "Task", "host_of"]
