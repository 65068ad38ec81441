from jslinks.errors import InputError


class CatalogueError(InputError):
    """The catalogue cannot be used as configured; the message is one line, for the user."""
