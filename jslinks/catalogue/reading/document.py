"""Recognises a service description by its root, and reads it once its caller has fetched its imports."""

import hashlib
import json
from abc import ABC, abstractmethod
from typing import NamedTuple
from urllib.parse import urlsplit

from ada_url import join_url

from jslinks.catalogue.model import Description, File, Format, new_service
from jslinks.catalogue.reading import xml
from jslinks.catalogue.reading.notes import Notes
from jslinks.catalogue.reading.openapi import Node, describe_openapi, load_openapi
from jslinks.catalogue.reading.wsdl import describe_wsdl, import_locations, wsdl_format

MAX_BYTES = 64 * 1024 * 1024
MAX_IMPORTS = 1000
_AT_ONCE = 8
# Standard schemas, whose types every reader knows.
_STANDARD_HOSTS = ("www.w3.org", "schemas.xmlsoap.org")


class Reading(NamedTuple):
    description: Description
    fingerprint: str
    """Equal for documents that say the same, wherever they are and however they were saved."""
    files: list[File]
    """The document, then its imports."""
    malformed: str | None


class Document(ABC):
    def __init__(self, file: File, malformed: str | None = None) -> None:
        self._files = [file]
        self._notes = Notes()
        self._malformed = malformed
        if malformed:
            self._notes.problem(malformed)

    def read(self) -> Reading:
        description = self._describe()
        meaning = json.dumps({**description, "problems": None}).encode()
        if self._malformed or not (description["services"] or description["port_types"]):
            # What could be read of it is too little to tell it from others.
            meaning = " ".join(xml.decode(self._files[0].body).split()).encode()
        if not description["name"]:
            url = urlsplit(self._files[0].url)
            description["name"] = url.path.rpartition("/")[2] or url.netloc
        for index, service in enumerate(description["services"]):
            for port in service["ports"]:
                port["address"] = self._absolute(port["address"])
            description["services"][index] = new_service(
                service["name"], service["documentation"], service["ports"]
            )
        return Reading(description, hashlib.sha256(meaning).hexdigest(), self._files, self._malformed)

    def _absolute(self, address: str) -> str:
        return (_join(self._files[0].url, address) or address) if address.startswith(("/", ".")) else address

    @abstractmethod
    def _describe(self) -> Description: ...


class OpenApiDocument(Document):
    def __init__(self, file: File, root: Node, error: str | None) -> None:
        super().__init__(file, error)
        self._root = root

    def _describe(self) -> Description:
        return describe_openapi(self._root, self._notes)


class WsdlDocument(Document):
    """Give each URL of `take_imports` to `add_import` or `fail_import`, until none is left; then `read`."""

    def __init__(
        self, file: File, base_url: str, format_: Format, root: xml.Element, error: str | None
    ) -> None:
        super().__init__(file, error and f"Malformed XML {error}")
        self._format = format_
        self._roots: list[xml.Element] = []
        self._seen = {file.url}
        self._wanted: list[str] = []
        self._size = len(file.body)
        self._add_root(root, base_url)

    def take_imports(self) -> list[str]:
        """A few at a time, which bounds the memory that their downloads take."""
        wanted, self._wanted = self._wanted[:_AT_ONCE], self._wanted[_AT_ONCE:]
        return wanted if self._size <= MAX_BYTES else []

    def add_import(self, file: File, base_url: str | None = None) -> str | None:
        """Returns why the file is of no use, if it is not. `base_url` is where a redirect led."""
        self._size += len(file.body)
        if self._size > MAX_BYTES:
            return f"the document and its imports are larger than {MAX_BYTES >> 20} MB"
        root, error = xml.parse(xml.decode(file.body))
        if root is None or not (wsdl_format(root) or xml.split_tag(root)[1] == "schema"):
            return "it is neither WSDL nor XML Schema"
        if error:
            self._notes.problem(f"Malformed XML in the import {file.url} {error}")
        self._files.append(file)
        self._add_root(root, base_url or file.url)
        return None

    def fail_import(self, url: str, reason: str) -> None:
        self._notes.problem(f"The import {url} failed: {reason}.")

    def _add_root(self, root: xml.Element, base_url: str) -> None:
        self._roots.append(root)
        for location in import_locations(root):
            url = (_join(base_url, location) or location).partition("#")[0]
            if url in self._seen:
                continue
            self._seen.add(url)
            if not (url.startswith(("http://", "https://")) and _join(url, "")):
                self.fail_import(url, "only HTTP and HTTPS URLs are fetched")
            elif len(self._seen) > MAX_IMPORTS + 1:
                self._notes.problem(f"It has more than {MAX_IMPORTS:,} imports; the rest are left out.")
            elif urlsplit(url).hostname not in _STANDARD_HOSTS:
                self._wanted.append(url)

    def _describe(self) -> Description:
        return describe_wsdl(self._format, self._roots, self._notes)


def recognise(file: File, base_url: str | None = None) -> Document | None:
    """The service description in this file, if it holds one. Its URL and content type play no part."""
    if len(file.body) > MAX_BYTES:
        return None
    text = xml.decode(file.body)
    if xml.root_name(text) in ("definitions", "description"):
        root, error = xml.parse(text)
        if root is not None and (format_ := wsdl_format(root)):
            return WsdlDocument(file, base_url or file.url, format_, root, error)
        return None
    api, error = load_openapi(text)
    return None if api is None else OpenApiDocument(file, api, error)


def _join(base_url: str, reference: str) -> str | None:
    try:
        return join_url(base_url, reference)
    except ValueError:
        return None
