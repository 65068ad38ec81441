import json

import pytest
import yaml

from jslinks.catalogue.changes import compare
from jslinks.catalogue.model import operation_names, operations_of
from tests.catalogue.documents import PETS, describe, read

START = "openapi: 3.1.0\ninfo: {title: Pots}\n"


def api(operation=(), **parts):
    paths = {"/pots": {"post": {"operationId": "addPot", **dict(operation)}}}
    return json.dumps({"openapi": "3.1.0", "info": {"title": "Pots"}, "paths": paths, **parts})


def named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def with_body(schema, **schemas):
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    return api({"requestBody": body}, components={"schemas": schemas})


def with_parameter(place="query", required=True, **schema):
    parameter = {"name": "state", "in": place, "required": required, "schema": {"type": "string", **schema}}
    return api({"parameters": [parameter]})


@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump])
def test_openapi(write):
    description = describe(write(PETS))
    get, put = operations_of(description)
    media = {"media_types": ["application/json"]}
    assert (get["name"], get["http"], put["name"]) == ("getPet", "GET /pets/{id}", "PUT /pets/{id}")
    assert put["input"] == [
        {"name": "id", "type": "integer", "place": "path"},
        {"name": "body", "type": "Pet", "optional": True, "place": "body", **media},
    ]
    assert get["output"] == [{"name": "200", "type": "Pet", **media}]
    assert get["faults"] == [{"name": "404", "parameters": []}]
    assert description["types"] == {"Pet": {"fields": [{"name": "kin", "type": "Pet", "repeated": True}]}}
    assert description["services"][0]["endpoints"] == ["http://127.0.0.1/v2"]


def test_swagger():
    description = describe("""swagger: 2.0
info: {title: Old, version: 1.10}
host: 127.0.0.1:81
basePath: /api
paths: {/on: {get: {parameters: [{name: n, in: query, type: integer, enum: [1, 2]}]}}}""")
    assert (description["format"], operation_names(description)) == ("swagger-2", ["GET /on"])
    assert description["services"][0]["endpoints"] == ["http://127.0.0.1:81/api"]
    assert operations_of(description)[0]["input"] == [
        {"name": "n", "type": "integer", "optional": True, "values": ["1", "2"], "place": "query"}
    ]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"oneOf": [named("Cat"), named("Dog")]}, "Cat or Dog"),
        ({"anyOf": [named("Cat"), {"type": "null"}]}, "Cat"),
        ({"allOf": [named("Cat"), {"description": "A cat."}]}, "Cat"),
        ({"type": "object", "additionalProperties": named("Dog")}, "map of Dog"),
        ({"type": ["string", "integer"]}, "string or integer"),
        ({"type": "string", "properties": {"stray": {}}}, "string"),
        ({}, "any"),
    ],
)
def test_a_type_in_a_few_words(schema, expected):
    text = with_body(schema, Cat={"properties": {"lives": {}}}, Dog={"properties": {"breed": {}}})
    assert operations_of(describe(text))[0]["input"][0]["type"] == expected


def test_a_named_choice_lists_its_alternatives():
    text = with_body(named("Pet"), Pet={"oneOf": [named("Cat"), {"type": "string"}]}, Cat={"type": "object"})
    assert describe(text)["types"]["Pet"] == {"fields": [], "one_of": ["Cat", "string"]}


