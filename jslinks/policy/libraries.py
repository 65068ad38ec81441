"""Scripts and style sheets on other hosts that say nothing about the site that loads them."""

import re
from functools import lru_cache

from jslinks.policy.scope import host
from jslinks.policy.trackers import is_tracker

_SERVICES = """
    googleoptimize.com google.com gstatic.com recaptcha.net youtube.com ytimg.com vimeo.com
    ajax.googleapis.com fonts.googleapis.com maps.googleapis.com translate.googleapis.com facebook.net
    facebook.com twitter.com x.com instagram.com linkedin.com licdn.com pinterest.com pinimg.com tiktok.com
    bing.com segment.com segment.io amplitude.com posthog.com usefathom.com challenges.cloudflare.com
    hcaptcha.com sentry-cdn.com newrelic.com datadoghq-browser-agent.com optimizely.com adobedtm.com
    hs-scripts.com hs-banner.com hsforms.net marketo.net intercom.io intercomcdn.com zdassets.com crisp.chat
    tawk.to driftt.com disqus.com addthis.com sharethis.com addtoany.com cookielaw.org cookiebot.com
    onetrust.com usercentrics.eu iubenda.com trustarc.com stripe.com paypal.com paypalobjects.com
    typekit.net fontawesome.com api.mapbox.com code.jquery.com cdnjs.cloudflare.com bootstrapcdn.com
    ajax.aspnetcdn.com cdn.tailwindcss.com cdn.mathjax.org cdn.ampproject.org cdn.datatables.net d3js.org
"""
_DOMAINS = tuple(f".{domain}" for domain in _SERVICES.split())
# A site may serve its own bundle from a repository (`/gh/`), but a package is a library.
_PACKAGE = re.compile(r"https?://(?:unpkg\.com|esm\.sh|cdn\.skypack\.dev|\w+\.jsdelivr\.net/npm)/")


@lru_cache(maxsize=1024)
def is_library(url: str) -> bool:
    return is_tracker(url) or f".{host(url)}".endswith(_DOMAINS) or _PACKAGE.match(url) is not None
