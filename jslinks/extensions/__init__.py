"""Scrapy extensions of the `links` spider."""
