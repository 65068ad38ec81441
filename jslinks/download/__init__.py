"""How bytes are fetched: Scrapy's HTTP client made to accept what Chromium accepts, and the ways out."""
