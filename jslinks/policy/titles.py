"""Tells a title that starts with an everyday verb (/remove-background) from a command (/remove-avatar)."""

import re
from collections.abc import Sequence

STORED = (
    r"(?:account|profile|user|member|admin|friend|contact|customer|team|group|role|permission|access|invite"
    r"|item|product|post|article|comment|review|reply|message|mail|email|notification|alert|note|draft|entry"
    r"|entries|record|row|list|tag|category|project|site|domain|app|plugin|file|folder|document|attachment"
    r"|upload|photo|image|img|picture|avatar|logo|video|address|phone|card|payment|cart|basket|bag|coupon"
    r"|discount|voucher|order|booking|reservation|appointment|subscription|membership|plan|favou?rite"
    r"|bookmark|wishlist|like|vote|rating|stock|session|cookie|token|key|password|2fa|mfa|device|cache|data"
    r"|database|db|table|index|backup|log|history|queue|job|task|process|trash|spam|setting)(?:e?s)?"
    r"|all|everything|me|mine|this|selected|completed|done|expired|old|last|now|confirm(?:ed)?"
)
"""What sites keep, and the words that stand for it."""

# Shops and articles use these in names: drop earrings, clear case, Kill Bill, smoking ban.
_IN_NAMES = frozenset({"del", "trash", "wipe", "drop", "kill", "clear", "flush", "empty", "ban"})
# And tools and advice use these, but after an identifier they are a command.
_IN_ADVICE = frozenset({"remove", "erase"})

_stored = re.compile(STORED)
_slug = re.compile(r"[A-Za-z][a-z\d]*(?:-[A-Za-z\d][a-z\d]*)+")
_showcase = re.compile(
    r"p|products?|items?|listings?|shop|store|catalog(?:ue)?|collections?|categor(?:y|ies)|brands?|films?"
    r"|movies?|books?|games?|recipes?|news|blog|posts?|articles?|stor(?:y|ies)|questions?|topics?|threads?"
)
_back_office = re.compile(
    r"(?:wp-)?admin\w*|api|ajax|actions?|manage\w*|dashboard|console|panel|staff|my\w*|me|user|accounts?"
    r"|profile|settings?|preferences|billing|cart|basket|checkout"
)


def is_title(segment: str, verbs: set[str], path: Sequence[str], *, has_id: bool) -> bool:
    """Whether a segment of this path only names a page, though it holds these verbs. In doubt it does not."""
    others = [other.lower() for other in path if other != segment]
    if not _slug.fullmatch(segment) or any(map(_back_office.fullmatch, others)):
        return False
    kinds = {other.removesuffix("s") for other in others}  # /films/7/drop-film
    nouns = set(segment.lower().split("-")) - verbs
    if not nouns or any(_stored.fullmatch(noun) or noun.removesuffix("s") in kinds for noun in nouns):
        return False
    if has_id:
        return verbs <= _IN_NAMES and any(map(_showcase.fullmatch, others))
    return verbs <= _IN_NAMES | _IN_ADVICE
