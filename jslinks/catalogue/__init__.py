"""A catalogue of web services: finds their descriptions, reads, stores and shows them."""
