"""Finds entries by words and filters. An answer reads little more than it shows, in any catalogue."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, Connection, FromClause, Select, and_, func, literal_column, select

from jslinks.catalogue.store.entries import Card
from jslinks.catalogue.store.labels import CHANGED, EVERY_ENTRY, category_sizes, label
from jslinks.catalogue.store.tables import entries, label_counts, labels, operation_lists, terms
from jslinks.catalogue.terms import MAX_QUERY_WORDS, Place, query_words, words_apart

MAX_COUNTED = 1000
MAX_MATCHES = 10

_other_terms, _other_labels = terms.alias("other_terms"), labels.alias("other_labels")


class Summary(Card):
    id: int
    category: str
    corrected: bool
    matches: list[str]
    """The operations that a search's words are in, best first."""


class Results(TypedDict):
    total: int
    total_is_exact: bool
    """False when there are at least `total` matches, and counting stopped."""
    services: list[Summary]


class Finder:
    """Entries with every word and every filter: best match first, or by name when there are no words."""

    def __init__(self, connection: Connection, query: str) -> None:
        self._connection = connection
        self._is_blank = not query.strip()
        self._sizes: dict[str, int] = {}
        self._found: dict[tuple[int | str, ...], Sequence[int]] = {}
        words: list[str] = []
        for text in query.split()[:MAX_QUERY_WORDS]:
            whole, apart = query_words(text), words_apart(text)
            words += apart if apart and not all(map(self._size_of, whole)) else whole
        self.words = list(dict.fromkeys(words))[:MAX_QUERY_WORDS]
        if len(self.words) > 1:
            self.words.sort(key=self._size_of)

    def results(self, filters: Mapping[str, str], offset: int, limit: int) -> Results:
        wanted = _labels_for(filters)
        if self._is_blank:
            total, is_exact = sum(category_sizes(self._connection, wanted).values()), True
            matching = self._by_labels(wanted or [EVERY_ENTRY]).order_by(labels.c.place, labels.c.entry_id)
            ids = self._connection.scalars(matching.offset(offset).limit(limit)).all()
        else:
            enough = max(MAX_COUNTED, offset + limit + 1)
            found = self._find(wanted, enough)
            total, is_exact, ids = len(found), len(found) < enough, found[offset : offset + limit]
        return Results(total=total, total_is_exact=is_exact, services=self._summaries(ids))

    def categories(self, filters: Mapping[str, str]) -> Mapping[str, int | None]:
        """How many results each category would have. None, where they are too many to count."""
        wanted = _labels_for({**filters, "category": ""})
        if self._is_blank:
            return category_sizes(self._connection, wanted)
        if len(found := self._find(wanted, MAX_COUNTED)) >= MAX_COUNTED:
            return dict.fromkeys(category_sizes(self._connection, wanted))
        sizes = select(entries.c.category, func.count()).where(entries.c.id.in_(found))
        return dict(self._connection.execute(sizes.group_by(entries.c.category)).all())

    def _find(self, wanted: Sequence[str], most: int) -> Sequence[int]:
        """The best entries with the words. A page asks twice: for its results, and for its categories."""
        if self.words and (most, *wanted) not in self._found:
            ordered = self._by_words(wanted).order_by(terms.c.place, terms.c.term, terms.c.entry_id)
            self._found[most, *wanted] = self._connection.scalars(ordered.limit(most)).all()
        return self._found.get((most, *wanted), ())

    def _by_labels(self, wanted: Sequence[str]) -> Select[Any]:
        """Walks the rarest label's entries. Those that changed are walked in any case, for their order."""
        first = CHANGED if CHANGED in wanted else self._rarest(wanted)[1]
        query = select(labels.c.entry_id).where(labels.c.term == first)
        return query.where(*(_has_label(labels, term) for term in wanted if term != first))

    def _by_words(self, wanted: Sequence[str]) -> Select[Any]:
        """Walks the entries of the rarest word, or of a rarer label, and looks up the rest."""
        first, *others = self.words
        query = select(terms.c.entry_id).where(_first_match(first))
        if wanted and self._rarest(wanted)[0] < self._size_of(first):
            query = query.where(terms.c.entry_id.in_(self._by_labels(wanted)))
        else:
            query = query.where(_any_place(), *(_has_label(terms, term) for term in wanted))
        same_entry = _other_terms.c.entry_id == terms.c.entry_id
        return query.where(*(_looked_up(same_entry, _begins(_other_terms, word)) for word in others))

    def _rarest(self, wanted: Sequence[str]) -> tuple[int, str]:
        known = select(label_counts.c.term, label_counts.c.entries).where(label_counts.c.term.in_(wanted))
        sizes = dict(self._connection.execute(known).all())
        return min((sizes.get(term, 0), term) for term in wanted)

    def _size_of(self, word: str) -> int:
        if word not in self._sizes:
            having = select(terms.c.entry_id).where(_any_place(), _first_match(word))
            counted = select(func.count()).select_from(having.limit(MAX_COUNTED).subquery())
            self._sizes[word] = self._connection.scalar(counted) or 0
        return self._sizes[word]

    def _summaries(self, ids: Sequence[int]) -> list[Summary]:
        cards = select(entries.c.id, entries.c.card, entries.c.category, entries.c.corrected)
        matches = self._matches(ids) if self.words else {}
        summaries: dict[int, Summary] = {}
        for row in self._connection.execute(cards.where(entries.c.id.in_(ids))):
            card: Card = row.card
            summaries[row.id] = {
                "id": row.id,
                **card,
                "category": row.category,
                "corrected": row.corrected,
                "matches": matches.get(row.id, []),
            }
        return [summaries[each] for each in ids if each in summaries]

    def _matches(self, ids: Sequence[int]) -> dict[int, list[str]]:
        hits = select(terms.c.entry_id, terms.c.operation).where(terms.c.entry_id.in_(ids))
        positions = dict(self._connection.execute(hits.where(_first_match(self.words[0]))).all())
        lists = self._connection.execute(select(operation_lists).where(operation_lists.c.entry_id.in_(ids)))
        return {each: _best_operations(names, self.words, positions.get(each)) for each, names in lists}


