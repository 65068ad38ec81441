"""How much of one document is read. docs/extraction.md states these for users."""

MAX_LINKS = 200_000
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_SCRIPT_BYTES = 16 * 2**20
MAX_MARKUP_DEPTH = 2_000
MAX_SCRIPT_DEPTH = 1_000
MAX_EMBEDDING = 8
"""Markup inside markup: `srcdoc`, templates and comments."""

TOO_MANY_LINKS = "link count"
TOO_LARGE = "size"
TOO_DEEP = "nesting"
TOO_COMPLEX = "script complexity"
DAMAGED = "damaged file"
