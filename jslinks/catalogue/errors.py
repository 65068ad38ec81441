class CatalogueError(Exception):
    """The catalogue cannot be used as configured; the message is one line, for the user."""
