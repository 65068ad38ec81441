"""Turns XML Schema declarations into parameters and types."""

from collections import deque
from collections.abc import Iterable

from jslinks.catalogue.model import DataType, Parameter
from jslinks.catalogue.reading.notes import Notes
from jslinks.catalogue.reading.xml import Element, Index, attribute, children, local_name, resolve, split_tag

_TYPES = ("complexType", "simpleType")
_CONTAINERS = {"sequence", "all", "choice", "complexContent", "simpleContent", "restriction", "extension"}
_BUILT_IN = ("http://www.w3.org/", "http://schemas.xmlsoap.org/soap/encoding/")
_USUAL_PREFIXES = ("xs:", "xsd:", "s:", "xml:")
_BORROWERS = ("extension", "group", "attributeGroup")


class Schemas:
    def __init__(self, schemas: Iterable[Element], notes: Notes) -> None:
        self._notes = notes
        self._index = Index()
        self._labels: dict[Element, str] = {}
        self._undescribed: deque[Element] = deque()
        for schema in schemas:
            namespace = schema.get("targetNamespace", "")
            for declaration in schema.iterchildren("*"):
                kind = split_tag(declaration)[1]
                self._index.add("type" if kind in _TYPES else kind, namespace, declaration)

    def message(self, at: Element, reference: str, unwrap: bool = True) -> DataType:
        """What a message made of this element carries: the fields inside it, or else the element itself."""
        element = self._find("element", at, reference)
        if element is None:
            return DataType(fields=[Parameter(name=local_name(reference), type="")])
        definition = self._definition(element)
        if unwrap and definition is not None and _has_element_content(definition):
            return self._complex_type(definition, element.get("name", ""))
        return DataType(fields=[self._parameter(element, "element", owner="")])

    def type_name(self, at: Element, reference: str) -> str:
        definition = self._find("type", at, reference)
        return local_name(reference) if definition is None else self._label(definition, local_name(reference))

    def types(self) -> dict[str, DataType]:
        """Every type that the parameters so far lead to."""
        types = {}
        while self._undescribed:
            definition = self._undescribed.popleft()
            label = self._labels[definition]
            is_simple = split_tag(definition)[1] == "simpleType"
            types[label] = (
                self._simple_type(definition) if is_simple else self._complex_type(definition, label)
            )
        return dict(sorted(types.items()))

    def _find(self, kind: str, at: Element, reference: str) -> Element | None:
        found = self._index.find(kind, at, reference)
        is_plainly_built_in = found is None and reference.startswith(_USUAL_PREFIXES)
        if is_plainly_built_in and kind == "type":
            return None
        namespace, name = resolve(at, reference)
        if namespace.startswith(_BUILT_IN):
            # A document's own `string` must not stand in for XML Schema's, unless it only forgot its prefix.
            return found if kind != "type" or (":" not in reference and name[:1].isupper()) else None
        if found is None and not is_plainly_built_in:
            self._notes.problem(f"The {kind} {name} is not defined.")
        return found

    def _definition(self, element: Element) -> Element | None:
        if reference := element.get("type"):
            return self._find("type", element, reference)
        return next(element.iterchildren("{*}complexType", "{*}simpleType"), None)

    def _label(self, definition: Element, name: str) -> str:
        if definition not in self._labels:
            self._labels[definition] = self._notes.type_label(name)
            self._undescribed.append(definition)
        return self._labels[definition]

    def _parameter(self, use: Element, kind: str, owner: str) -> Parameter:
        declaration: Element | None = use
        if reference := use.get("ref"):
            declaration, owner = self._find(kind, use, reference), ""
        name = use.get("name") or local_name(reference)
        parameter = Parameter(name=name, type="")
        if declaration is not None and (type_reference := declaration.get("type")):
            parameter["type"] = self.type_name(declaration, type_reference)
        elif declaration is not None:
            inner = self._definition(declaration)
            label = f"{owner}.{name}" if owner else name
            parameter["type"] = "anyType" if inner is None else self._label(inner, label)
        if use.get("minOccurs") == "0" or (kind == "attribute" and use.get("use") != "required"):
            parameter["optional"] = True
        if _repeats(use):
            parameter["repeated"] = True
        return parameter

    def _complex_type(self, definition: Element, owner: str) -> DataType:
        """Its fields in document order, with inherited ones first and groups spelled out."""
        fields: list[Parameter] = []
        data_type = DataType(fields=fields)
        entered = {definition}
        stack = [(node, False, False) for node in definition.iterchildren("*", reversed=True)]
        while stack and self._notes.spend():
            node, optional, repeated = stack.pop()
            kind = split_tag(node)[1]
            if field := self._field(node, kind, owner):
                self._notes.spend(0, len(field["name"]) + len(field["type"]))
                if optional:
                    field["optional"] = True
                if repeated:
                    field["repeated"] = True
                fields.append(field)
                continue
            inside = list(node.iterchildren("*")) if kind in _CONTAINERS else []
            borrowed = self._borrowed(node, kind, data_type) if kind in _BORROWERS else None
            if borrowed is not None and borrowed not in entered:
                entered.add(borrowed)
                inside[:0] = borrowed.iterchildren("*")
            optional = optional or node.get("minOccurs") == "0" or (kind == "choice" and len(inside) > 1)
            stack += [(inner, optional, repeated or _repeats(node)) for inner in reversed(inside)]
        return data_type

    def _borrowed(self, node: Element, kind: str, into: DataType) -> Element | None:
        """The base type or group whose fields this node brings in. Without one, notes what is known of it."""
        reference = node.get("base" if kind == "extension" else "ref")
        if not reference:
            return None
        found = self._find("type" if kind == "extension" else kind, node, reference)
        if found is not None and split_tag(found)[1] != "simpleType":
            return found
        parent = node.getparent()
        if found is not None or (parent is not None and split_tag(parent)[1] == "simpleContent"):
            into["fields"].append(Parameter(name="value", type=self.type_name(node, reference)))
        elif not (reference.startswith(_USUAL_PREFIXES) or resolve(node, reference)[0].startswith(_BUILT_IN)):
            into.setdefault("unknown_bases", []).append(local_name(reference))
            self._notes.problem(f"The fields inherited from {local_name(reference)} are unknown.")
        return None

    def _field(self, node: Element, kind: str, owner: str) -> Parameter | None:
        if kind == "attribute" and (item_type := attribute(node, "arrayType")):  # A SOAP-encoded array.
            return Parameter(
                name="item", type=self.type_name(node, item_type.partition("[")[0]), repeated=True
            )
        if kind in ("element", "attribute"):
            return self._parameter(node, kind, owner)
        return Parameter(name="any", type="anyType") if kind == "any" else None

    def _simple_type(self, definition: Element) -> DataType:
        data_type = DataType(fields=[])
        for restriction in children(definition, "restriction"):
            if base := restriction.get("base"):
                data_type["base"] = self.type_name(restriction, base)
            if values := [value.get("value", "") for value in children(restriction, "enumeration")]:
                data_type["values"] = values
        for sequence in children(definition, "list"):
            item_type = self.type_name(sequence, sequence.get("itemType", "xs:anyType"))
            data_type["fields"].append(Parameter(name="item", type=item_type, repeated=True))
        return data_type


def _has_element_content(definition: Element) -> bool:
    return split_tag(definition)[1] == "complexType" and definition.find("{*}simpleContent") is None


def _repeats(node: Element) -> bool:
    return node.get("maxOccurs", "1") not in ("0", "1")
