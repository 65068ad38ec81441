"""Which moves are worth their work: one score for each class of control, and one budget for the site."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field

from cachetools import LRUCache

from jslinks.explore import tuning
from jslinks.explore.budget import FamilyAccount, PageBudget
from jslinks.explore.moves import Move, Role
from jslinks.explore.tab import LoadedPage
from jslinks.model.sighting import Sighting
from jslinks.policy.families.addresses import address_of
from jslinks.policy.families.stamps import stamps_among

Kind = tuple[str, str]
"""A class of control: its group, and why it is worked."""

_DIGITS = re.compile(r"\d+")
_GUESSES = {
    "minor": tuning.MINOR,
    "doubtful": tuning.DOUBTFUL,
    "long repeat": tuning.LONG_REPEATS,
    "unseen repeat": tuning.UNSEEN_REPEATS,
    Role.REPEAT: tuning.REPEATS,
    Role.ECHO: tuning.ECHOES,
    Role.PAIR: tuning.PAIRS,
    Role.HIDDEN: tuning.HIDDEN,
}


@dataclass(slots=True)
class Tally:
    """What a class of control has cost and given on a site."""

    pages: int = 0
    tries: int = 0
    work: int = 0
    reloads: int = 0
    debt: int = 0
    """The work that no link has paid for; below 0, what links have paid ahead."""
    pays: bool = False
    """It has led to a link."""
    draws: bool = False
    labels: set[str] = field(default_factory=set)

    @property
    def is_quick(self) -> bool:
        return self.work <= tuning.CHEAP_TRY * self.tries


class SiteScore:
    def __init__(self) -> None:
        self.tallies: defaultdict[Kind, Tally] = defaultdict(Tally)
        self.spare = tuning.SITE_BUDGET
        """The work that may still go to classes that have given no link."""
        self.promising_groups: set[str] = set()
        """Those that have led to a link, or may: a member was skipped."""
        self.paid_moves: LRUCache[str, None] = LRUCache(tuning.MOST_RESULTS)
        """The names of those that have led to a link on some page."""
        self.dry_pages: LRUCache[tuple[str, str], int] = LRUCache(tuning.MOST_RESULTS)
        """For a move's name and a pattern of URL, the pages that tried it since its last link."""
        self.accounts: LRUCache[str, FamilyAccount] = LRUCache(tuning.MOST_ACCOUNTS)
        """By the template of their pages' URLs."""
        self._known: set[int] = set()
        self._stamps: dict[str, set[str]] = {}

    def patience(self, tally: Tally) -> int:
        patience = tuning.PATIENCE if tally.is_quick else tuning.DEAR_PATIENCE
        return patience if tally.pays or self.spare > 0 else patience // 10

    def add_spare(self, work: int) -> None:
        self.spare = max(-tuning.DEAR_PATIENCE, min(self.spare + work, tuning.SITE_BUDGET))

    def group_pays(self, group: str) -> bool:
        return (tally := self.tallies.get((group, Role.FIRST))) is not None and tally.pays

    def proven_groups(self) -> list[str]:
        """The groups whose minor members have turned out to be controls."""
        return [kind[0] for kind, tally in self.tallies.items() if _is_proven(kind, tally)]

    def note_urls(self, urls: Collection[str]) -> set[str]:
        """Returns those that are new."""
        unknown = [url for url in urls if hash(url) not in self._known]
        for (name, _), keys in stamps_among([address_of(url) for url in unknown if "?" in url]).items():
            self._stamps.setdefault(name, set()).update(keys)
        return {url for url in unknown if self._is_new(self.unstamped(url))}

    def unstamped(self, url: str) -> str:
        """A string that a page adds to all its links does not make them new."""
        for name, keys in self._stamps.items() if "?" in url else ():
            if name in address_of(url).slots:
                url = address_of(url).without(*keys)
        return url

    def pay_for(self, link: Sighting, page_url: str) -> int:
        """What a link is worth that is new to its page."""
        address, page = address_of(link.url), address_of(page_url)
        if link.kind == "asset" or link.url == page_url:
            return 0
        if link.kind != "page":
            return tuning.PAGE_LINK_PAYS if self._is_new((address.pattern, link.operation)) else 0
        if not (address.parameters and address.segments == page.segments):
            # A known page is not new for the parameters that this one hands on to it.
            plain = address.without(*(key for key, _ in address.pairs & page.pairs))
            return tuning.NEW_LINK_PAYS if self._is_new(plain) else tuning.PAGE_LINK_PAYS
        # Another view of this page. A choice that it has offered before only combines with those made since.
        choice = address.tokens - page.tokens
        is_new_here = self._is_new((page.segments, choice))
        if self._is_new(choice):
            # A page's number or a record's id may lead anywhere. A longer choice only searches the same list.
            return tuning.NEW_LINK_PAYS if len(choice) == 1 or link.element else tuning.PAGE_LINK_PAYS
        return tuning.PAGE_LINK_PAYS if is_new_here or not page.parameters else 0

    def _is_new(self, thing: Hashable) -> bool:
        is_new = hash(thing) not in self._known
        if len(self._known) < tuning.MOST_URLS:
            self._known.add(hash(thing))
        return is_new


