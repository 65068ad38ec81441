"""The attribute names that a page may use, so that its tree is not searched for the others."""

import re

# Matched backwards: a pattern that starts with a literal is searched for many times more quickly.
_BACKWARDS = re.compile(rb"=\s*+([\w.:@-]++)")


def attribute_names(lowered: bytes) -> set[str]:
    """Each word before an equals sign in the lower-case source: all attributes with a value, and more."""
    return {name[::-1].decode() for name in set(_BACKWARDS.findall(lowered[::-1]))}
