"""Finds the links of a site: those in its HTML, and those that only scripts and gestures reveal."""

__version__ = "0.1.0"
