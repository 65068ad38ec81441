"""What a spider's callback can ask of a response. docs/scrapy-projects.md has examples."""

from scrapy.http import HtmlResponse, Response

from jslinks.browser.rendering import META_KEY, Rendering
from jslinks.crawling.responses import carries_credentials, extraction_of
from jslinks.model.merge import Merged, merge
from jslinks.model.record import Link
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import FollowPolicy, explain
from jslinks.policy.page import with_page_evidence
from jslinks.policy.scope import Scope, host

__all__ = ["links_of", "rendered"]


def links_of(response: Response) -> list[Link]:
    """Every link of the response, with its evidence. `skipped` is as in a crawl of the response's host."""
    scope = Scope("host", [response.url])
    policy = FollowPolicy(
        scope, Access(signed_in=has_session(response), private=is_private(host(response.url)))
    )
    found = merged_links(response, scope)
    for merged in found:
        merged.link["skipped"] = policy.skip_reason(merged, response.url)
        explain(merged.link)
    return [merged.link for merged in found]


def rendered(response: Response) -> Response:
    """The page after its scripts ran and before any gesture; the response itself if it was not rendered."""
    html = _rendering(response).html
    return response if html is None else response.replace(cls=HtmlResponse, body=html, encoding="utf-8")


def merged_links(response: Response, scope: Scope) -> list[Merged]:
    assert response.request is not None
    extraction = extraction_of(response, response.request)
    sightings = extraction.sightings + _rendering(response).sightings
    marked = with_page_evidence(sightings, response.url, extraction.tokens, extraction.opaque_fields)
    return merge(marked, scope.is_internal)


def has_session(response: Response) -> bool:
    """A spider that uses the add-on declares no login, so any cookie is taken for a session."""
    return response.request is not None and carries_credentials(response.request)


def _rendering(response: Response) -> Rendering:
    return response.meta.get(META_KEY) or Rendering()
