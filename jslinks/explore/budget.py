"""What the large pages at one kind of address may spend between them on dear moves.

An editor has hundreds of classes, and a list has a view for each filter. A floor for each class ends neither.
"""

from dataclasses import dataclass, field

from jslinks.explore import tuning
from jslinks.explore.moves import Move


@dataclass(slots=True)
class FamilyAccount:
    """It is shared by the pages whose URLs differ only in numbers, opaque strings and their queries."""

    debt: int = 0
    made: set[int] = field(default_factory=set)
    """The hashed names of the moves that any of them has made."""


class PageBudget:
    def __init__(self, account: FamilyAccount, *, has_news: bool) -> None:
        """`has_news`: the page shows links that the crawl lacks, so its pager may lead to more."""
        self.news: set[str] = set()
        """The pages that the crawl lacked, and that its moves have led to."""
        self._account, self._has_news = account, has_news
        self._first_made: set[str] = set()
        account.debt = max(0, min(account.debt, tuning.FAMILY_BUDGET) - tuning.MEMBER_ADDS)

    @property
    def is_spent(self) -> bool:
        return self._account.debt >= tuning.FAMILY_BUDGET

    def may_find_news(self, move: Move) -> bool:
        """Whether a move whose class gives links may give others than it gave the family before."""
        is_untried = move.name in self._first_made or hash(move.name) not in self._account.made
        return self._has_news or bool(self.news) or is_untried

    def note_made(self, move: Move) -> None:
        made = self._account.made
        if hash(move.name) not in made and len(made) < tuning.MOST_RESULTS:
            made.add(hash(move.name))
            self._first_made.add(move.name)

    def charge(self, work: int) -> None:
        self._account.debt += work

    def credit(self, move: Move, pay: int, news: set[str]) -> None:
        """Known links pay only the first time that the family makes the move."""
        self.news |= news
        if news or move.name in self._first_made:
            self._account.debt = max(0, self._account.debt - pay)
