"""How much of one document is read. docs/extraction.md states these for users."""

MAX_LINKS = 200_000
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_PARSED_BYTES = 12 * 2**20
"""Of one script, once the blocks that hold nothing of interest are left out."""
MAX_MARKUP_DEPTH = 2_000
MAX_ATTRIBUTES = 5_000
MAX_REOPENED = 200_000
"""Copies of unclosed formatting elements, which a parser opens again in every later block."""
MAX_EMBEDDING = 8
"""Markup inside markup: `srcdoc`, templates and comments."""

TOO_MANY_LINKS = "link count"
TOO_LARGE = "size"
TOO_DEEP = "nesting"
TOO_COMPLEX = "script complexity"
DAMAGED = "damaged file"
