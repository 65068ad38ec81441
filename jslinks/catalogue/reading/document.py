"""Recognises a service description by its root, and reads it once its caller has fetched its imports."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from jslinks.catalogue.model import Description, File, Format, new_service, operations_of
from jslinks.catalogue.reading import xml
from jslinks.catalogue.reading.data import Node, Unreadable, load
from jslinks.catalogue.reading.embedded import embedded_documents
from jslinks.catalogue.reading.notes import Notes
from jslinks.catalogue.reading.openapi import describe_openapi, load_openapi
from jslinks.catalogue.reading.references import References, join, make_absolute
from jslinks.catalogue.reading.wsdl import describe_wsdl, import_locations, wsdl_format

READER_VERSION = 2
"""Raise it when the same files would give another description: stored documents are then read again."""
MAX_BYTES = 64 * 1024 * 1024
MAX_IMPORTS = 1000
MAX_CHAIN = 50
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
    embedded: bool = False
    """It stands inside a script or a page."""


class DocumentReader(ABC):
    """Give each URL of `take_imports` to `add_import` or `fail_import`, until none is left; then `read`."""

    def __init__(self, file: File, malformed: str | None) -> None:
        self._files = [file]
        self._notes = Notes()
        self._malformed = malformed
        self._seen = {file.url}
        self._wanted: list[str] = []
        self._size = len(file.body)
        if malformed:
            self._notes.problem(malformed)

    def take_imports(self) -> list[str]:
        """A few at a time, which bounds the memory that their downloads take."""
        wanted, self._wanted = self._wanted[:_AT_ONCE], self._wanted[_AT_ONCE:]
        return wanted if self._size <= MAX_BYTES else []

    def add_import(self, file: File, base_url: str | None = None) -> str | None:
        """Returns why the file is of no use, if it is not. `base_url` is where a redirect led."""
        self._size += len(file.body)
        if self._size > MAX_BYTES:
            return f"the document and its imports are larger than {MAX_BYTES >> 20} MB"
        if not (reason := self._take_in(file, base_url or file.url)):
            self._files.append(file)
        return reason

    def fail_import(self, url: str, reason: str) -> None:
        self._notes.problem(f"{import_failure(url)}{reason}.")

    def _want(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url in self._seen:
                continue
            self._seen.add(url)
            if not (url.startswith(("http://", "https://")) and join(url, "")):
                self.fail_import(url, "only HTTP and HTTPS URLs are fetched")
            elif len(self._seen) > MAX_IMPORTS + 1:
                self._notes.problem(f"It has more than {MAX_IMPORTS:,} imports; the rest are left out.")
            elif urlsplit(url).hostname not in _STANDARD_HOSTS:
                self._wanted.append(url)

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
        for operation in operations_of(description):
            if "endpoints" in operation:
                operation["endpoints"] = list(map(self._absolute, operation["endpoints"]))
        return Reading(description, hashlib.sha256(meaning).hexdigest(), self._files, self._malformed)

    def _absolute(self, address: str) -> str:
        return (join(self._files[0].url, address) or address) if address.startswith(("/", ".")) else address

    @abstractmethod
    def _take_in(self, file: File, base_url: str) -> str | None: ...

    @abstractmethod
    def _describe(self) -> Description: ...


class OpenApiDocument(DocumentReader):
    """Describing it shows which files it needs. So a `$ref` in an example or an extension fetches nothing."""

    def __init__(self, file: File, base_url: str, root: Node, error: str | None) -> None:
        super().__init__(file, error)
        self._base_url = base_url
        self._contents: dict[str, object] = {file.url: root, base_url: root}
        self._description: Description | None = None
        self._rounds = 0

    def take_imports(self) -> list[str]:
        if not self._wanted and self._description is None:
            self._describe()
        return super().take_imports()

    def fail_import(self, url: str, reason: str) -> None:
        super().fail_import(url, reason)
        self._description = None

    def _take_in(self, file: File, base_url: str) -> str | None:
        try:
            content = load(xml.decode(file.body))
        except Unreadable as error:
            return f"it is not valid JSON or YAML ({error})"
        if not isinstance(content, dict | list):
            return "it is neither JSON nor YAML"
        make_absolute(content, file.url, base_url)
        self._contents[file.url] = content
        self._description = None
        return None

    def _describe(self) -> Description:
        while self._description is None:
            references = References(self._contents, self._base_url, self._notes.copy())
            self._description = describe_openapi(references)
            self._rounds += 1
            for url in (url for url in references.missing if url not in self._seen):
                if self._rounds > MAX_CHAIN:
                    self._seen.add(url)
                    self.fail_import(url, f"it is more than {MAX_CHAIN} files away from the document")
                else:
                    self._want([url])
                    self._description = self._description if self._wanted else None
        return self._description


class EmbeddedDocument(OpenApiDocument):
    """One that stands inside a script or a page."""

    def __init__(self, file: File, base_url: str, roots: list[Node]) -> None:
        super().__init__(file, base_url, roots[0], None)
        if len(roots) > 1:
            self._notes.problem(f"The file holds {len(roots)} documents; only the first is read.")

    def read(self) -> Reading:
        return super().read()._replace(embedded=True)


class WsdlDocument(DocumentReader):
    def __init__(
        self, file: File, base_url: str, format_: Format, root: xml.Element, error: str | None
    ) -> None:
        super().__init__(file, error and f"Malformed XML {error}")
        self._format = format_
        self._roots: list[xml.Element] = []
        self._add_root(root, base_url)

    def _take_in(self, file: File, base_url: str) -> str | None:
        root, error = xml.parse(xml.decode(file.body))
        if root is None or not (wsdl_format(root) or xml.split_tag(root)[1] == "schema"):
            return "it is neither WSDL nor XML Schema"
        if error:
            self._notes.problem(f"Malformed XML in the import {file.url} {error}")
        self._add_root(root, base_url)
        return None

    def _add_root(self, root: xml.Element, base_url: str) -> None:
        self._roots.append(root)
        self._want((join(base_url, each) or each).partition("#")[0] for each in import_locations(root))

    def _describe(self) -> Description:
        return describe_wsdl(self._format, self._roots, self._notes)


def import_failure(url: str) -> str:
    """How the problem about this import begins."""
    return f"The import {url} failed: "


def recognise(file: File, base_url: str | None = None) -> DocumentReader | None:
    """The service description in this file, if it holds one. Its URL and content type play no part."""
    if len(file.body) > MAX_BYTES:
        return None
    text, base_url = xml.decode(file.body), base_url or file.url
    if xml.root_name(text) in ("definitions", "description"):
        root, error = xml.parse(text)
        if root is not None and (format_ := wsdl_format(root)):
            return WsdlDocument(file, base_url, format_, root, error)
        return None
    api, error = load_openapi(text)
    if api is not None:
        return OpenApiDocument(file, base_url, api, error)
    roots = embedded_documents(text)
    return EmbeddedDocument(file, base_url, roots) if roots else None
