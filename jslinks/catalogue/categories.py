"""Guesses an entry's category from keywords, and from the entries that users have corrected."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.model import Description, operation_names, operations_of, prose_of
from jslinks.catalogue.prose import without_tags
from jslinks.catalogue.reading.xml import decode
from jslinks.catalogue.words import stem, words

UNCATEGORISED = "Uncategorised"
MAX_NAME = 60

Topics = dict[str, int]
"""How much each word tells about an entry."""

_MAX_TOPICS = 150
_MAX_CHARACTERS = 2_000_000
_IN_NAME, _IN_OPERATION = 8, 4
_ENOUGH = 5  # A keyword in the name, or two in operations or documentation.
_LEAD = 1.3
_ALIKE, _RELATED = 0.6, 0.25
_COMMON = frozenset(
    stem(word)
    for word in """a add all an and api are array as at async be binding by can create data delete do find for
    from get has http id if impl in info interface is it list new not of on operation or port post put query
    remove request response rest result return search service set soap that the this to type update use v web
    will with ws wsdl xml you your com example net org schema tempuri urn www
    服务 接口 查询 获取 获得 返回 信息 数据""".split()  # noqa: SIM905
)


def default_keywords() -> str:
    return files(__package__).joinpath("categories.txt").read_text("utf-8")


def read_keywords(path: str) -> str:
    try:
        text = decode(Path(path).read_bytes())
        Keywords(text)
    except (OSError, ValueError) as error:
        raise CatalogueError(f"JSLINKS_CATEGORIES: {path}: {getattr(error, 'strerror', error)}") from error
    return text


def category_name(text: str) -> str:
    name = " ".join(text.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise ValueError(f"a category's name is 1 to {MAX_NAME} printable characters")
    return name


def topics_of(description: Description) -> Topics:
    """A word counts where it tells most, and more if it recurs or is in half of the operations' names."""
    best: Topics = {}
    texts: Counter[str] = Counter()
    room = _MAX_CHARACTERS
    for weight, whole in _weighted_texts(description):
        text, room = whole[:room], max(0, room - len(whole))
        for word in dict.fromkeys(map(stem, words(text))):
            if not word.isdigit():
                best[word] = max(weight, best.get(word, 0))
                texts[word] += 1
    weights = Counter({word: weight + int(math.log2(texts[word])) for word, weight in best.items()})
    names = operation_names(description)
    for word, count in Counter(word for name in names for word in set(map(stem, words(name)))).items():
        if word in weights and 2 * count >= len(names):
            weights[word] += 2
    return dict(weights.most_common(_MAX_TOPICS))


def _weighted_texts(description: Description) -> Iterator[tuple[int, str]]:
    """What an entry is about, each text with how much it tells."""
    yield from ((_IN_NAME, each["name"]) for each in (description, *description["services"]))
    yield from ((_IN_OPERATION, port_type["name"]) for port_type in description["port_types"])
    yield from ((_IN_OPERATION, name) for name in operation_names(description))
    yield from ((2, without_tags(text)) for text in prose_of(description))
    for operation in operations_of(description):
        yield 1, f"{without_tags(operation['documentation'])} {operation.get('http', '').partition(' ')[2]}"
    yield 3, description["namespace"]
    yield from ((1, name) for name in description["types"])


class Keywords:
    """Lines of `Category: keyword, another keyword`. An indented line goes on with the category above."""

    def __init__(self, text: str) -> None:
        self._phrases: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        name = ""
        for number, line in enumerate(text.replace("\uff1a", ":").splitlines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            heading, colon, keywords = line.rpartition(":")
            if not (colon or (name and line[0].isspace())):
                raise ValueError(f"line {number} is not `Category: keyword, keyword`")
            try:
                name = category_name(heading) if colon else name
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from error
            for keyword in re.split("[,;\t\uff0c\u3001\uff1b]", keywords):
                self._phrases[name].add(frozenset(stem(w) for w in words(keyword) if not w.isdigit()))

    @property
    def categories(self) -> list[str]:
        return list(self._phrases)

    def guess(self, topics: Topics, corrections: Iterable[tuple[str, Topics]] = ()) -> str:
        """A corrected entry that is much alike decides; one that is only related settles a doubt."""
        likeness, corrected = max(
            ((_likeness(topics, theirs), category) for category, theirs in corrections), default=(0, "")
        )
        if likeness >= _ALIKE:
            return corrected
        scores = [(_score(phrases, topics), category) for category, phrases in self._phrases.items()]
        (score, best), (runner_up, _), *_ = sorted([*scores, (0, ""), (0, "")], reverse=True)
        if score >= max(_ENOUGH, runner_up * _LEAD):
            return best
        return corrected if likeness >= _RELATED else UNCATEGORISED


def _score(phrases: set[frozenset[str]], topics: Topics) -> float:
    """Each further keyword adds less, since a large service has a few from every category."""
    found = (min(topics[word] for word in phrase) for phrase in phrases if phrase and phrase <= topics.keys())
    return sum(weight / rank for rank, weight in enumerate(sorted(found, reverse=True), 1))


def _likeness(ours: Topics, theirs: Topics) -> float:
    """The cosine between the two, leaving out the words that any service has."""
    shared = (ours.keys() & theirs.keys()) - _COMMON
    # A small service has so few words that one or two, met in passing, would make a high cosine.
    weights = [min(ours[word], theirs[word]) for word in shared]
    if max(weights, default=0) < _IN_NAME and sum(weight >= _IN_OPERATION for weight in weights) < 3:
        return 0
    return sum(ours[word] * theirs[word] for word in shared) / _length(ours) / _length(theirs)


def _length(topics: Topics) -> float:
    return math.hypot(*(weight for word, weight in topics.items() if word not in _COMMON))
