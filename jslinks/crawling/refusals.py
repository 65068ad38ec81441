"""Tells an answer that turns robots away, and so says nothing about the page behind it."""

import re

from scrapy.http import Response

CHALLENGE = "challenge"
"""The limit of such a record."""

# Firewalls mark these answers, so that a site's own scripts can tell them from its errors.
_MARK = re.compile(
    rb"^(?:[\w-]*(?:challenge|captcha|datadome|kpsdk|sucuri-block)[\w-]*: "
    rb"|(?!content-|location|link|set-cookie)[\w-]+: *(?:\w+[_-])?(?:challenge|captcha)\s*$)",
    re.IGNORECASE | re.MULTILINE,
)
_STATUSES = frozenset({202, 401, 403, 405, 406, 429, 503})
LAST_HTTP_STATUS = 599


def turns_robots_away(response: Response) -> bool:
    if response.status > LAST_HTTP_STATUS:
        return True
    return response.status in _STATUSES and _MARK.search(response.headers.to_string()) is not None
