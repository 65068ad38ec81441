"""The frontier of many workers, in Redis."""
