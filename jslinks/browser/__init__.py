"""Renders a fetched document in a warm Chromium tab, explores it, and guards the site meanwhile."""
