"""The catalogue: parsing against zeep, and the site's answers as the catalogue grows tenfold."""

import argparse
import http.client
import random
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import zeep
from scrapy.settings import Settings

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.network import free_port, serving
from benchmarks.harness.table import print_table, progress
from jslinks.catalogue.categories import default_keywords
from jslinks.catalogue.model import File
from jslinks.catalogue.reading.document import Reading, recognise
from jslinks.catalogue.store.opening import open_catalogue
from jslinks.catalogue.store.writer import known_urls, save

URL = "http://127.0.0.1/service?wsdl"
BATCH = 1000
VERBS = ("Get", "List", "Create", "Update", "Delete", "Find", "Check", "Send")
TOPICS = [
    [word.strip().title() for word in line.partition(":")[2].split(",") if word.strip().isalpha()]
    for line in default_keywords().splitlines()
    if ":" in line and not line.startswith("#")
]
PAGES = {
    "front page": "/",
    "a category": "/?category=Weather",
    "two filters": "/?category=Weather&status=up",
    "search, a rare word": "/?q=unit77",
    "search, a common word": "/?q=weather",
    "search, a word in every service": "/?q=service",
    "search, two words and a filter": "/?q=get+forecast&format=wsdl-1.1",
    "search, the inside of a name": "/?q=etforec",
    "search, one letter": "/?q=e",
    "search, a common word on one host": "/?q=service&host=host7.test",
    "search, two words that never meet": "/?q=weather+invoice",
    "search, no match": "/?q=getnothing",
    "a service": "/services/50",
    "API search": "/api/services?q=weather",
    "API service": "/api/services/50",
}


def generate(number: int, operation_count: int) -> bytes:
    """A document/literal WSDL 1.1 document, as ASP.NET and JAX-WS write them."""
    choice = random.Random(number).choice
    nouns = choice(TOPICS)
    names = [f"{choice(VERBS)}{choice(nouns)}{n}" for n in range(operation_count)]
    fields = "".join(f'<xs:element name="field{n}" type="xs:string" minOccurs="0"/>' for n in range(4))
    elements = messages = abstract = bound = ""
    for name in names:
        for message in (name, f"{name}Response"):
            elements += f"""<xs:element name="{message}"><xs:complexType><xs:sequence>{fields}
                </xs:sequence></xs:complexType></xs:element>"""
            messages += f'<message name="{message}"><part name="parameters" element="t:{message}"/></message>'
        abstract += f"""<operation name="{name}"><documentation>Works on one {choice(nouns)}.</documentation>
            <input message="t:{name}"/><output message="t:{name}Response"/></operation>"""
        bound += f"""<operation name="{name}"><soap:operation soapAction="urn:{name}"/>
            <input><soap:body use="literal"/></input>
            <output><soap:body use="literal"/></output></operation>"""
    return f"""<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t" targetNamespace="urn:t"
        xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" xmlns:xs="http://www.w3.org/2001/XMLSchema">
        <types><xs:schema targetNamespace="urn:t">{elements}</xs:schema></types>{messages}
        <portType name="Port">{abstract}</portType>
        <binding name="Soap" type="t:Port">
        <soap:binding transport="http://schemas.xmlsoap.org/soap/http"/>{bound}</binding>
        <service name="{choice(nouns)}Service"><documentation>Run by unit {number}.</documentation>
        <port name="Main" binding="t:Soap"><soap:address location="http://127.0.0.1/{number}"/></port>
        </service></definitions>""".encode()


def read(body: bytes, url: str = URL) -> Reading:
    document = recognise(File(url, body))
    assert document is not None
    return document.read()


class OneDocument(zeep.Transport):
    """Serves zeep a document from memory, and no import."""

    body = b""

    def load(self, url: str) -> bytes:
        if url != URL:
            raise OSError(f"{url} is not fetched")
        return self.body


TRANSPORT = OneDocument()


