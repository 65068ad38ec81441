"""Reads what a call's body names: its operation, and its fields."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from jslinks.policy.commands import is_command_key, is_identifier, is_route, path_names
from jslinks.policy.graphql import graphql_operations
from jslinks.policy.signs import READS, Verdict, acts, doubt, quoted
from jslinks.policy.words import STRONG, VERBS, Term, says, terms_of

_MOST_FIELDS = 2000
_DEEPEST = 8
_OPERATION_KEYS = frozenset(
    {"operationname", "method", "methodname", "event", "call", "procedure", "rpc", "target", "msg", "type"}
    | {"__eventtarget", "__eventargument"}
)
# Everyday names of data, which name an operation only at the top of a message.
_TOP_ONLY = frozenset({"type", "target", "msg"})
_NAME = re.compile(r"[A-Za-z_/][\w.:/$-]{0,79}")
_PART = re.compile(r'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*?)\r\n--', re.DOTALL)
_XML_CALL = re.compile(r"<methodName>([\w.]+)|<(?:\w+:)?Body[^>]*>\s*<(?:\w+:)?(\w+)")
_GRAPHQL_NAME = re.compile(r"\b(?:query|mutation|subscription)\s+(\w+)")
_FRAME_PREFIX = re.compile(r"^(?:\d+(?:/[^,]*,)?\d*)(?=[\[{])")
_BINARY = re.compile(r"[\x00-\x08\ufffd]")


class Payload(NamedTuple):
    operations: tuple[str, ...] = ()
    """What it asks for: RPC methods, GraphQL names, an `action`."""
    fields: tuple[tuple[str, str], ...] = ()
    """Each value, under the innermost name that holds it. The URL's parameters are among them."""
    graphql: frozenset[str] = frozenset()
    """The kinds of GraphQL operation that it spells out."""
    is_binary: bool = False

    @property
    def operation(self) -> str | None:
        return ",".join(self.operations)[:200] or None


def payload_of(url: str, body: str) -> Payload:
    found = list(islice(_body_fields(body), _MOST_FIELDS))
    found += [(key, value, 0) for key, value in parse_qsl(urlsplit(url).query, keep_blank_values=True)]
    names = [value for key, value, depth in found if _names_operation(key, depth) and _NAME.fullmatch(value)]
    documents = [value for key, value, _ in found if key == "query"]
    kinds = graphql_operations(url, body) if body or documents else set()
    for document in documents:  # a socket wraps it in a message of its own
        kinds |= graphql_operations("", json.dumps({"query": document})) & {"mutation"}
    if kinds:
        names = [name for document in documents or [body] for name in _GRAPHQL_NAME.findall(document)]
    # A postback's argument ends in the number of a page or a row: `Page$2`.
    names = [re.sub(r"\$\d+$", "", name) for name in names if name.upper() not in ("GET", "POST", "CALL")]
    fields = tuple((key, value) for key, value, _ in found)
    return Payload(tuple(dict.fromkeys(names)), fields, frozenset(kinds), bool(_BINARY.search(body[:2000])))


def path_operation(url: str) -> str:
    """The last name in a path, which is the operation of a call whose body names none."""
    parts = urlsplit(url)
    routes = [value for key, value in parse_qsl(parts.query) if is_route(key, value)]
    names = path_names("/".join([parts.path, *routes[:1]]))
    return next((name for name in reversed(names) if not is_identifier(name)), "")


def operation_verdict(name: str, *, over_socket: bool = False) -> Verdict | None:
    """What the name of a call says, if anything: `posts.list`, `DeleteDraft`, `mark_all_read`."""
    terms = terms_of(re.split(r"[.:/$](?=.)", name)[-1])
    if over_socket and terms and all(term.is_a("listens") or not term.classes for term in terms):
        return READS if says(name, "listens") else None
    verbs = [term for term in terms if term.is_a(*VERBS, "writes", "reads")]
    reason = f"it names an operation that writes ({quoted(name)})"
    if len(terms) == 1 and terms[0].is_a("marks"):
        return None
    if verbs and verbs[0].is_a("reads"):
        is_mixed = any(term.is_a(*STRONG) for term in verbs) or any(t.text in ("and", "or") for t in terms)
        return doubt(f"its operation may write ({quoted(name)})") if is_mixed and verbs[1:] else READS
    if any(term.is_a(*STRONG) for term in verbs):
        return acts(reason)
    if verbs and _is_verb(verbs[0], terms):
        return (
            acts(reason) if _has_stored_object(terms) else doubt(f"its operation may write ({quoted(name)})")
        )
    return READS if any(term.is_a("reads", "paging", "more", "searches") for term in terms) else None


def _is_verb(term: Term, terms: tuple[Term, ...]) -> bool:
    """An everyday word in the middle of a name is a verb only before its object."""
    place = terms.index(term)
    return place in (0, len(terms) - 1) or terms[place + 1].is_a("things", "fillers")


def _has_stored_object(terms: tuple[Term, ...]) -> bool:
    return any(term.is_a("things") and not term.is_a("handshakes") for term in terms)


def _names_operation(key: str, depth: int) -> bool:
    key = key.lower()
    return is_command_key(key) or (key in _OPERATION_KEYS and (depth <= 1 or key not in _TOP_ONLY))


def _body_fields(body: str) -> Iterator[tuple[str, str, int]]:
    text = _FRAME_PREFIX.sub("", body.strip().rstrip("\x1e"))  # as Socket.IO and SignalR frame their JSON
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            # Socket.IO and Phoenix send a list, in which the event comes just before its arguments.
            words = [each for each in value[:4] if isinstance(each, str)] if isinstance(value, list) else []
            yield from (("event", word, 0) for word in words[-1:])
            yield from _leaves("", value, 0)
    elif text.startswith("--"):
        yield from ((key, value, 1) for key, value in _PART.findall(body))
    elif text.startswith("<"):
        yield from (("method", "".join(names), 0) for names in _XML_CALL.findall(text))
    elif "=" in text:
        yield from ((key, value, 1) for key, value in parse_qsl(text, keep_blank_values=True))
    elif text:
        yield "event", text.split()[0], 0


def _leaves(key: str, value: Any, depth: int) -> Iterator[tuple[str, str, int]]:
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else ((key, each) for each in value)
        for inner_key, inner in pairs if depth < _DEEPEST else ():
            yield from _leaves(inner_key, inner, depth + 1)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value), depth