def _best_operations(names: Sequence[tuple[str, str]], words: Sequence[str], hit: int | None) -> list[str]:
    """Those whose names have most of the words. `hit` has the first word, perhaps only in its prose."""
    ranked = sorted(
        (-found, len(folded), position)
        for position, (_, folded) in enumerate(names)
        if (found := sum(len(word) for word in words if word in folded))
    )
    best = [position for found, _, position in ranked[:MAX_MATCHES] if found == ranked[0][0]]
    if hit is not None and not (best and words[0] in names[best[0]][1]):
        best = list(dict.fromkeys([hit, *best]))[:MAX_MATCHES]
    return [names[position][0] for position in best if position < len(names)]


def _labels_for(filters: Mapping[str, str]) -> list[str]:
    return [label(facet, value) for facet, value in filters.items() if value]


def _begins(table: FromClause, word: str) -> ColumnElement[bool]:
    return and_(table.c.term >= word, table.c.term < f"{word}\U0010ffff")


def _first_match(word: str) -> ColumnElement[bool]:
    return and_(_begins(terms, word), terms.c.shared < len(word))


def _any_place() -> ColumnElement[bool]:
    """Always true. It lets the database walk the index of results, which begins with the place."""
    return terms.c.place.in_([place.value for place in Place])


def _has_label(table: FromClause, term: str) -> ColumnElement[bool]:
    return _looked_up(_other_labels.c.entry_id == table.c.entry_id, _other_labels.c.term == term)


def _looked_up(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Like EXISTS, which MySQL would turn into a join of all rows that cannot stop at a LIMIT."""
    return select(literal_column("1")).where(*conditions).limit(1).scalar_subquery().is_not(None)
