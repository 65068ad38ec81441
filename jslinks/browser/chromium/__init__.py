"""The tuned back end: Chromium through its own protocol, with only the events that are needed."""
