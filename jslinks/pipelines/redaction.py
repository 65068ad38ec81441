"""Hides the session's secrets in items, before a user's pipeline or a feed gets them, and in the log."""

import logging
from typing import Any

from cachetools import LRUCache
from scrapy.crawler import Crawler

from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.crawling.session.redaction import SecretsFilter, hide_in_item, tokens_in_links
from jslinks.crawling.visit import PAGE_TOKENS

_MOST_TOKENS = 1024


class RedactionPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._secrets = context_of(crawler).session.secrets
        self._has_login = context_of(crawler).session.login is not None
        self._filter = SecretsFilter(self._secrets)
        self._form_tokens: LRUCache[str, None] = LRUCache(_MOST_TOKENS)

    def open_spider(self) -> None:
        for handler in logging.root.handlers:
            handler.addFilter(self._filter)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, dict):
            tokens = set(item.pop(PAGE_TOKENS, ()))
            self._form_tokens.update(dict.fromkeys(tokens))
            if (self._has_login or self._form_tokens) and {"links", "tasks"} <= item.keys():
                # A page with no form may have a link with the token of an earlier page's forms.
                linked = tokens_in_links(item)
                tokens |= {token for token in linked if self._has_login or token in self._form_tokens}
            hide_in_item(item, self._secrets, tokens)
        return item
