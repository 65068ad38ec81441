"""Analytics and advertising hosts. They give no links of a site, and a crawl must not count as its visits."""

from jslinks.policy.scope import host

TRACKER_HOSTS = (
    "google-analytics.com",
    "googletagmanager.com",
    "googlesyndication.com",
    "googleadservices.com",
    "googletagservices.com",
    "doubleclick.net",
    "connect.facebook.net",
    "hotjar.com",
    "clarity.ms",
    "bat.bing.com",
    "cdn.segment.com",
    "api.segment.io",
    "mxpnl.com",
    "fullstory.com",
    "cdn.amplitude.com",
    "api2.amplitude.com",
    "heapanalytics.com",
    "plausible.io",
    "cdn.usefathom.com",
    "matomo.cloud",
    "stats.wp.com",
    "pixel.wp.com",
    "hs-analytics.net",
    "nr-data.net",
    "scorecardresearch.com",
    "quantserve.com",
    "amazon-adsystem.com",
    "adnxs.com",
    "criteo.com",
    "criteo.net",
    "carbonads.com",
    "taboola.com",
    "outbrain.com",
    "ads-twitter.com",
    "snap.licdn.com",
    "analytics.tiktok.com",
    "cloudflareinsights.com",
    "mc.yandex.ru",
    "hm.baidu.com",
)
_SUFFIXES = tuple(f".{name}" for name in TRACKER_HOSTS)


def is_tracker(url: str) -> bool:
    return f".{host(url)}".endswith(_SUFFIXES)
