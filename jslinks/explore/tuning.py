"""Every number by which the explorer decides.

Work is counted by the agent (browser/js/work.js). One unit is a click that changes nothing.
"""

from typing import NamedTuple

CHEAP_TRY = 4
CHEAP_PAGE = 120
"""A class of control is pressed on every page while a try, and a page's tries, average no more than this."""
CHEAP_PAGE_WITHOUT_LINKS = 20
"""The same for a class that has never led to a link, unless the page is small."""
CHEAP_LOAD = 40
CHEAP_TRY_ON_SMALL_PAGE = 16
"""On a page that loads for less, reloads are not charged, and a try may be larger."""

WITNESSES = 2
"""On how many pages a move must have given the same before its result is reused."""
MOST_WITNESSES = 5
"""On up to this many pages, a move that recurs is made though it gives nothing, so that it can be learned."""

PATIENCE = 600
DEAR_PATIENCE = 100
"""The score's floor: the work that a class may spend beyond its pay, if a try is cheap and if it is not."""
LEAST_TRIES = 3
"""However dear it is, a class gets this many tries, and one on each page for a label that is new."""
NEW_LINK_PAYS = 600
PAGE_LINK_PAYS = 60
"""The work that a link pays for: one that is new to the crawl, and one that is new only to its page."""
MOST_CREDIT = 600
SITE_BUDGET = 1500
PAGE_ADDS = 20
"""What a site may spend on dear classes that have given no link, and what each page adds to that.

While nothing is left, such a class has a tenth of its patience.
"""
FREE_RELOAD = 200
"""A reload that takes more must fit into the site's budget, unless it may well lead to a new link."""
PAGE_BUDGET = 1500
"""Once a page has spent this much since its last link, as in an editor's menus, nothing on it is cheap."""
FAMILY_BUDGET = 2000
MEMBER_ADDS = 100
"""What the large pages at one kind of address may owe for dear moves, and what each takes off that."""
LOAD_BUDGET = 4000
LIGHT_PAGE = 250
"""The same for all the work on the pages that one script draws alike, loads included."""


class Guesses(NamedTuple):
    """How many fruitless tries a class of guess gets: in a row on a page, and on a site if it never pays."""

    page: int
    site: int


MINOR = Guesses(3, 9)
"""A side door of a control, or a plain link that a listener also hears."""
DOUBTFUL = Guesses(40, 120)
"""An element that a listener further up may be meant for."""
HIDDEN = Guesses(10, 20)
ECHOES = Guesses(12, 24)
PAIRS = Guesses(40, 120)
REPEATS = Guesses(3, 9)
"""Presses of one control in a row, while it shows the same."""
UNSEEN_REPEATS = Guesses(8, 16)
"""The same for a key that changes nothing, and may be counting."""
LONG_REPEATS = Guesses(30, 150)
"""The same while it shows ever new views: a calendar may have nothing for two years."""

AGREEMENTS = 2
"""How often a move must give the same with and without another before that one is known not to matter."""
DEEPEST_ECHO = 3
"""How many known controls a way may work again where they were drawn anew."""
MOST_REPEATS = 500
FAIR_REPEATS = 30
"""After this many presses a pager waits for the rest of the page, which an endless one would starve."""
MOST_RELOADS = 60
MOST_PAIRED_BARS = 4
"""More bars than this with the same controls are rows, not filters."""
MOST_PAIRS = 400
SEARCH_RESULTS = 10
"""The results for a word of our choosing are a sample anyway. More are pressed only while that is cheap."""
REAL_TRIES = 12
"""How many of a site's classes, of those that ignore synthetic events, are tried with real input."""

SHORT_WAY = 8
"""How much of a way is sent with an order. The rest is sent after a reload."""
BATCH = 200
MOST_RESULTS = 10_000
MOST_URLS = 200_000
MOST_ACCOUNTS = 1000
MOST_SECTIONS = 20
