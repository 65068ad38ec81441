import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from jslinks.catalogue.changes import compare
from jslinks.catalogue.model import File, operation_names, operations_of
from jslinks.catalogue.reading import notes
from jslinks.catalogue.reading.document import recognise
from tests.catalogue.documents import PETS, URL, definitions, describe, read, schema, wsdl

PUBLIC = Path(__file__).parents[3] / "shared/wsdl"
EXPECTED = json.loads((PUBLIC / "expected.json").read_text()) if PUBLIC.exists() else {}

ORDERS = definitions(f"""
<documentation>All   about
  orders.</documentation>
<types>{
    schema('''
  <xs:element name="Place" type="tns:Order"/>
  <xs:element name="Refused" type="xs:string"/>
  <xs:complexType name="Base">
    <xs:sequence><xs:element name="id" type="xs:long"/></xs:sequence></xs:complexType>
  <xs:group name="Payment"><xs:choice>
    <xs:element name="card" type="xs:string"/><xs:element ref="tns:Refused"/></xs:choice></xs:group>
  <xs:complexType name="Order"><xs:complexContent><xs:extension base="tns:Base">
    <xs:sequence><xs:element name="line" type="tns:Line" maxOccurs="unbounded"/><xs:group ref="tns:Payment"/>
    </xs:sequence><xs:attribute name="rush" type="xs:boolean" use="required"/>
  </xs:extension></xs:complexContent></xs:complexType>
  <xs:complexType name="Line"><xs:sequence>
    <xs:element name="size" type="tns:Size"/><xs:element name="part" type="tns:Line" minOccurs="0"/>
  </xs:sequence></xs:complexType>
  <xs:simpleType name="Size"><xs:restriction base="xs:string">
    <xs:enumeration value="S"/><xs:enumeration value="L"/></xs:restriction></xs:simpleType>''')
}</types>
<message name="Place"><part name="parameters" element="tns:Place"/></message>
<message name="Refused"><part name="fault" element="tns:Refused"/></message>
<message name="ById"><part name="id" type="xs:long"/></message>
<message name="ByName"><part name="name" type="xs:string"/></message>
<portType name="Orders">
  <operation name="Place"><documentation>Places <b>one</b>.</documentation>
    <input message="tns:Place"/><output message="tns:ById"/>
    <fault name="No" message="tns:Refused"/></operation>
  <operation name="Find"><input message="tns:ById"/></operation>
  <operation name="Find"><input message="tns:ByName"/></operation>
</portType>
<binding name="B" type="tns:Orders" xmlns:s12="http://schemas.xmlsoap.org/wsdl/soap12/">
  <s12:binding style="rpc"/>
  <operation name="Place"><s12:operation soapAction="urn:place"/></operation></binding>
<service name="Shop"><port name="P" binding="tns:B"><soap:address location="/orders"/></port></service>""")

ROOMS = f"""<description xmlns="http://www.w3.org/ns/wsdl" xmlns:tns="urn:test" targetNamespace="urn:test"
    xmlns:ws="http://www.w3.org/ns/wsdl/soap">
  <types>{schema('<xs:element name="day" type="xs:date"/><xs:element name="why" type="xs:string"/>')}</types>
  <interface name="Base"><fault name="Full" element="tns:why"/></interface>
  <interface name="Rooms" extends="tns:Base"><operation name="Book">
    <input element="tns:day"/><output element="#none"/><outfault ref="tns:Full"/></operation></interface>
  <binding name="B" interface="tns:Rooms" type="http://www.w3.org/ns/wsdl/soap" ws:version="1.1">
    <operation ref="tns:Book" ws:action="urn:book"/></binding>
  <service name="Hotel"><endpoint name="E" binding="tns:B" address="http://127.0.0.1/rooms"/></service>
</description>"""


@pytest.mark.parametrize("name", EXPECTED)
def test_public_documents(name):
    description = describe((PUBLIC / name).read_bytes())
    assert {
        "services": [service["name"] for service in description["services"]],
        "port_types": {p["name"]: [o["name"] for o in p["operations"]] for p in description["port_types"]},
    } == EXPECTED[name]


def test_wsdl_1():
    description = describe(ORDERS)
    place, by_id, by_name = operations_of(description)
    assert place == {
        "name": "Place",
        "documentation": "Places one.",
        "input": [
            {"name": "id", "type": "long"},
            {"name": "line", "type": "Line", "repeated": True},
            {"name": "card", "type": "string", "optional": True},
            {"name": "Refused", "type": "string", "optional": True},
            {"name": "rush", "type": "boolean"},
        ],
        "output": [{"name": "id", "type": "long"}],
        "faults": [{"name": "No", "parameters": [{"name": "Refused", "type": "string"}]}],
    }
    assert [(each["name"], each["input"][0]["name"], each["output"]) for each in (by_id, by_name)] == [
        ("Find", "id", None),
        ("Find", "name", None),
    ]
    assert description["types"]["Size"] == {"fields": [], "base": "string", "values": ["S", "L"]}
    assert description["services"][0]["endpoints"] == ["http://127.0.0.1/orders"]
    assert description["bindings"] == [
        {
            "name": "B",
            "port_type": "Orders",
            "protocol": "SOAP 1.2",
            "style": "rpc",
            "operations": [{"name": "Place", "action": "urn:place"}],
        }
    ]
    assert (description["documentation"], description["problems"]) == ("All about orders.", [])