def test_servers_webhooks_and_responses_with_no_body():
    description = describe(
        START
        + """
servers: [{url: "https://{tenant-id}.pots.test", variables: {tenant-id: {default: demo}}}]
paths:
  /files:
    servers: [{url: /uploads}]
    delete: {responses: {204: {description: Gone.}, 404: {description: No such file.}}}
webhooks: {fired: {post: {operationId: potFired}}}"""
    )
    delete, hook = operations_of(description)
    assert description["services"][0]["endpoints"] == ["https://demo.pots.test", "http://127.0.0.1/uploads"]
    assert delete["endpoints"] == ["http://127.0.0.1/uploads"]
    assert delete["output"] == [{"name": "204", "type": "none", "documentation": "Gone."}]
    assert delete["faults"] == [{"name": "404", "parameters": [], "documentation": "No such file."}]
    assert (hook["name"], hook["webhook"]) == ("potFired", True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x-a: &n One\nx-b: &n Two\npaths: {/p: {get: {description: *n}}}", "Two"),
        ("paths:\n /p:\n  get:\n   description: |\n    \tTwo", "Two"),
        ("x-a: &n {description: Two, operationId: x}\npaths: {/p: {get: {<<: *n}}}", "Two"),
        ("x-a: &n {description: One}\npaths: {/p: {get: {description: Two, <<: [*n]}}}", "Two"),
    ],
    ids=["anchor twice", "tab in block text", "merge key", "merge key overridden"],
)
def test_valid_yaml(text, expected):
    description = describe(START + text)
    assert (operations_of(description)[0]["documentation"], description["problems"]) == (expected, [])


def test_aliases_cannot_multiply_a_document_without_bound():
    levels = "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
    assert "its aliases expand" in describe(f"{START}x-0: &a0 x\n{levels}")["problems"][0]


def test_references_into_other_files():
    imports = {
        "http://127.0.0.1/parts/pot.yaml": """Pot:
          allOf: [$ref: 'gone.yaml#/Base']
          properties: {lid: {$ref: lid.json}}""",
        "http://127.0.0.1/parts/lid.json": json.dumps({"properties": {"pot": {"$ref": "pot.yaml#/Pot"}}}),
    }
    description = describe(with_body({"$ref": "parts/pot.yaml#/Pot"}), imports=imports)
    assert description["types"] == {
        "Pot": {"fields": [{"name": "lid", "type": "lid", "optional": True}], "unknown_bases": ["Base"]},
        "lid": {"fields": [{"name": "pot", "type": "Pot", "optional": True}]},
    }
    assert description["problems"] == ["The import http://127.0.0.1/parts/gone.yaml failed: HTTP 404."]


@pytest.mark.parametrize(
    "text",
    [
        f"window.onload = function() {{ var options = {{'swaggerDoc': {api()}}}; }}",
        f"<html><script>Redoc.init(JSON.parse({json.dumps(api())}))</script>",
        f'<html><script id="api-reference" type="application/json">{api()}</script>',
        "SwaggerUIBundle({spec: {openapi: '3.0.0', info: {title: `Pots`}, "
        "paths: {'/pots': {post: {operationId: 'addPot', deprecated: !1}}}}})",
    ],
    ids=range(4),
)
def test_a_document_inside_its_viewer(text):
    assert operation_names(describe(text)) == ["addPot"]


def test_a_document_that_a_page_only_shows_is_none():
    assert read(f"<html><pre>{api()}</pre>") is None


@pytest.mark.parametrize(
    ("old", "new", "details"),
    [
        (with_parameter("header"), with_parameter("query"), ["input: state moved from header to query"]),
        (with_parameter(enum=["a"]), with_parameter(enum=["a", "b"]), ["input: state: value b added"]),
        (with_parameter(enum=["b", "a"]), with_parameter(enum=["a", "b"]), []),
        (
            with_parameter(required=False),
            with_parameter(),
            ["input: state changed from optional string to string"],
        ),
        (
            with_body(named("Pot"), Pot={"properties": {"lid": named("Lid")}}, Lid={"properties": {"a": {}}}),
            with_body(named("Pot"), Pot={"properties": {"lid": named("Lid")}}, Lid={"properties": {"b": {}}}),
            ["type Lid: a removed", "type Lid: b added"],
        ),
    ],
    ids=range(5),
)
def test_a_change_is_named(old, new, details):
    altered = compare(describe(old), describe(new))["altered"]
    assert [detail for each in altered for detail in each["details"]] == details
