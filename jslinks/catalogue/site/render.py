"""Fills the templates. The pages run no script, and every value goes through Jinja's escaping."""

import re
from functools import partial
from urllib.parse import quote, urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import HTTPConnection

from jslinks.catalogue.categories import MAX_NAME
from jslinks.catalogue.model import FORMAT_NAMES, NO_BODY, element_type
from jslinks.catalogue.prose import readable

_VALUE_NAMES = {
    "format": FORMAT_NAMES,
    "status": {"up": "Up", "down": "Down", "problems": "With problems", "changed": "Changed"},
}
_prefix = re.compile(r"(?:/[\w.~%-]+)+", re.ASCII)

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(MAX_NAME=MAX_NAME, NO_BODY=NO_BODY, VALUE_NAMES=_VALUE_NAMES)
_templates.filters.update(
    number="{:,}".format,
    anchor=lambda name: "type-" + quote(name, safe=""),
    element_type=element_type,
    readable=readable,
)


def render(request: HTTPConnection, template: str, status: int = 200, **values: object) -> HTMLResponse:
    page = _templates.get_template(template).render(values, link=partial(_link, _root(request)))
    return HTMLResponse(page, status, {"Vary": "X-Forwarded-Prefix"})


def link(request: HTTPConnection, path: str, **parameters: object) -> str:
    return _link(_root(request), path, **parameters)


def _root(request: HTTPConnection) -> str:
    """The path that a reverse proxy serves the site under."""
    prefix = request.headers.get("x-forwarded-prefix", "").rstrip("/")
    return prefix if _prefix.fullmatch(prefix) else ""


def _link(root: str, path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value and value != 1})
    return f"{root}{path}?{query}" if query else root + path
