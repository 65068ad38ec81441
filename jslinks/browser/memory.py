"""What the browser keeps about a site from one page to the next."""

from dataclasses import dataclass, field

from jslinks.browser.load_budget import LoadBudget
from jslinks.explore.site import Site


@dataclass
class Memory:
    explored: Site = field(default_factory=Site)
    loads: LoadBudget = field(default_factory=LoadBudget)
    stalled: set[str] = field(default_factory=set)
    """URLs, without the values of their parameters, that a page has waited for in vain."""
    anchor_parameters: set[str] = field(default_factory=set)
    """The parameters by which hash routes name a heading."""
