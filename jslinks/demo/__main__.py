"""`python -m jslinks.demo [options]` serves the shop on loopback and crawls it."""

import os
import sys

from jslinks import cli
from jslinks.demo.server import demo_site


def main() -> None:
    with demo_site() as url:
        print(f"Crawling the demo shop at {url}. Its HTML links to one page, /about.html.", file=sys.stderr)
        os.environ["no_proxy"] = "127.0.0.1"
        cli.main([url, *sys.argv[1:]])


if __name__ == "__main__":
    main()
