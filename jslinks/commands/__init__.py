"""Scrapy commands. Scrapy imports every module here on each run."""

OBJECTS_BETWEEN_COLLECTIONS = 10_000
"""Python's default, 700, spends a tenth of start-up and much of a large export on looking for cycles."""
