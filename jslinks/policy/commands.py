"""Reads what a URL's path and parameters say that a GET of it does."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from jslinks.policy.phrases import Imperative, order_in
from jslinks.policy.signs import READS, Effect, Verdict, acts, doubt, quoted
from jslinks.policy.words import LOOKS, STRONG, VERBS, is_only, says, terms_of

Parameters = Sequence[tuple[str, str]]

_IDENTIFIER = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{16,}", re.IGNORECASE)
_RECORD = re.compile(r"(?<=[^/][/=])(?:\d+|[0-9a-f-]{16,})(?=$|[/?&;])", re.IGNORECASE)
_ID_KEY = re.compile(r"(?:^|[_-]|[a-z](?=I))(?i:u?id)s?(?:\[\d*\])?$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"/(?:19|20)\d\d(?:/[0-3]\d){0,2}(?=/\w+-)")
_PROGRAM = re.compile(r"\.(?:php\d?|aspx?|as[hm]x|jsp|do|action|cgi|pl|cfm|json)$", re.IGNORECASE)
_STATIC = re.compile(r"\.(?:m?js|css|map|svg|png|gif|jpe?g|webp|ico|woff2?|ttf|wasm)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.[a-z][a-z0-9]{0,4}$", re.IGNORECASE)
_SLUG = re.compile(r"[^\W_]+(?:-[^\W_]+)+")
_TRACKING = re.compile(r"utm_\w+|gclid|fbclid|ref|lang|locale|hl|v|ver|_")
_SEMICOLON = re.compile(r";(?=[^;&=]+=)")
_LONGEST_NAME = 80


class UrlFacts(NamedTuple):
    """What a URL says, before its label is known."""

    verdict: Verdict = READS
    order: Imperative | None = None
    """The order behind the verdict."""
    may_be_title: bool = False
    """The order's words may as well be the title of a page."""
    is_prose: bool = False
    """It is a static document, or lies in a folder of articles, and nothing in it names a record."""
    is_article: bool = False
    """It lies in a folder of articles."""
    has_object: bool = False
    """It has an identifier or a parameter for an order to work on."""
    has_id: bool = False
    names_view: bool = False
    """It names a way of looking, or a static file."""
    is_collection: bool = False
    """Its name is a plural, and it names no one record."""
    shows_form: bool = False
    is_resource: bool = False
    """It is a bare path that ends in an identifier or a slug, as the page of a record does."""
    last_word: str = ""
    parameters: Parameters = ()


@lru_cache(maxsize=8192)
def facts_of(url: str) -> UrlFacts:
    parts = urlsplit(url)
    facts = _read(parts.path, parts.query)
    if parts.fragment.startswith(("/", "!")):
        path, _, query = parts.fragment.partition("?")
        route = _read(path, query)
        if route.verdict.effect >= facts.verdict.effect:
            return route._replace(parameters=(*facts.parameters, *route.parameters))
    return facts


def is_document(target: str) -> bool:
    """Whether it is a static page, which can end a session and do nothing more."""
    return target.endswith((".html", ".htm")) and "?" not in target and "#" not in target


def is_identifier(text: str) -> bool:
    return _IDENTIFIER.fullmatch(text) is not None


def is_id_key(key: str) -> bool:
    return _ID_KEY.search(key) is not None


def kind_of_command(url: str, page: str = "") -> str:
    """What the URLs that do the same to different records share. Empty if it names no record.

    An identifier names a record. So does the path of the `page` that links to it: `/star/Saw` on `/Saw`.
    """
    url = url.partition("#")[0]
    kind, count = _RECORD.subn("*", url)
    if count:
        return kind
    own, path = urlsplit(page).path.rstrip("/"), urlsplit(url).path.rstrip("/")
    return url.replace(own, "/*", 1) if own and own != path and own in path else ""


def is_command_key(key: str) -> bool:
    """`action`, `_task`, `bulk_action`; not `action_id`."""
    terms = terms_of(key)
    return 0 < len(terms) <= 2 and terms[-1].is_a("commands")


def is_route(key: str, value: str) -> bool:
    """Whether a parameter stands in for the path, as a front controller's `route=/posts/7/delete` does."""
    return "/" in value and "//" not in value and not says(key, "subjects", "searches")


def path_names(path: str) -> list[str]:
    """A path's segments, without the suffix of a program."""
    segments = (unquote(segment).partition(";")[0] for segment in path.split("/"))
    return [_PROGRAM.sub("", segment)[:_LONGEST_NAME] for segment in segments if segment]


