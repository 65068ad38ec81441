"""Pure rules, used by the crawl, the browser and the service alike."""
