"""What changed between two versions of a description."""

from collections import defaultdict
from typing import TypedDict

from jslinks.catalogue.model import Description, Operation, Parameter, parameters_of, prose_of, protocols_of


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
    altered_types = _altered_types(old, new)
    before, after = _by_name(old), _by_name(new)
    actions_before, actions_after = _actions(old), _actions(new)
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
        details = [detail for pair in pairs for detail in _details(*pair, altered_types)]
        actions = actions_before.get(name), actions_after.get(name)
        if pairs and actions[0] and actions[1] and not (actions[0] <= actions[1] or actions[1] <= actions[0]):
            details.append("the action changed")
        if details:
            changes["altered"].append(Altered(name=name, details=list(dict.fromkeys(details))))
    return changes


def _by_name(description: Description) -> defaultdict[str, dict[str, Operation]]:
    """Overloads, and the same operation in several port types, share a name; each has a key of its own."""
    operations: defaultdict[str, dict[str, Operation]] = defaultdict(dict)
    for port_type in description["port_types"]:
        for operation in port_type["operations"]:
            operations[operation["name"]][repr((operation["input"], operation["output"]))] = operation
    return operations


def _actions(description: Description) -> dict[str, set[str]]:
    actions = defaultdict(set)
    for binding in description["bindings"]:
        for operation in binding["operations"]:
            actions[operation["name"]].add(operation["action"])
    return actions


def _altered_types(old: Description, new: Description) -> dict[str, str]:
    """Each type that changed or holds one that did, with the name of the one that changed."""
    holders = defaultdict(list)
    for name, data_type in new["types"].items():
        for held in [data_type.get("base"), *(field["type"] for field in data_type["fields"])]:
            holders[held].append(name)
    queue = [
        name for name, data_type in new["types"].items() if old["types"].get(name, data_type) != data_type
    ]
    causes = {name: name for name in queue}
    for name in queue:
        for holder in holders[name]:
            if holder not in causes:
                causes[holder] = causes[name]
                queue.append(holder)
    return causes


def _details(old: Operation, new: Operation, altered_types: dict[str, str]) -> list[str]:
    details = _message_details("input", old["input"], new["input"])
    details += _message_details("output", old["output"], new["output"])
    old_faults, new_faults = ({f["name"]: f["parameters"] for f in each["faults"]} for each in (old, new))
    for name in {**old_faults, **new_faults}:
        details += _message_details(f"fault {name}", old_faults.get(name), new_faults.get(name))
    used = (parameter["type"] for parameter in parameters_of(new))
    details += [f"the type {altered_types[name]} changed" for name in used if name in altered_types]
    if old.get("http") != new.get("http"):
        details.append(f"moved from {old.get('http')} to {new.get('http')}")
    if old["documentation"] != new["documentation"]:
        details.append("the documentation changed")
    return details


def _message_details(role: str, old: list[Parameter] | None, new: list[Parameter] | None) -> list[str]:
    if old == new:
        return []
    if old is None or new is None:
        return [f"{role} {'added' if old is None else 'removed'}"]
    before, after = ({each["name"]: _signature(each) for each in side} for side in (old, new))
    details = [f"{role}: {name} removed" for name in before if name not in after]
    for name, signature in after.items():
        if name not in before:
            details.append(f"{role}: {name} added")
        elif before[name] != signature:
            details.append(f"{role}: {name} changed from {before[name]} to {signature}")
    return details or [f"{role}: the order changed"]


def _signature(parameter: Parameter) -> str:
    optional, repeated = parameter.get("optional", False), parameter.get("repeated", False)
    return "optional " * optional + (parameter["type"] or "unknown") + "[]" * repeated


def _other_changes(old: Description, new: Description) -> list[str]:
    before, after = _facts(old), _facts(new)
    changes = [f"{fact} removed" for fact in before if fact not in after]
    changes += [f"{fact} added" for fact in after if fact not in before]
    if old["namespace"] != new["namespace"]:
        changes.append(f"The namespace changed from {old['namespace']} to {new['namespace']}")
    if prose_of(old) != prose_of(new):
        changes.append("The documentation changed")
    return changes


def _facts(description: Description) -> dict[str, None]:
    services = description["services"]
    facts = [f"Service {service['name']}" for service in services]
    facts += [f"Endpoint {endpoint}" for service in services for endpoint in service["endpoints"]]
    facts += [f"Protocol {protocol}" for protocol in protocols_of(description)]
    return dict.fromkeys(facts)
