"""What changed between two versions of a description."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict

from jslinks.catalogue.model import (
    DataType,
    Description,
    Operation,
    Parameter,
    actions_of,
    parameters_of,
    prose_of,
    protocols_of,
    types_held,
    types_in,
)

MAX_DETAILS = 30
_MAX_NAMED = 10
_LISTS = {
    "values": "value",
    "one_of": "choice",
    "media_types": "media type",
    "endpoints": "endpoint",
    "callbacks": "callback",
}


class Altered(TypedDict):
    name: str
    details: list[str]


class Changes(TypedDict):
    added: list[str]
    removed: list[str]
    altered: list[Altered]
    other: list[str]
    """Changes that are not to operations: endpoints, protocols, the name, the documentation."""


def compare(old: Description, new: Description) -> Changes:
    changes = Changes(added=[], removed=[], altered=[], other=_other_changes(old, new))
    ordered = new["format"].startswith("wsdl")  # XML has its fields in order, and JSON does not.
    type_details = _type_details(old, new, ordered)
    before, after = _by_name(old), _by_name(new)
    actions_before, actions_after = actions_of(old), actions_of(new)
    for name in {**before, **after}:
        # An overload that stayed as it was is paired with itself, whatever its position.
        kept = after[name].keys() & before[name].keys()
        gone = [operation for key, operation in before[name].items() if key not in kept]
        come = [operation for key, operation in after[name].items() if key not in kept]
        if len(gone) > len(come):
            changes["removed"].append(name)
        elif len(come) > len(gone):
            changes["added"].append(name)
        pairs = [(before[name][key], after[name][key]) for key in sorted(kept)]
        pairs += zip(gone, come, strict=False)
        details: list[str] = []
        for was, now in pairs:
            details += _operation_details(was, now, ordered)
            details += [each for used in types_in(parameters_of(now)) for each in type_details.get(used, ())]
        if pairs:
            details += _action_details(actions_before.get(name, []), actions_after.get(name, []))
        if details := list(dict.fromkeys(details)):
            if len(details) > MAX_DETAILS:
                details[MAX_DETAILS:] = ["and more"]
            changes["altered"].append(Altered(name=name, details=details))
    return changes


def _by_name(description: Description) -> defaultdict[str, dict[str, Operation]]:
    """Overloads, and the same operation in several port types, share a name; each has a key of its own."""
    operations: defaultdict[str, dict[str, Operation]] = defaultdict(dict)
    for port_type in description["port_types"]:
        for operation in port_type["operations"]:
            key = operation.get("http") or repr((operation["input"], operation["output"]))
            operations[operation["name"]][key] = operation
    return operations


def _action_details(old: list[str], new: list[str]) -> list[str]:
    """A binding that came or went, with its action, is a change of protocol."""
    gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
    if not (gone and come):
        return []
    return [f"the action changed from {_listed(gone) or 'none'} to {_listed(come) or 'none'}"]


def _type_details(old: Description, new: Description, ordered: bool) -> dict[str, dict[str, None]]:
    """For each type, what changed in it and in the types that it holds."""
    holders = defaultdict(set)
    for name, data_type in new["types"].items():
        for held in types_held(data_type):
            holders[held].add(name)
    reached: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, data_type in new["types"].items():
        for detail in _data_type_details(old["types"].get(name, data_type), data_type, ordered):
            sentence, queue = f"type {name}: {detail}", [name]
            for each in queue:
                if sentence not in reached[each] and len(reached[each]) <= MAX_DETAILS:
                    reached[each][sentence] = None
                    queue += holders[each]
    return reached


def _data_type_details(old: DataType, new: DataType, ordered: bool) -> list[str]:
    if old == new:
        return []
    return [*_field_details(old["fields"], new["fields"], ordered), *_attribute_details(old, new)]


def _operation_details(old: Operation, new: Operation, ordered: bool) -> Iterator[str]:
    before, after = _messages(old), _messages(new)
    for role in {**before, **after}:
        if role in before and role in after:
            yield from (f"{role}: {detail}" for detail in _field_details(before[role], after[role], ordered))
        else:
            yield f"{role} {'added' if role in after else 'removed'}"
    faults = {fault["name"]: fault for fault in old["faults"]}
    for fault in new["faults"]:
        details = _attribute_details(faults.get(fault["name"], fault), fault)
        yield from (f"fault {fault['name']}: {detail}" for detail in details)
    if old.get("http") != new.get("http"):
        yield f"moved from {old.get('http')} to {new.get('http')}"
    yield from _attribute_details(old, new)


def _messages(operation: Operation) -> dict[str, list[Parameter]]:
    messages = {"input": operation["input"], "output": operation["output"]}
    messages.update((f"fault {fault['name']}", fault["parameters"]) for fault in operation["faults"])
    return {role: message for role, message in messages.items() if message is not None}


def _field_details(old: list[Parameter], new: list[Parameter], ordered: bool) -> list[str]:
    if old == new:
        return []
    before, after = ({(each["name"], each.get("place")): each for each in side} for side in (old, new))
    gone = {key[0]: key for key in before if key not in after}
    details = []
    for key, field in after.items():
        name, place = key
        if (old_key := key if key in before else gone.pop(name, None)) is None:
            details.append(f"{name} added")
            continue
        was = before.pop(old_key)
        if old_key != key:
            details.append(f"{name} moved from {old_key[1] or 'unknown'} to {place or 'unknown'}")
        if _signature(was) != _signature(field):
            details.append(f"{name} changed from {_signature(was)} to {_signature(field)}")
        details += [f"{name}: {each}" for each in _attribute_details(was, field, but="one_of")]
    details[:0] = [f"{name} removed" for name, _ in before]
    is_reordered = ordered and [each["name"] for each in old] != [each["name"] for each in new]
    return details or (["the order changed"] if is_reordered else [])


def _signature(parameter: Parameter) -> str:
    kind = " or ".join(sorted(parameter.get("one_of", ()))) or parameter["type"] or "unknown"
    if parameter.get("repeated"):
        kind = f"({kind})[]" if " or " in kind else f"{kind}[]"
    return f"optional {kind}" if parameter.get("optional") else kind


def _attribute_details(old: Mapping[str, Any], new: Mapping[str, Any], but: str = "") -> Iterator[str]:
    """What operations, parameters, faults and types have in common."""
    for key, noun in _LISTS.items():
        if key != but and old.get(key) != new.get(key):
            before, after = dict.fromkeys(old.get(key, ())), dict.fromkeys(new.get(key, ()))
            for verb, side, other in (("removed", before, after), ("added", after, before)):
                if items := [each or '""' for each in side if each not in other]:
                    yield f"{noun}{'s' if len(items) > 1 else ''} {_listed(items)} {verb}"
    for key in ("base", "format", "default"):
        if old.get(key) != new.get(key):
            yield f"the {key} changed from {old.get(key, 'none')} to {new.get(key, 'none')}"
    if old.get("deprecated") != new.get("deprecated"):
        yield "now deprecated" if new.get("deprecated") else "no longer deprecated"
    if old.get("documentation", "").split() != new.get("documentation", "").split():
        yield "the documentation changed"


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MAX_NAMED:,} more" if len(items) > _MAX_NAMED else ""
    return ", ".join(items[:_MAX_NAMED]) + more


def _other_changes(old: Description, new: Description) -> list[str]:
    before, after = _facts(old), _facts(new)
    changes = [f"{fact} removed" for fact in before if fact not in after]
    changes += [f"{fact} added" for fact in after if fact not in before]
    variables = dict(_variables(old))
    for template, now in _variables(new):
        details = _field_details(variables.get(template, now), now, ordered=False)
        changes += [f"Endpoint {template}: {detail}" for detail in details]
    styles = {binding["name"]: binding["style"] for binding in old["bindings"]}
    for binding in new["bindings"]:
        if (style := styles.get(binding["name"], binding["style"])) != binding["style"]:
            changes.append(f"Binding {binding['name']}: the style changed from {style} to {binding['style']}")
    if old["namespace"] != new["namespace"]:
        changes.append(f"The namespace changed from {old['namespace']} to {new['namespace']}")
    if " ".join(prose_of(old)).split() != " ".join(prose_of(new)).split():
        changes.append("The documentation changed")
    return changes


def _variables(description: Description) -> Iterable[tuple[str, list[Parameter]]]:
    ports = (port for service in description["services"] for port in service["ports"])
    return {port["template"]: port["variables"] for port in ports if "template" in port}.items()


def _facts(description: Description) -> dict[str, None]:
    services = description["services"]
    facts = [f"Service {service['name']}" for service in services]
    facts += [f"Endpoint {endpoint}" for service in services for endpoint in service["endpoints"]]
    facts += [f"Protocol {protocol}" for protocol in protocols_of(description)]
    return dict.fromkeys(facts)
