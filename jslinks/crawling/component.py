"""The base of the middlewares, pipelines and extensions that Scrapy builds from their crawler alone."""

from abc import ABC, abstractmethod
from typing import Self

from scrapy.crawler import Crawler


class Component(ABC):
    @abstractmethod
    def __init__(self, crawler: Crawler) -> None: ...

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
