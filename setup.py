"""scrapyd-deploy builds its egg by running this file. The package is described in pyproject.toml."""

from setuptools import setup

setup()
