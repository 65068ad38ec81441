"""The portable back end: scrapy-playwright's contexts and Playwright's public API, for any browser."""