class PageScore:
    """One page's share in the score of its site."""

    def __init__(self, site: SiteScore, start: LoadedPage, *, saves: bool) -> None:
        address = address_of(start.url)
        self._site, self._url, self._pattern = site, start.url, address.pattern
        self.reload_work = start.work if start.is_large else 0
        self._is_budgeted = saves and start.is_large
        account = (
            site.accounts.setdefault(address.template, FamilyAccount())
            if self._is_budgeted
            else FamilyAccount()
        )
        self.budget = PageBudget(account, has_news=start.has_news)
        site.add_spare(tuning.PAGE_ADDS)
        self._tried: set[Kind] = set()
        self._paid: set[Kind] = set()
        self._made: set[str] = set()
        self._credited: set[tuple[str, str | None]] = set()
        self._dry: Counter[Kind] = Counter()
        """The tries since the last one that led to a link."""
        self._debt = 0
        self._search_tries: Counter[Move] = Counter()
        self._search_work: Counter[Move] = Counter()

    def tally(self, move: Move) -> Tally:
        return self._site.tallies[kind_of(move)]

    def is_barren(self, move: Move) -> bool:
        """Whether it is to be scored apart from its class, whose links would otherwise pay for it."""
        return self.reload_work > 0 and self.tally(move).pays and self._has_run_dry(move)

    def _has_run_dry(self, move: Move) -> bool:
        return self._site.dry_pages.get((move.name, self._pattern), 0) >= tuning.WITNESSES

    def _promises_a_link(self, move: Move) -> bool:
        return move.name in self._site.paid_moves and not self._has_run_dry(move)

    def is_cheap(self, move: Move) -> bool:
        tally = self.tally(move)
        a_try = tuning.CHEAP_TRY if self.reload_work else tuning.CHEAP_TRY_ON_SMALL_PAGE
        a_page = tuning.CHEAP_PAGE if tally.pays or not self.reload_work else tuning.CHEAP_PAGE_WITHOUT_LINKS
        is_small = tally.work <= min(a_page * tally.pages, a_try * tally.tries)
        # Nothing is known of a class without a try. Those that the load shows get one in any case.
        is_unknown = not tally.tries and bool(move.by) and self.budget.is_spent
        return is_small and self._debt < tuning.PAGE_BUDGET and not is_unknown

    def is_worth_reusing(self, move: Move) -> bool:
        """Besides what is dear, that is typing into a large page, and a class that only ever restyles one."""
        tally = self.tally(move)
        only_restyles = not (tally.pays or tally.draws) and tally.work > 2 * tally.tries
        return ((only_restyles or move.control.do == "type") and self.reload_work > 0) or not self.is_cheap(
            move
        )

    @property
    def is_within_budget(self) -> bool:
        return self._debt < tuning.PAGE_BUDGET and self._site.spare > 0 and not self.budget.is_spent

    def is_guess(self, move: Move) -> bool:
        """Whether nothing shows that the move may give a link. The page is complete without it."""
        kind = kind_of(move)
        if move.role is Role.REPEAT:
            return move.dry_repeats > 0
        return move.search is not None or (kind[1] in _GUESSES and not _is_proven(kind, self.tally(move)))

    def is_worth_it(self, move: Move) -> bool:
        tally = self.tally(move)
        if self.is_cheap(move):
            return True
        if self.budget.is_spent and not (tally.pays and self.budget.may_find_news(move)):
            return not (tally.tries or move.by)
        if tally.debt < self._site.patience(tally):
            return True
        if self.is_guess(move):
            return not tally.tries
        if self._promises_a_link(move):
            return True
        if tally.tries < tuning.LEAST_TRIES and tally.work < tuning.PATIENCE:
            return True
        is_unheard_of = _DIGITS.sub("", move.control.text) not in tally.labels
        return is_unheard_of and kind_of(move) not in self._tried

    def is_worth_a_reload(self, move: Move) -> bool:
        """Where loading is dear, a class that has given no link gets one reload at most, and a guess none."""
        tally = self.tally(move)
        if not self.is_guess(move):
            is_paid = tally.pays and (
                tally.debt < self._site.patience(tally) or (self._promises_a_link(move) and not move.suspect)
            )
            fits = self.reload_work <= max(tuning.FREE_RELOAD, self._site.spare)
            can_spare = fits or bool(self.budget.news)
            if is_paid and move.name not in self._site.paid_moves:
                return True
            return not self.reload_work or (can_spare and (is_paid or not tally.reloads))
        goes_on = move.repeat > 0 and (tally.pays or (move.repeat > 1 and not self.reload_work))
        return goes_on or not self._paid.isdisjoint([kind_of(move), (move.control.group, Role.ECHO)])

    def charge_reload(self, move: Move) -> None:
        self.tally(move).reloads += 1
        if self.tally(move).pays and self.reload_work > tuning.FREE_RELOAD:
            self._site.add_spare(-self.reload_work)
        self.charge(move, self.reload_work, is_try=False)

    def tries_left(self, move: Move) -> int:
        """How many more fruitless guesses like this one the page gets."""
        kind, tally = kind_of(move), self.tally(move)
        left = tuning.BATCH
        if move.search:
            is_cheap = self._search_work[move.search] < tuning.CHEAP_PAGE
            left = max(tuning.SEARCH_RESULTS - self._search_tries[move.search], int(is_cheap))
        if not (guesses := _GUESSES.get(kind[1])) or _is_proven(kind, tally):
            return left
        # What is drawn anew, or pressed again, may give a link on one page of many.
        goes_on = tally.pays or (kind[1] in (Role.ECHO, Role.REPEAT) and self.is_cheap(move))
        dry = move.dry_repeats - 1 if move.role is Role.REPEAT else self._dry[kind]
        return min(left, guesses.page - dry, left if goes_on else guesses.site - tally.tries)

    def charge(self, move: Move, work: int, *, is_try: bool) -> None:
        kind, tally = kind_of(move), self.tally(move)
        tally.pages += kind not in self._tried
        self._tried.add(kind)
        tally.work += work
        # A debt is forgiven down to what one link, or the links that a reload is worth, can clear.
        most = self._site.patience(tally) + tuning.PAGE_LINK_PAYS // 2
        tally.debt = min(tally.debt + work, max(tally.debt, most + (0 if is_try else self.reload_work)))
        self._debt += work
        if not (tally.pays or self.is_cheap(move)):
            self._site.add_spare(-work)
        if self._is_budgeted and not (is_try and self.is_cheap(move)):
            self.budget.charge(work)
        if move.search:
            self._search_work[move.search] += work
            self._search_tries[move.search] += is_try
        if is_try and move.name not in self._made:
            self._made.add(move.name)
            place = (move.name, self._pattern)
            self._site.dry_pages[place] = self._site.dry_pages.get(place, 0) + 1
        if is_try:
            self.budget.note_made(move)
            tally.tries += 1
            self._dry[kind] += 1
            if len(tally.labels) < tuning.BATCH:
                tally.labels.add(_DIGITS.sub("", move.control.text))

    def note_progress(self, move: Move) -> None:
        """The move has shown new controls, so it was no fruitless guess."""
        self._dry[kind_of(move)] = 0

    def credit(self, move: Move, links: Iterable[Sighting]) -> None:
        """Links that are new to the page pay for the move, and for the way to it."""
        unpaid = {(self._site.unstamped(link.url), link.operation): link for link in links}
        payments = [
            (link.url, self._site.pay_for(link._replace(url=plain), self._url))
            for (plain, operation), link in unpaid.items()
            if (plain, operation) not in self._credited
        ]
        self._credited.update(unpaid)
        if not (pay := sum(amount for _, amount in payments)):
            return
        self._debt = 0
        self.budget.credit(move, pay, {url for url, amount in payments if amount == tuning.NEW_LINK_PAYS})
        makers = [move, *move.way[-tuning.SHORT_WAY :]]
        for maker in makers:
            self._site.paid_moves[maker.name], maker.is_barren = None, False
            self._site.dry_pages.pop((maker.name, self._pattern), None)
        for kind in set(map(kind_of, makers)):
            tally = self._site.tallies[kind]
            tally.pays, tally.debt = True, max(-tuning.MOST_CREDIT, tally.debt - pay)
            self._site.promising_groups.add(kind[0])
            self._paid.add(kind)
            self._dry[kind] = 0
        for maker in makers[: 1 if move.role is Role.REPEAT else None]:
            maker.paid = True


def kind_of(move: Move) -> Kind:
    control = move.control
    if move.role is Role.REPEAT and (before := move.way[-1].outcome) and not before.view:
        return control.group, "unseen repeat"
    if move.role is Role.REPEAT and move.dry_repeats > tuning.REPEATS.page:
        return control.group, "long repeat"
    if move.role is Role.FIRST and move.is_minor:
        return control.group, "doubtful" if "doubtful" in control.traits else "minor"
    is_barren = move.is_barren and move.role is Role.FIRST
    return control.group, "barren" if is_barren else move.role


def _is_proven(kind: Kind, tally: Tally) -> bool:
    return (kind[1] == "minor" and tally.pays) or (kind[1] == "doubtful" and (tally.pays or tally.draws))
