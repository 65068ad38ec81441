"""Every use of Scrapy's and Twisted's private parts. Check these files when either changes."""
