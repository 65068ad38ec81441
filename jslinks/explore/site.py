"""What the pages of one site have taught the explorer."""

from collections import Counter
from dataclasses import dataclass, field

from cachetools import LRUCache

from jslinks.explore import tuning
from jslinks.explore.history import Influences
from jslinks.explore.real_input import RealInput
from jslinks.explore.reuse import SiteResults
from jslinks.explore.score import SiteScore


@dataclass
class Site:
    score: SiteScore = field(default_factory=SiteScore)
    results: LRUCache[str, SiteResults] = field(default_factory=lambda: LRUCache(tuning.MOST_SECTIONS))
    """By section."""
    influences: Influences = field(default_factory=Influences)
    toggles: Counter[str] = field(default_factory=Counter)
    """For each group, how often a second press has folded away what the first showed."""
    narrowings: Counter[str] = field(default_factory=Counter)
    """For each group of hidden controls, how often the window was narrowed to show it."""
    same_echoes: Counter[str] = field(default_factory=Counter)
    """For each group, how often a member gave the same after it was drawn anew."""
    real_input: RealInput = field(default_factory=RealInput)
    anchors_are_routes: dict[str, bool] = field(default_factory=dict)
    """Whether the page shows another view when it is loaded at the anchor of a group's member."""