def test_wsdl_2():
    description = describe(ROOMS)
    [book] = operations_of(description)
    assert (book["input"], book["output"]) == ([{"name": "day", "type": "date"}], [])
    assert book["faults"] == [{"name": "Full", "parameters": [{"name": "why", "type": "string"}]}]
    assert description["services"][0]["ports"] == [
        {"name": "E", "address": "http://127.0.0.1/rooms", "binding": "B", "protocol": "SOAP 1.1"}
    ]
    assert (description["format"], description["problems"]) == ("wsdl-2.0", [])


@pytest.mark.parametrize(
    ("content", "names", "unknown"),
    [
        (
            '<xs:complexContent><xs:extension base="tns:Call">{own}</xs:extension></xs:complexContent>',
            ["own"],
            True,
        ),
        ('<xs:sequence><xs:group ref="tns:Call"/>{own}</xs:sequence>', ["own"], True),
        ('<xs:simpleContent><xs:extension base="tns:Call"/></xs:simpleContent>', ["value"], False),
    ],
)
def test_a_missing_base_adds_no_field(content, names, unknown):
    own = '<xs:sequence><xs:element name="own" type="xs:int"/></xs:sequence>'
    types = schema(f'<xs:complexType name="T">{content.format(own=own)}</xs:complexType>')
    description = describe(
        definitions(f"""<types>{types}</types><message name="M"><part name="p" type="tns:T"/></message>
          <portType name="P"><operation name="Op"><input message="tns:M"/></operation></portType>""")
    )
    described = description["types"]["T"]
    assert [field["name"] for field in described["fields"]] == names
    assert described.get("unknown_bases") == (["Call"] if unknown else None)


SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "UTF-16, declared UTF-8": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-8, declared UTF-16": lambda text: text.replace("UTF-8", "utf-16").encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank line": lambda text: f"\n{text}".encode(),
    "all at once": lambda text: f"\n \n{text}\n".replace("\n", "\r\n").encode("utf-16"),
}
CHINESE = wsdl("天气", about="第一行\n第二行")
CHINESE_API = PETS | {"info": {"title": "宠物"}}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(
    "text",
    [
        CHINESE,
        ROOMS,
        json.dumps(CHINESE_API, ensure_ascii=False),
        yaml.safe_dump(CHINESE_API, allow_unicode=True),
    ],
    ids=["wsdl1", "wsdl2", "json", "yaml"],
)
def test_however_it_was_saved_it_reads_the_same(way, text):
    assert read(SAVED[way](text))[:2] == read(text)[:2]


@pytest.mark.parametrize("start", ["", "\r\n"])
def test_a_declared_encoding(start):
    assert describe((start + CHINESE.replace("UTF-8", "GB2312")).encode("gbk")) == describe(CHINESE)


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"<html><body><pre>{wsdl()}</pre></body></html>",
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>',
        schema(""),
        '{"name": "app", "dependencies": {"swagger": "2.0.1"}}',
        "Write this:\nopenapi: 3.0.0\n: [",
        '{"x": "' + "[" * 100_000,
    ],
    ids=range(7),
)
def test_other_files_are_not_documents(text):
    assert read(text) is None


def test_split_and_cyclic_imports():
    main = definitions("""<import location="parts/abstract.wsdl"/>
      <service name="S"><port name="P" binding="tns:B"><soap:address location="http://127.0.0.1/s"/></port></service>""")
    abstract = definitions(f"""<import location="../weather?WSDL"/><import location="abstract.wsdl"/>
      <types>{schema('<xs:include schemaLocation="a.xsd"/>')}</types>
      <message name="M"><part name="p" element="tns:E"/></message>
      <portType name="T"><operation name="Op"><input message="tns:M"/></operation></portType>
      <binding name="B" type="tns:T"/>""")
    imports = {
        "http://127.0.0.1/parts/abstract.wsdl": abstract,
        "http://127.0.0.1/weather?WSDL": main.replace("parts/", "/parts/"),
        "http://127.0.0.1/parts/a.xsd": schema('<xs:include schemaLocation="b.xsd"/>'),
        "http://127.0.0.1/parts/b.xsd": schema(
            '<xs:include schemaLocation="a.xsd"/><xs:element name="E" type="xs:int"/>'
        ),
    }
    description = describe(main, imports=imports)
    assert [each["input"] for each in operations_of(description)] == [[{"name": "E", "type": "int"}]]
    assert (len(description["services"]), description["problems"]) == (1, [])


