"""Scrapy signals that jslinks sends."""

browser_requested = object()
"""The browser let an XHR, fetch or frame request through. Argument: `url`."""
