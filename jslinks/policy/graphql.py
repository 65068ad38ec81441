"""Reads which kinds of GraphQL operation a request holds."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

_UPLOAD = re.compile(r'; name="operations"\r\n(?:[^\r]+\r\n){0,3}\r\n(.*?)\r\n--', re.DOTALL)
_NOISE = re.compile(r'"""[\s\S]*?(?<!\\)"""|"(?:\\.|[^"\\\n])*"|#[^\n\r]*')
_SELECTION = re.compile(r"\{\s*(?:[A-Za-z_]|\.\.\.)")
_TOKEN = re.compile(r"[{}()]|\w+")


def graphql_operations(url: str, body: str) -> set[str]:
    """The kinds of GraphQL operation in a request; empty if it is not GraphQL or does not show them."""
    if upload := _UPLOAD.search(body):
        body = upload[1]
    documents = [value for key, value in parse_qsl(urlsplit(url).query) if key == "query"]
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        in_form = [value for key, value in parse_qsl(body) if key == "query"]
        is_document = body.lstrip().startswith(("query", "mutation", "fragment"))
        documents += in_form or ([body] if is_document else [])
    else:
        for entry in payload if isinstance(payload, list) else [payload]:
            query = entry.get("query") if isinstance(entry, dict) else None
            documents.append(query if isinstance(query, str) else "")
    found = [_operations(document) for document in documents]
    kinds = set().union(*found)
    return kinds if all(found) or "mutation" in kinds else set()


def _operations(document: str) -> set[str]:
    kinds: set[str] = set()
    depth, keyword = 0, ""
    code = _NOISE.sub(" ", document)
    if not _SELECTION.search(code):
        return kinds
    for token in _TOKEN.findall(code):
        if token in "{(":
            if depth == 0 and token == "{":
                kinds.add(keyword or "query")
                keyword = ""
            depth += 1
        elif token in "})":
            depth -= 1
        elif depth == 0 and not keyword:
            keyword = token
    kinds.discard("fragment")
    return kinds if depth == 0 and not keyword and kinds <= {"query", "mutation", "subscription"} else set()