def read_with_zeep(body: bytes) -> object:
    TRANSPORT.body = body
    return zeep.wsdl.Document(URL, TRANSPORT, settings=zeep.Settings(strict=False))


def zeep_reads(body: bytes) -> bool:
    try:
        return bool(read_with_zeep(body).port_types)
    except Exception:
        return False


def cpu_ms(parse: Callable[[bytes], object], bodies: list[bytes], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.process_time()
        for body in bodies:
            parse(body)
        times.append(time.process_time() - start)
    return min(times) * 1000


def parsing_rows(folder: Path | None, rounds: int) -> Iterator[tuple[str, int, float, float, float]]:
    sets = {
        "100 generated, 10 operations each": [generate(n, 10) for n in range(100)],
        "1 generated, 2,000 operations": [generate(0, 2000)],
    }
    if folder:
        bodies = list(filter(zeep_reads, (path.read_bytes() for path in sorted(folder.rglob("*.wsdl")))))
        sets[f"{len(bodies)} of the folder's, that zeep reads"] = bodies
    for name, bodies in sets.items():
        ours, theirs = cpu_ms(read, bodies, rounds), cpu_ms(read_with_zeep, bodies, rounds)
        yield name, sum(map(len, bodies)) // 1000, ours, theirs, theirs / ours


def catalogue_of(size: int) -> Path:
    """Filling takes longer than all the rest, so it is kept, and goes on from where it was stopped."""
    file = cache_folder("catalogue") / f"{size}.db"
    with closing(open_catalogue(Settings({"JSLINKS_DATABASE_URL": str(file)}))) as database:
        with database.read() as connection:
            stored = len(known_urls(connection))
        for start in range(stored, size, BATCH):
            progress(f"Storing services: {start:,} of {size:,}")
            with database.write() as connection:
                for n in range(start, min(start + BATCH, size)):
                    save(connection, read(generate(n, 6), f"http://host{n // 10}.test/{n}?wsdl"), None)
    return file


def answer_ms(connection: http.client.HTTPConnection, path: str) -> float:
    start = time.perf_counter()
    connection.request("GET", path)
    response = connection.getresponse()
    response.read()
    assert response.status == 200, path
    return (time.perf_counter() - start) * 1000


def site_rows(sizes: tuple[int, int], rounds: int) -> Iterator[tuple[str, float, float, float]]:
    with ExitStack() as stack:
        ports = []
        for size in sizes:
            file, port = catalogue_of(size), free_port()
            command = [sys.executable, "-m", "jslinks", "catalogue", f"--port={port}"]
            stack.enter_context(
                serving([*command, "-s", f"JSLINKS_DATABASE_URL={file}"], port, file.with_suffix(".log"))
            )
            ports.append(port)
        clients = [stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", p))) for p in ports]
        for name, path in PAGES.items():
            # In turn, so that a busy machine slows both alike.
            times = [[answer_ms(client, path) for client in clients] for _ in range(rounds)]
            small, large = map(statistics.median, zip(*times, strict=True))
            yield name, small, large, large / small


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run bench catalogue", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 and 1,000 services")
    parser.add_argument("--documents", type=Path, metavar="FOLDER", help="also parse its *.wsdl files")
    options = parser.parse_args(argv)
    warnings.filterwarnings("ignore", module="zeep")

    parsing = list(parsing_rows(options.documents, 2 if options.quick else 5))
    header = ["Documents", "kB", "jslinks, CPU ms", f"zeep {zeep.__version__}, CPU ms", "Times as fast"]
    print_table(header, parsing, "Parsing (target: 2 or more)")

    sizes = (100, 1000) if options.quick else (1000, 10_000)
    site = list(site_rows(sizes, 21 if options.quick else 101))
    header = ["Request", *(f"{size:,} services, ms" for size in sizes), "Ratio"]
    print_table(header, site, "The site, median over HTTP (target: 2 or less)")
    return 0 if min(row[-1] for row in parsing) >= 2 >= max(row[-1] for row in site) else 1
