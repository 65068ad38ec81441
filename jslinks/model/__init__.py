"""What a crawl speaks of: records, links, sightings and URLs."""
