"""Spiders. Scrapy imports every module here on each run."""