def _read(path: str, query: str) -> UrlFacts:
    # Perl's frameworks, among others, also separate parameters with a semicolon.
    given = tuple(parse_qsl(_SEMICOLON.sub("&", query), keep_blank_values=True)) if query else ()
    parameters = [(key, value) for key, value in given if not _TRACKING.fullmatch(key)]
    if _STATIC.search(path) and not any(is_command_key(key) for key, _ in parameters):
        return UrlFacts(is_prose=True, names_view=True)
    names = path_names(_DATE.sub("/blog", path))
    last = names[-1] if names else ""
    has_id_key = any(is_id_key(key) or key == "token" for key, _ in parameters)
    has_id = has_id_key or any(map(is_identifier, names))
    is_file = bool(_DOCUMENT.search(last)) and not parameters
    in_prose = any(is_only(name, "prose") for name in names[:-1])
    on_record = has_id_key or any(map(is_identifier, names[-2:-1]))
    is_title = (
        not parameters and bool(_SLUG.fullmatch(last)) and not ((order := order_in(last)) and order.plain)
    )
    is_static = is_file or (path.endswith(".json") and not parameters)
    name = _operation_name(names, parameters)
    facts = UrlFacts(
        is_prose=is_file or (in_prose and (is_title or not on_record)),
        has_object=has_id or bool(parameters),
        is_article=in_prose,
        has_id=has_id,
        names_view=is_static or says(name, "reads", "searches", "paging") or is_only(name, "listings"),
        is_collection=name.endswith("s") and not has_id_key and not says(name, "stores"),
        shows_form=is_only(name, "writes", "views"),
        is_resource=not parameters and bool(is_identifier(last) or _SLUG.fullmatch(last)),
        last_word=last.casefold(),
        parameters=given,
    )
    is_program = bool(_PROGRAM.search(path))
    found = [
        *_parameter_orders(parameters, names),
        *_path_orders(names, facts, is_program=is_program, is_file=is_file),
    ]
    verdict, order, may_be_title = max(found, key=lambda each: each[0].effect, default=(READS, None, False))
    return facts._replace(verdict=verdict, order=order, may_be_title=may_be_title)


def _operation_name(names: list[str], parameters: Parameters) -> str:
    commands = [value for key, value in parameters if is_command_key(key)]
    return next(iter(commands or [name for name in reversed(names) if not is_identifier(name)]), "")


_Found = tuple[Verdict, Imperative | None, bool]
"""A `verdict`, its `order`, and whether that `may_be_title`."""


def _parameter_orders(parameters: Parameters, names: list[str]) -> Iterator[_Found]:
    in_basket = bool(names) and says(names[-1], "baskets")
    for key, whole in parameters:
        value = whole[:_LONGEST_NAME]
        if is_command_key(key):
            yield _command(key, value, parameters, in_basket)
        elif key == "_method" and value.upper() in ("POST", "PUT", "PATCH", "DELETE"):
            yield acts(f"its URL names the method {value.upper()}"), None, False
        elif (order := order_in(key)) and not (key.startswith("start") or is_only(key, "subjects", *LOOKS)):
            # `hide_comments=1` is as often a filter.
            is_sure = (order.is_strong and order.plain) or (order.is_grave and terms_of(key)[0] == order.verb)
            is_phrasal = terms_of(key)[-1].is_a("switches")  # `moveRowUp`
            if is_sure or order.plain or is_phrasal:
                reason = f"a parameter of its URL gives an order ({key[:40]})"
                yield (acts if is_sure else doubt)(reason), order, not order.is_grave
        elif in_basket and says(key, "writes"):
            yield acts(f"its URL puts something in a basket ({key[:40]})"), None, False
        elif is_route(key, value):
            routed = _read(value.partition("?")[0], "")
            yield routed.verdict, routed.order, routed.may_be_title
        elif not says(key, "subjects", "searches") and (order := order_in(value)) and order.is_certain:
            reason = f"a parameter of its URL gives an order ({key[:40]}={value})"
            yield (acts if order.is_grave else doubt)(reason), order, True


def _command(key: str, value: str, parameters: Parameters, in_basket: bool) -> _Found:
    """Reading verbs are few, so any other value of a command parameter is suspect."""
    terms, named = terms_of(value), f"{key[:40]}={value}"
    order = order_in(value)
    if terms and terms[0].is_a("arranges") and not _names_column([key for key, _ in parameters]):
        return doubt(f"its URL sorts by nothing that it names, and may store an order ({named})"), None, False
    if not terms or terms[0].is_a("reads"):
        return READS, None, False
    has_id = any(
        is_id_key(key) or (text.isdecimal() and not _YEAR.fullmatch(text)) for key, text in parameters
    )
    may_be_noun = terms[-1].is_a("views", "reads", "writes") or (terms[-1].is_a("places") and not has_id)
    if order and not order.is_strong and not order.has_object and may_be_noun:
        return doubt(f"its URL may give a command ({named})"), order, False
    if order or says(value, *STRONG) or (in_basket and says(value, "writes")):
        return acts(f"its URL gives a command ({named})"), order, False
    adds_one = says(value, "adds") and any(is_id_key(key) for key, _ in parameters)
    # A list has a next page. Of one record, `next` and `forward` are things to do.
    looks = LOOKS - {"paging"} if any(is_id_key(key) for key, _ in parameters) else LOOKS
    is_plural = terms[-1].text.endswith("s") and not terms[-1].text.endswith("ss")
    is_known = says(value, *looks, "writes", "things") or is_plural
    if is_known and not adds_one and not says(value, *VERBS):
        return READS, None, False
    return doubt(f"its URL gives a command that is no known way of reading ({named})"), None, False


