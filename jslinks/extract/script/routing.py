"""Where a script's router puts its paths: after the origin, under a base name, or in the fragment."""

import re

from jslinks.extract.references import Base, Reference
from jslinks.extract.script.intent import name_acts
from jslinks.model.urls import extension

# Bundlers drop the history code that an application does not use, so its traces tell which one it has.
_HASH = re.compile(
    rb"""useHash\s*:\s*(?:!0|true)|mode\s*:\s*["'`]hash["'`]|hashMode\s*:\s*(?:!0|true)"""
    rb"""|with(?<!function with)HashLocation\("""
    rb"""|create(?<!function create)(?:Web)?Hash(?:History|Router)\)?\("""
    rb"""|\(\s*(?:\w+\.)?HashRouter\s*,|<HashRouter[\s>]"""
    rb"""|\+=["'`]\#["'`]\),[\w$]+\([\w$]+\)"""
    rb"""|location\.hash\.substr(?:ing)?\(1\)\)[^`]{0,400}?querySelector\(["'`]base["'`]\)"""
)
_NOT_HASH = re.compile(
    rb"""mode\s*:\s*["'`]history["'`]|hashMode\s*:\s*(?:!1|false)|html5Mode\(\s*(?:!0|true|\{)"""
    rb"""|history\s*:\s*[\w.]*createWebHistory\(|import\s*\{[^{}]*createWebHistory"""
    rb"""|create(?<!function create)BrowserRouter\)?\("""
    rb"""|\(\s*(?:\w+\.)?BrowserRouter\s*,"""
)
_VUE_ROUTER_3 = re.compile(rb"""mode\s*\|\|\s*["']hash["']|new VueRouter\(""")
_BASE = re.compile(
    rb"""(?:basename["']?\s*[:=]\s*\{?|mode\s*:\s*["']history["']\s*,\s*base\s*:"""
    rb"""|history\s*:\s*[\w$.]+\)?\(|APP_BASE_HREF\s*,\s*useValue\s*:)\s*(?:["'`](/[\w./~-]*)["'`]|([\w$]))"""
)
_HASH_LINK = re.compile(r"/?(#!?)/([^/?]*)")
_MOUNTED_BY_PAGE = re.compile(rb"loadChildren|loadComponent|pathMatch\s*:|__NUXT__|__remix|__reactRouter")


def routed(references: list[Reference], source: bytes) -> list[Reference]:
    """The references of a script, with its router's paths put where that router shows them."""
    sections = {_section(reference.href) for reference in references if reference.base == "router"}
    if not sections:
        return references
    prefix, base = _routing(source, references)
    sections -= {"", _section(prefix)}
    return [
        # An application may do what a page such as /server/shutdown says as soon as it is shown.
        each._replace(
            href=prefix + each.href, base=base, acts=each.acts or name_acts(each.href.split("/")[-1])
        )
        if each.base == "router" or (_is_plain_path(each) and _section(each.href) in sections)
        else each
        for each in references
    ]


def _section(path: str) -> str:
    return path.partition("/")[2].partition("/")[0]


def _is_plain_path(reference: Reference) -> bool:
    """Such a path in a menu's data goes to a router's link component more often than to an anchor."""
    href = reference.href
    return reference.kind is None and reference.base == "page" and href[0] == "/" and not extension(href)


def _routing(source: bytes, references: list[Reference]) -> tuple[str, Base]:
    """The prefix of each path, and what it starts from."""
    if b"__STORYBOOK_" in source and b"?path=" in source:
        return "?path=", "page"
    if not _NOT_HASH.search(source):
        if b"$routeProvider" in source:
            return "#" if re.search(rb"""hashPrefix\((?:""|'')\)""", source) else "#!", "page"
        if _HASH.search(source) or _VUE_ROUTER_3.search(source) or _uses_hash_history(source):
            return "#", "page"
        if prefix := _written_prefix(references):
            return prefix, "page"
    bases = _BASE.findall(source)
    if named := [name for name, _ in bases if name.strip(b"/")]:
        return named[0].decode().rstrip("/"), "page"
    is_set_at_run_time = any(variable for _, variable in bases) or _MOUNTED_BY_PAGE.search(source)
    return "", "app" if is_set_at_run_time else "router"


def _written_prefix(references: list[Reference]) -> str:
    """The router may be set up in another file, but a plain link to one of its routes shows the form."""
    sections = {_section(each.href) for each in references if each.base == "router"} - {""}
    links = (_HASH_LINK.match(each.href) for each in references)
    return next((link[1] for link in links if link and link[2] in sections), "")


def _uses_hash_history(source: bytes) -> bool:
    """The `history` package of React Router 5 keeps both kinds in a bundle, but only one is called."""
    return _is_called(source, b".hashType") and not _is_called(source, b".forceRefresh")


def _is_called(source: bytes, option: bytes) -> bool:
    """Whether the function that reads this option makes a router's history."""
    at = source.find(option)
    names = re.findall(rb"function ([\w$]+)\(", source[max(0, at - 600) : max(0, at)])
    return bool(names) and bool(re.search(rb"history ?= ?" + re.escape(names[-1]) + rb"\(", source))
