"""Families of pages: which links are only more of the same, and how many of those a crawl follows."""
