"""Judges whether a string found in code or data is a URL."""

import re
from functools import lru_cache

from jslinks.model.urls import extension, kind_of

HOLE = "\0"
"""Stands for the part of a string that only a run would know."""

_PAGE_EXTENSIONS = frozenset(["html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cfm", "cgi"])
_ABSOLUTE = re.compile(
    r"(?:(?:https?|wss?):)?//(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)", re.I
)
_CONTACT = re.compile(r"mailto:[^@\s]+@\w|tel:\+?\d")
_UNFINISHED = re.compile(
    r"""[\x00-\x1f{}<>"`\\^|*] | %7b                       # holes, template syntax, markup, patterns
      | (?:^|/):[a-z_] | /\[[^\]/]*[g-z.][^\]/]*\] | /\$\w  # routers' parameters
      | \$\d | %[sd](?![\da-f]) | %\( | __[a-z]+__(?![\w.]) # other placeholders
      | \[object | (?:^|[/=])(?:undefined|null|NaN)(?:$|[/?&])
      | [=&?]$""",
    re.IGNORECASE | re.VERBOSE,
)
_MODULE = re.compile(
    r"(?:^|/)node_modules/|^/?path/|\.(?:vue|svelte|[cm]?tsx?|jsx|s[ac]ss|less|styl|coffee)$"
)
_MEDIA_TYPE = re.compile(r"(?:text|application|image|audio|video|font|multipart)/(?:[\w-]+|vnd\..*|.*\+\w+)$")
_ENCODED = re.compile(r"/9j/|[A-Za-z\d+/]{60,}={0,2}$")
_SYSTEM_PATH = re.compile(r"/(?:(?:usr|etc|var|tmp|proc|dev|opt|bin|Users|path/to)(?:/|$)|home/\w+/)")
_PATH = re.compile(r"(?:\.{0,2}/)+[\w~@%.][^\s()']*$")
_FILE = re.compile(r"[\w~%][\w~%@+,./-]*\.\w+(?:[?#]\S*)?$")
_RELATIVE = re.compile(r"(?:\.?/|[a-zA-Z][\w.~%-]*/[\w.~%/-]*|[\w./-]*\?[\w-]+=[^\s']+)$")
_API = re.compile(r"(?:^|/)(?:api|graphql|ajax|rest|rpc|wp-json)(?:[/?]|$)|//api\.")
_PROSE = re.compile(r"/(?:docs?|guides?|reference)/")
_VOCABULARY = re.compile(
    r"""(?:\w+:)?//(?:[\w-]+\.)*(?:
        w3\.org/(?:\d{4}|XML|ns|Graphics|TR/.*\.dtd) | schema\.org | json-schema\.org | purl\.org | ogp\.me/ns
      | xmlns\.com | ns\.adobe\.com | schemas\.[\w.]+ | sitemaps\.org/schemas
    )(?![\w.-])""",
    re.VERBOSE,
)
_STAND_IN = re.compile(
    r"\w+://(?:[\w-]+|(?:[\w-]+\.)*(?:example(?:\.com|\.org|\.net)?|invalid)|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?/"
)


def is_whole(text: str) -> bool:
    """It could be a URL as it stands: it has no hole or placeholder, and names no module or vocabulary."""
    return (
        0 < len(text) <= 2048
        and not _UNFINISHED.search(text)
        and not _MODULE.search(text)
        and not _MEDIA_TYPE.match(text)
        and not _VOCABULARY.match(text)
    )


def is_stand_in(url: str) -> bool:
    """Its host is one that examples, tests and development settings use."""
    return bool(_STAND_IN.match(url))


def is_absolute(text: str) -> bool:
    return bool(_ABSOLUTE.match(text))


def is_page_file(text: str) -> bool:
    return extension(text) in _PAGE_EXTENSIONS


def is_file(text: str) -> bool:
    """A relative path that ends in the extension of a page or of a known kind of file."""
    return bool(_FILE.match(text)) and (is_page_file(text) or kind_of(f"http://host/{text}") != "page")


def is_path(text: str) -> bool:
    """A relative path or a query, such as `docs/intro`: a URL only where a name or a use says so."""
    return is_whole(text) and bool(_RELATIVE.match(text))


def is_api(text: str) -> bool:
    return bool(_API.search(text)) and not _PROSE.search(text) and extension(text) in ("", "json", "php")


def looks_like_url(text: str) -> bool:
    """Its shape alone suggests a URL: it is absolute, a route, a path from a root, or a file's name."""
    if not is_whole(text) or " " in text:
        return False
    if is_absolute(text) or _CONTACT.match(text):
        return True
    if text.startswith(("#/", "#!/", "/#/")):
        return not text.startswith(("#!/bin/", "#!/usr/"))
    if _PATH.match(text):
        return not (text.startswith("//") or _ENCODED.match(text) or _SYSTEM_PATH.match(text))
    return is_file(text)


_WORD_BOUNDARY = re.compile(r"(?<=[a-z\d])(?=[A-Z])|[-_:@.$]+")
_URL_WORDS = frozenset(
    ["url", "urls", "uri", "href", "link", "links", "permalink", "src", "endpoint", "redirect", "homepage"]
)
_PREFIX_WORDS = frozenset(["base", "root", "prefix", "public", "pattern", "template", "namespace", "cdn"])
_FOLDER_WORDS = frozenset(["static", "assets", "dir"])
_SOURCE_WORDS = frozenset(["import", "module", "component", "source", "src", "disk"])


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD_BOUNDARY.split(name) if word]


@lru_cache(maxsize=4096)
def names_url(name: str) -> bool:
    """A key, variable or attribute with this name holds a URL, such as `nextUrl` or `data-href`."""
    words = name_words(name)
    return bool(words) and words[-1] in _URL_WORDS and not names_prefix(name)


@lru_cache(maxsize=4096)
def names_prefix(name: str) -> bool:
    """It holds the start of URLs, which is not itself a link, such as `baseURL` or `publicPath`."""
    return not _PREFIX_WORDS.isdisjoint(name_words(name)) or name.lower() in ("baseurl", "basename", "scope")


def is_folder(name: str, text: str) -> bool:
    """It is where a site keeps files, as in `staticUrl: "/static"`."""
    is_bare = not extension(text) and "?" not in text
    return names_prefix(name) or (is_bare and not _FOLDER_WORDS.isdisjoint(name_words(name)))


@lru_cache(maxsize=4096)
def names_source_file(name: str) -> bool:
    """It holds a path in the project that the site was built from, such as `importPath`."""
    *words, last = name_words(name) or [""]
    return last in ("path", "file", "filename") and not _SOURCE_WORDS.isdisjoint(words)
