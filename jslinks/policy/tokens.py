"""Finds a forgery token in a URL. Sites add one to a link exactly where a GET acts."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from urllib.parse import parse_qsl, unquote

from jslinks.policy.commands import is_id_key
from jslinks.policy.signs import READS, Verdict, acts, doubt

_NAME = re.compile(
    r"nonce|csrf|xsrf|forgery|sesskey|sectok|form_?(?:key|hash|token)|^_+token$"
    r"|(?:authenticity|security|verification|request)[_-]?token",
    re.IGNORECASE,
)
_LOOSE_NAME = re.compile(r"token$|post_?key|outhash|^(?:auth|security|crumb)$", re.IGNORECASE)
_OTHER_TOKEN = re.compile(r"pag|next|contin|cursor|sync|access|api|session|user|amz|^id_", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)[\w+/=.,:\\-]{8,}", re.ASCII)
_ANY_SIGN = re.compile(r"nonce|srf|forgery|sectok|token|key|hash|auth|security|crumb|_method|\w{32}")
_WORD = re.compile(r"[a-z]*")
_DIGEST = re.compile(r"[0-9a-f]{32}")
_LONGEST_LINK_HASH = 12
_SECRET = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])(?![0-9a-fA-F]{8}-)(?!(?:.*[-_]){6})[\w+=-]{32,}", re.ASCII)
"""As long as a digest, and neither a UUID nor a slug."""
_SECRET_PARAMETER = re.compile(r"[?&;]([^=&;#]+)=([\w%-]{32,})(?=$|[&;#])", re.ASCII)


def token_in_field(name: str, value: str) -> str | None:
    """The forgery token that a hidden field or a meta tag holds. Joomla's is the field's name."""
    if _DIGEST.fullmatch(name):
        return name
    is_named = _NAME.search(name) or name.lower() == "token"
    return value if is_named and _RANDOM.fullmatch(value) else None


def could_be_token(name: str, value: str) -> bool:
    """Whether a field looks like a forgery token, whatever its name."""
    return _SECRET.fullmatch(value) is not None and not (is_id_key(name) or _OTHER_TOKEN.search(name))


def possible_tokens(url: str) -> list[tuple[str, str]]:
    """The names and values, as spelled, of the parameters that look like forgery tokens."""
    found = _SECRET_PARAMETER.findall(url) if "?" in url else ()
    return [(name, value) for name, value in found if could_be_token(name, unquote(value))]


def token_doubt(name: str) -> str:
    return f"its URL may carry a forgery token ({name[:40]})"


def unnamed_tokens(urls: Collection[str], fields: Container[tuple[str, str]] = ()) -> dict[str, str]:
    """The parameters that a page's links use as forgery tokens, by their values as spelled there.

    A token goes to more paths than it has values, or is also among the hidden `fields`.
    The digest of a commit or a file does the same, but is also part of some path.
    """
    uses: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for url in urls:
        for name, value in possible_tokens(url):
            uses[name][value].add(url.partition("?")[0])
    return {
        value: name
        for name, values in uses.items()
        for value, paths in values.items()
        if (len(paths) > len(values) or (name, unquote(value)) in fields)
        and not any(value[:8] in url.partition("?")[0] for url in urls)
    }


def forgery_tokens(url: str, *, is_held: bool) -> list[str]:
    """The tokens in a URL's query. A loose name such as `token` counts only in a link that the guard held."""
    parameters = parse_qsl(url.partition("#")[0].partition("?")[2]) if may_hold_token(url) else []
    return [
        value
        for name, value in parameters
        if (_NAME.search(name) and not _WORD.fullmatch(value)) or (is_held and _may_be_token(name, value))
    ]


def may_hold_token(url: str) -> bool:
    """Whether any parameter is worth a closer look. `_method` stands beside a token where a GET acts."""
    return "?" in url and _ANY_SIGN.search(url.partition("?")[2].lower()) is not None


def token_verdict(
    parameters: Iterable[tuple[str, str]], page_tokens: Container[str], keys: Container[str], signed_in: bool
) -> Verdict:
    """`keys` are values that open pages: the session's own secrets, and those in the page's own URL."""
    verdict = READS
    for name, value in parameters:
        if value in keys:
            continue
        if (value and _NAME.search(name)) or value in page_tokens:
            return acts(f"its URL carries a forgery token ({name[:40]})")
        if name in page_tokens:
            return acts("its URL carries the forgery token of the page's forms")
        if signed_in and _may_be_token(name, value):  # without a session there is nothing to forge
            verdict = doubt(token_doubt(name))
        elif signed_in and _DIGEST.fullmatch(name):
            verdict = doubt("its URL may carry a forgery token, as the name of a parameter")
    return verdict


def _may_be_token(name: str, value: str) -> bool:
    """Names such as `token` and `hash` also serve signed downloads and commits."""
    is_short_hash = name == "hash" and len(value) <= _LONGEST_LINK_HASH
    is_suspect = is_short_hash or (_LOOSE_NAME.search(name) and not _OTHER_TOKEN.search(name))
    return bool(is_suspect and _RANDOM.fullmatch(value))
