"""Chooses the gestures that are made on a page. It knows a browser only as the `Tab` of tab.py."""