def test_what_is_missing_is_named():
    text = definitions("""<import location="gone.wsdl"/><import location="login"/>
      <binding name="B" type="tns:T"><operation name="Op"/></binding>""")
    description = describe(text, imports={"http://127.0.0.1/login": "<html>Log in</html>"})
    assert description["problems"] == [
        "The import http://127.0.0.1/gone.wsdl failed: HTTP 404.",
        "The import http://127.0.0.1/login failed: it is neither WSDL nor XML Schema.",
        "The port type T is not defined.",
        "It declares no service, so it has no endpoint.",
    ]
    assert (description["name"], operation_names(description)) == ("weather", ["Op"])


def test_local_files_are_never_read(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("SECRET")
    text = wsdl(about="TEXT", extra=f'<import location="{secret.as_uri()}"/>').replace(
        "TEXT", "&own; &outside;"
    )
    entities = f'<!DOCTYPE d [<!ENTITY own "Ours"><!ENTITY outside SYSTEM "{secret.as_uri()}">]>'
    document = recognise(File(URL, text.replace("?>", f"?>{entities}", 1).encode()))
    assert document.take_imports() == []
    description = document.read().description
    assert "SECRET" not in json.dumps(description)
    assert operation_names(description) == ["GetWeatherByZip"]
    assert (
        f"The import {secret.as_uri()} failed: only HTTP and HTTPS URLs are fetched."
        in description["problems"]
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\n\n" + definitions('<service name="S">\n</wrong>'), "Malformed XML at line 7: "),
        ('{"openapi": "3.0.0",\n"info": }', "Malformed JSON at line 2: "),
        ("openapi: 3.0.0\ninfo: [a\npaths: {}", "Malformed YAML at line 3: "),
        ("openapi: 3.0.0\ninfo: " + "[" * 300 + "]" * 300, "It cannot be read: it is nested more than"),
        (definitions("<a>" * 5000), "Malformed XML at line 4: "),
    ],
    ids=range(5),
)
def test_a_malformed_document_gives_its_line(text, problem):
    assert describe(text)["problems"][0].startswith(problem)


def test_references_cannot_multiply_a_document_without_bound(monkeypatch):
    monkeypatch.setattr(notes, "MAX_PARTS", 1000)
    parts = "".join(f'<part name="p{n}" type="xs:int"/>' for n in range(100))
    operations = '<operation name="Op"><input message="tns:M"/></operation>' * 100
    description = describe(
        definitions(f'<message name="M">{parts}</message><portType name="T">{operations}</portType>')
    )
    assert sum(len(each["input"]) for each in operations_of(description)) == 1000
    assert "left out" in description["problems"][-1]


@given(st.sampled_from([ORDERS, ROOMS, json.dumps(PETS), yaml.safe_dump(PETS)]), st.data())
def test_a_damaged_document_still_reads(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 200))
    reading = read(text[:start] + data.draw(st.text(alphabet='<>&:"{}[]#/ x\0', max_size=3)) + text[end:])
    if reading:
        assert json.loads(json.dumps(reading.description)) == reading.description
        assert reading.description["name"]
        assert not any(compare(reading.description, reading.description).values())


@given(*[st.sets(st.from_regex(r"[A-Za-zé天][a-z0-9_]{0,5}", fullmatch=True), max_size=5)] * 2)
def test_changes_name_exactly_what_came_and_went(old, new):
    changes = compare(
        describe(wsdl(operations=sorted(old))), describe(wsdl(operations=sorted(new, reverse=True)))
    )
    assert changes == {
        "added": sorted(new - old, reverse=True),
        "removed": sorted(old - new),
        "altered": [],
        "other": [],
    }


@pytest.mark.parametrize(
    ("old", "new", "name", "detail"),
    [
        ('value="L"', 'value="XL"', "Place", "type Size: value L removed; type Size: value XL added"),
        (
            'name="size" type="tns:Size"',
            'name="size" type="xs:int"',
            "Place",
            "type Line: size changed from Size to int",
        ),
        (
            'name="name" type="xs:string"',
            'name="name" type="xs:token"',
            "Find",
            "input: name changed from string to token",
        ),
        ('<fault name="No" message="tns:Refused"/>', "", "Place", "fault No removed"),
        ("urn:place", "urn:put", "Place", "the action changed from urn:place to urn:put"),
        ("<b>one</b>", "two", "Place", "the documentation changed"),
    ],
)
def test_an_altered_operation_says_how(old, new, name, detail):
    changes = compare(describe(ORDERS), describe(ORDERS.replace(old, new)))
    assert changes == {
        "added": [],
        "removed": [],
        "altered": [{"name": name, "details": detail.split("; ")}],
        "other": [],
    }
