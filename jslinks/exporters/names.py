"""What an output's name says about its format."""

from pathlib import PurePosixPath

GZIP = ".gz"


def extension_of(name: str) -> str:
    """`csv` for `links.csv` and for `links.csv.gz`."""
    return PurePosixPath(name.removesuffix(GZIP)).suffix[1:].lower()


def format_for(name: str, given: str) -> str:
    """XML with "sitemap" in its name is a sitemap."""
    return "sitemap" if given == "xml" and "sitemap" in PurePosixPath(name).name.lower() else given
