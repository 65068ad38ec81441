"""Scrapy signals that jslinks sends."""

browser_requested = object()
"""The browser let an XHR, fetch or frame request through. Argument: `url`."""
browser_rate_limited = object()
"""One of a page's own requests was answered 429. Argument: `url`."""
gate_passed = object()
"""Pages that were fetched before may now show something else."""
page_previewed = object()
"""A start page is still being explored. Argument: `response`, whose rendering has the links so far."""
