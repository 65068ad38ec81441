"""Scrapy commands. Scrapy imports every module here on each run."""
