"""Where a script's router puts its paths: after the origin, under a base name, or in the fragment."""

import re
from typing import NamedTuple

from jslinks.extract.references import Reference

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
    rb"""|history\s*:\s*[\w.]*createWebHistory\(|create(?<!function create)BrowserRouter\)?\("""
    rb"""|\(\s*(?:\w+\.)?BrowserRouter\s*,"""
)
_VUE_ROUTER_3 = re.compile(rb"""mode\s*\|\|\s*["']hash["']|new VueRouter\(""")
_BASE = re.compile(
    rb"""(?:basename["']?\s*[:=]\s*\{?|mode\s*:\s*["']history["']\s*,\s*base\s*:"""
    rb"""|history\s*:\s*[\w$.]+\)?\(|APP_BASE_HREF\s*,\s*useValue\s*:)\s*(?:["'`](/[\w./~-]*)["'`]|([\w$]))"""
)
_MOUNTED_BY_PAGE = re.compile(rb"loadChildren|loadComponent|pathMatch\s*:|__NUXT__|__remix|__reactRouter")


class Routing(NamedTuple):
    prefix: str = ""
    is_mounted: bool = False
    """The base name is set at run time."""

    def place(self, reference: Reference) -> Reference:
        if reference.base != "router" or self == Routing():
            return reference
        return reference._replace(
            href=self.prefix + reference.href, base="app" if self.is_mounted else "page"
        )


def routing_of(source: bytes) -> Routing:
    if not _NOT_HASH.search(source):
        if b"$routeProvider" in source:
            return Routing("#" if re.search(rb"""hashPrefix\((?:""|'')\)""", source) else "#!")
        if _HASH.search(source) or _VUE_ROUTER_3.search(source) or _uses_hash_history(source):
            return Routing("#")
    bases = _BASE.findall(source)
    if named := [name for name, _ in bases if name.strip(b"/")]:
        return Routing(named[0].decode().rstrip("/"))
    return Routing(is_mounted=any(variable for _, variable in bases) or bool(_MOUNTED_BY_PAGE.search(source)))


def _uses_hash_history(source: bytes) -> bool:
    """The `history` package of React Router 5 keeps both kinds in a bundle, but only one is called."""
    return _is_called(source, b".hashType") and not _is_called(source, b".forceRefresh")


def _is_called(source: bytes, option: bytes) -> bool:
    """Whether the function that reads this option makes a router's history."""
    at = source.find(option)
    names = re.findall(rb"function ([\w$]+)\(", source[max(0, at - 600) : max(0, at)])
    return bool(names) and bool(re.search(rb"history ?= ?" + re.escape(names[-1]) + rb"\(", source))