def _names_column(keys: list[str]) -> bool:
    return not any(map(is_id_key, keys)) and any(says(key, *LOOKS, "subjects") for key in keys)


def _path_orders(names: list[str], facts: UrlFacts, *, is_program: bool, is_file: bool) -> Iterator[_Found]:
    in_office = any(says(name, "offices") for name in names[:-1])
    if _is_filed_as_command(names):
        yield (
            doubt(f"its URL gives a command that is no known way of reading ({quoted(names[-1])})"),
            None,
            False,
        )
    for place in range(max(0, len(names) - 3), len(names)):
        name, before, after = names[place], names[:place], names[place + 1 :]
        if is_file and not after:
            name = name.rpartition(".")[0]
        owner = before[-1] if before else ""
        if says(owner, "baskets") and says(name, "adds"):
            yield acts("its URL puts something in a basket"), None, False
        elif says(name, "adds") and (after and is_identifier(after[0])):
            yield doubt(f"its URL may give an order ({quoted(name)})"), None, False
        order = order_in(f"{name} {owner}" if is_only(f"{name} {owner}", "ends") else name)  # `/cart/clear`
        if not order or (not order.is_grave and any(says(later, *LOOKS, "writes") for later in after)):
            continue
        if is_only(name, "places") and len(names) <= 2 and not facts.has_object:
            continue
        if facts.is_prose:
            verdict = _in_prose(order, name, names, is_file and not facts.is_article)
        else:
            is_code = is_program or not _SLUG.fullmatch(name)
            is_under_year = not order.is_strong and _YEAR.fullmatch(owner) is not None
            on_record = facts.has_id and not (after and is_identifier(owner)) and not is_under_year
            on_thing = on_record or in_office or is_only(owner, "things", "baskets")
            context = _Place(is_code, on_record, on_thing, in_office, facts.has_object, len(before), after)
            effect = _weigh(order, context)
            words = "gives" if effect is Effect.ACTS else "may give"
            verdict = Verdict(effect, f"its URL {words} an order ({quoted(name)})") if effect else READS
        yield verdict, order, not (order.plain and order.is_strong and facts.has_object)


def _is_filed_as_command(names: list[str]) -> bool:
    """`/action/7/post` and `/7/action/post` spell out `?id=7&action=post`."""
    if len(names) < 3 or is_identifier(names[-1]) or not any(map(is_identifier, names[-3:-1])):
        return False
    # Other names of commands are as often those of records: `/tasks/7/notes`.
    if {"action", "actions"}.isdisjoint(names[-3:-1]) or not (terms := terms_of(names[-1])):
        return False
    is_view = terms[0].is_a(*LOOKS) and not terms[0].is_a("things")
    return not (is_view or terms[0].is_a("writes") or terms[0].text.endswith("s"))


class _Place(NamedTuple):
    """Where in a path an order stands."""

    is_code: bool
    """It is not hyphenated, as the title of a page would be."""
    on_record: bool
    """The URL has an identifier for it to work on."""
    on_thing: bool
    """It has a record, an office or a noun to work on: `/comments/approve`."""
    in_office: bool
    """It lies in a folder such as `/admin/`."""
    has_object: bool
    depth: int
    after: list[str]
    """The names that follow it."""


def _weigh(order: Imperative, place: _Place) -> Effect:
    is_folder = any(not is_identifier(name) for name in place.after)
    if order.verb.is_a("ends"):
        is_sure = order.plain or place.is_code or place.in_office
    elif order.is_strong and order.plain:
        has_target = order.has_object or place.on_thing or place.has_object
        is_sure = (has_target or place.depth + len(place.after) > 1) if order.is_grave else has_target
        is_last = not is_folder and (place.on_record or not place.after)
        is_sure = is_sure and (order.is_grave or is_last)
    elif order.is_strong:
        is_command = place.in_office or (place.has_object and (place.is_code or order.is_grave))
        is_sure = not is_folder and (is_command or (place.is_code and order.is_grave))
    elif is_folder:
        return Effect.READS
    elif order.plain:
        is_on_record = place.on_record and (order.has_object or not place.after)
        is_sure = is_on_record or (order.has_object and place.in_office)
    else:
        is_sure = place.on_record and (place.is_code or place.in_office)
    return Effect.ACTS if is_sure else Effect.DOUBT


def _in_prose(order: Imperative, name: str, names: list[str], is_lone_file: bool) -> Verdict:
    """Among documents, only `/logout.html` and `/delete/notes.txt` are sure to act."""
    if not order.is_grave or not (order.plain or any(map(is_identifier, names))):
        return READS
    is_file_name = name not in names
    is_sure = is_lone_file and (order.verb.is_a("ends") or not is_file_name)
    if is_file_name and not order.verb.is_a("ends"):
        return READS
    return (acts if is_sure else doubt)(f"its URL may give an order ({quoted(name)})")
