"""The catalogue as a web site and a JSON API."""
