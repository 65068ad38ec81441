"""The render service: the crawl's downloader and browser, behind HTTP."""
