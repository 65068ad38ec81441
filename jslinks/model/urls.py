"""URLs as a browser resolves them, in the form in which they are reported."""

import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import URL, join_url

from jslinks.model.record import Kind

ROUTE_FRAGMENTS = ("/", "!")

_NOT_LINKS = ("javascript:", "vbscript:", "data:", "blob:", "about:", "file:", "filesystem:", "chrome-error:")
_WEB = ("http:", "https:")
_BLANKS = "".join(map(chr, range(0x21)))
_ASCII = "".join(map(chr, range(0x80)))
_USERINFO = re.compile(r"^([^:/?#]+://)[^/?#]*@")
_ROOT = re.compile(r"[^:/?#]+://[^/?#]*")
_DIRECTORY = re.compile(r"[^:/?#]+://[^?#]*/")
_BEFORE_QUERY = re.compile(r"^[^?#]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_CACHED = 512

_ASSET_EXTENSIONS = """
    js mjs cjs css map wasm webmanifest rss atom
    png jpg jpeg gif webp avif apng svg svgz ico cur bmp tif tiff heic psd eps
    woff woff2 ttf otf eot
    mp3 mp4 m4a m4v mov avi mkv webm ogg oga ogv opus wav flac aac wmv wma flv swf mpg mpeg m3u8 vtt srt
    pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub mobi ps csv tsv ics vcf txt
    zip gz tgz bz2 xz zst 7z rar tar jar whl deb rpm apk dmg iso exe msi bin
"""
_KIND_BY_EXTENSION: dict[str, Kind] = dict.fromkeys(_ASSET_EXTENSIONS.split(), "asset")
_KIND_BY_EXTENSION["json"] = "api"


class Resolver:
    """Resolves the references of one document.

    An answer is cached under the part of the base that it depends on, so the pages of a site share
    the work for the links that they share.
    """

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self.url = base
        self.base = without_fragment(base)
        self.encoding = encoding
        root, directory = _ROOT.match(base), _DIRECTORY.match(base)
        self._root = root[0] if root else self.base
        self._directory = directory[0] if directory else self.base

    def __call__(self, href: str) -> str | None:
        href = href.strip(_BLANKS)
        address, _, fragment = href.partition("#")
        if fragment.startswith(ROUTE_FRAGMENTS):
            address = href
        elif address[-1:] in _BLANKS:
            address += "#"  # a blank before the fragment is part of the URL
        if address.startswith(("/", "https://", "http://")):
            base = self._root
        elif address[0] in "?#" or ":" in address:
            base = self.base
        else:
            base = self._directory
        join = _join if len(address) > _LONGEST_CACHED else _cached_join
        return join(address, base, self.encoding)

    def is_malformed(self, href: str) -> bool:
        """Whether a browser can make no URL of it, as with `http://`."""
        try:
            join_url(self.base, _SURROGATE.sub("\ufffd", href))
        except ValueError:
            return not href.strip(_BLANKS).lower().startswith(_NOT_LINKS)
        return False


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """The URL that `href` leads to from a page in `encoding`, or None if it is no link."""
    return Resolver(base, encoding)(href)


def normalise(absolute_url: str, keep_fragment: bool = False) -> str | None:
    """The reported form of a URL that is already absolute, or None if it is no link."""
    try:
        return _reported(URL(absolute_url).href, keep_fragment)
    except ValueError:
        return None


def origin(url: str) -> str:
    """`scheme://host[:port]` of a resolved URL; empty for one without a host, such as `mailto:`."""
    root = found[0] if (found := _ROOT.match(url)) else ""
    return _USERINFO.sub(r"\1", root) if "@" in root else root


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def anchor_in(href: str) -> str:
    """The place in a page that a link points to: not a route, and not a `:~:text=` to be highlighted."""
    fragment = href.strip(_BLANKS).partition("#")[2]
    if fragment.startswith(ROUTE_FRAGMENTS):
        fragment = fragment.partition("#")[2]
    return fragment.partition(":~:")[0]


def extension(url: str) -> str:
    """The file extension of a URL's path, in lower case and without the dot."""
    path = url.partition("#")[0].partition("?")[0]
    directory, _, name = path.rpartition("/")
    if "." not in name or directory.endswith(":/") or directory == "/" == path[1:2]:
        return ""
    return name.rpartition(".")[2].lower()


def kind_of(url: str) -> Kind:
    """The kind of a URL for which there is no better evidence than its scheme and extension."""
    if url.startswith(_WEB):
        return _KIND_BY_EXTENSION.get(extension(url), "page")
    return "api" if url.startswith(("ws:", "wss:")) else "other"


def _join(href: str, base: str, encoding: str) -> str | None:
    if not href.isascii():
        href = _SURROGATE.sub("\ufffd", href)
    try:
        url = join_url(base, href)
        if not href.isascii() and not encoding.lower().startswith("utf") and url.startswith(_WEB):
            url = join_url(base, _encode_query(href, encoding))
    except ValueError:
        return None
    return _reported(url, keep_fragment=False)


_cached_join = lru_cache(maxsize=32_768)(_join)


def _encode_query(href: str, encoding: str) -> str:
    address, hash_sign, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")
    # A browser writes a character that the encoding lacks as an escaped character reference.
    encoded = quote(query.encode(encoding, "xmlcharrefreplace"), safe=_ASCII)
    encoded = re.sub(r"&#(\d+);", r"%26%23\1%3B", encoded).replace("#", "%23")
    return path + question_mark + encoded + hash_sign + fragment


def _reported(url: str, keep_fragment: bool) -> str | None:
    if url.startswith(_NOT_LINKS):
        return None
    if "@" in url:
        url = _USERINFO.sub(r"\1", url)
    if "|" in url and url.startswith(_WEB):  # Chromium escapes it in a path, though the standard does not
        url = _BEFORE_QUERY.sub(lambda path: path[0].replace("|", "%7C"), url)
    address, _, fragment = url.partition("#")
    if fragment.startswith(ROUTE_FRAGMENTS):
        return f"{address}#{fragment.partition('#')[0]}"  # a route may have an anchor of its own
    return url if fragment and keep_fragment else address
