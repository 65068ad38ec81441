"""What is known of a request when the guard judges it."""

from collections.abc import Collection, Container, Sequence
from typing import Literal, NamedTuple

from jslinks.policy.controls import Cues, searches
from jslinks.policy.operations import Payload
from jslinks.policy.signs import READS, Verdict, acts, doubt, quoted
from jslinks.policy.tokens import token_verdict

_SHORTEST_ENTERED = 2


class Evidence(NamedTuple):
    """What is known of a request. Only its URL is needed."""

    url: str
    method: str = "GET"
    body: str = ""
    via: Literal["link", "script", "form", "socket"] = "link"
    """A link is any document that a visitor would go to."""
    signed_in: bool = False
    declared: str = ""
    """Why its markup or its code says that it acts."""
    labels: Sequence[str] = ()
    """Of a link: its texts, titles and `aria-label`s."""
    suspected: str = ""
    """Why its page or its control suggests that it acts."""
    switches: bool = False
    """It only chooses another language or view."""
    listed: bool = False
    """A sitemap lists it."""
    unreachable: bool = False
    """No visitor could trigger it: it stands in a comment or in code, or its control is hidden."""
    on_each_row: bool = False
    """Other links of the page have the same label, and differ from it only in an identifier."""
    is_button: bool = False
    """It is a link that is marked or styled as a button."""
    page_tokens: Container[str] = ()
    """The forgery tokens in the page's forms and meta tags."""
    keys: Container[str] = ()
    """Values that open pages, and so are no forgery tokens."""
    loading: bool = False
    """The page makes it as it loads, for any visitor."""
    control: Cues | None = None
    """The gesture that led to it."""
    entered: Sequence[Cues] = ()
    """The fields that the crawler has changed on this page."""
    carries_draft: bool = False
    """It holds the text of one of the page's editors, or of a field that the site has filled."""
    editors: Collection[str] = ()
    """The names of the page's text areas."""
    filled: Collection[str] = ()
    """The names of the text fields that the site has filled, in forms that post."""
    earlier: Collection[Payload] = ()
    """What the page sent to the same address as it loaded."""
    usual_keys: Container[str] = ()
    """The names of the parameters that its GETs to that address had as it loaded."""

    def token_in(self, parameters: Sequence[tuple[str, str]]) -> Verdict:
        return token_verdict(parameters, self.page_tokens, self.keys, self.signed_in)

    def entered_in(self, fields: Sequence[tuple[str, str]]) -> Verdict:
        """Whether these hold what the crawler put in a field that is no search or filter."""
        values, cues = {value for _, value in fields}, self.control
        for field in self.entered:
            if len(field.value) >= _SHORTEST_ENTERED and field.value in values and not searches(field):
                return acts(f"it carries a value that the crawler entered ({quoted(field.name)})")
        if cues and cues.field and cues.do not in ("hover", "focus") and not searches(cues):
            return doubt(f"it follows a change that the crawler made to a field ({quoted(cues.name)})")
        return READS
