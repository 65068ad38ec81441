"""Crawling behind a login: signing in, the saved session, and noticing when it ends."""
