"""Guesses an entry's category from keywords, and from the entries that users have corrected."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.model import Description, operation_names
from jslinks.catalogue.reading.xml import decode
from jslinks.catalogue.words import stem, weighted_texts, words

UNCATEGORISED = "Uncategorised"
MAX_NAME = 60

Topics = dict[str, int]
"""How much each word tells about an entry."""

_MAX_TOPICS = 150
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
    hints = [(3, description["namespace"]), *((1, name) for name in description["types"])]
    for weight, text in (*weighted_texts(description), *hints):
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
    shared = sum(ours[word] * theirs[word] for word in (ours.keys() & theirs.keys()) - _COMMON)
    return shared and shared / _length(ours) / _length(theirs)


def _length(topics: Topics) -> float:
    return math.hypot(*(weight for word, weight in topics.items() if word not in _COMMON))
