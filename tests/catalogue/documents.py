"""Small documents to test with, and the ways to read and store them."""

from xml.sax.saxutils import escape, quoteattr

from jslinks.catalogue.model import File
from jslinks.catalogue.reading.document import recognise
from jslinks.catalogue.store import queries, writer
from jslinks.catalogue.store.search import Finder

URL = "http://127.0.0.1/weather?wsdl"
NAMESPACES = """xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
  xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:tns="urn:test" targetNamespace="urn:test\""""

PET = {"$ref": "#/components/schemas/Pet"}
PETS = {
    "openapi": "3.1.0",
    "info": {"title": "Pets", "description": "Cats and dogs"},
    "servers": [{"url": "/{version}", "variables": {"version": {"default": "v2"}}}],
    "paths": {
        "/pets/{id}": {
            "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}],
            "get": {
                "operationId": "getPet",
                "summary": "One pet",
                "responses": {"200": {"content": {"application/json": {"schema": PET}}}, "404": {}},
            },
            "put": {"requestBody": {"content": {"application/json": {"schema": PET}}}},
        }
    },
    "components": {
        "schemas": {"Pet": {"required": ["kin"], "properties": {"kin": {"type": "array", "items": PET}}}}
    },
}


def definitions(content):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<definitions {NAMESPACES}>\n{content}\n</definitions>\n'


def schema(content):
    return f"""<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:tns="urn:test"
      targetNamespace="urn:test">{content}</xs:schema>"""


def wsdl(
    name="Forecasts", operations=("GetWeatherByZip",), about="", address=None, zip_type="string", extra=""
):
    elements = "".join(
        f"""<xs:element name="{each}"><xs:complexType><xs:sequence>
          <xs:element name="zip" type="xs:{zip_type}"/></xs:sequence></xs:complexType></xs:element>"""
        for each in operations
    )
    messages = "".join(
        f'<message name="{each}"><part name="parameters" element="tns:{each}"/></message>'
        for each in operations
    )
    abstract = "".join(
        f'<operation name="{each}"><input message="tns:{each}"/></operation>' for each in operations
    )
    return definitions(f"""{extra}<types>{schema(elements)}</types>{messages}
      <portType name="Port">{abstract}</portType>
      <binding name="Soap" type="tns:Port"><soap:binding style="document"/></binding>
      <service name={quoteattr(name)}><documentation>{escape(about)}</documentation>
        <port name="Main" binding="tns:Soap">
          <soap:address location={quoteattr(address or "http://127.0.0.1/soap")}/></port>
      </service>""")


def read(content, url=URL, imports=None):
    """`imports` maps URLs to texts; any other import fails."""
    document = recognise(File(url, content.encode() if isinstance(content, str) else content))
    while document and (wanted := document.take_imports()):
        for each in wanted:
            text = (imports or {}).get(each)
            if reason := document.add_import(File(each, text.encode())) if text else "HTTP 404":
                document.fail_import(each, reason)
    return document and document.read()


def describe(content, **options):
    return read(content, **options).description


def store(database, content, url=URL, found_on="http://127.0.0.1/", **options):
    reading = read(content, url, **options)
    with database.write() as connection:
        return writer.save(connection, reading, found_on)


def search(database, query="", **filters):
    with database.read() as connection:
        return Finder(connection, query).results(filters, 0, 500)["services"]


def entries(database):
    with database.read() as connection:
        return [queries.entry(connection, each) for each in sorted(s["id"] for s in search(database))]
