"""Spiders that tests run through the command line."""

from ipaddress import ip_address

import certifi
from twisted.internet.address import IPv4Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from jslinks.callbacks import rendered
from jslinks.middlewares.robots import RobotsMiddleware
from jslinks.policy import addresses
from jslinks.spiders.links import LinksSpider

PUBLIC = "127.0.0.2"


class HeadingsSpider(LinksSpider):
    name = "headings"
    selector = "title::text"

    async def inspect(self, visit):
        visit.record["heading"] = visit.response and visit.response.css(self.selector).get()
        visit.record["rendered_heading"] = (
            visit.response and rendered(visit.response).css(self.selector).get()
        )


class Forgetful(RobotsMiddleware):
    lifetime = 0


class PublicSpider(LinksSpider):
    """One loopback address is classed as public. Every connection still stays on loopback."""

    name = "public"

    def __init__(self, **arguments):
        super().__init__(**arguments)
        addresses.ip_address = lambda host: ip_address("8.8.8.8" if host == PUBLIC else host)


class RootsSpider(LinksSpider):
    """The file `roots` stands in for Mozilla's."""

    name = "roots"
    roots = ""

    def __init__(self, **arguments):
        super().__init__(**arguments)
        certifi.where = lambda: self.roots


@implementer(IHostnameResolver)
class StandInResolver:
    """Names under `public.test` resolve to the public address, `rebinding.test` does so once."""

    def __init__(self, reactor):
        self._reactor = reactor
        self._asked = set()

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls(reactor)

    def install_on_reactor(self):
        self._reactor.installNameResolver(self)

    def resolveHostName(self, receiver, name, portNumber=0, **_):
        is_public = name.endswith("public.test") or (name == "rebinding.test" and name not in self._asked)
        self._asked.add(name)
        receiver.resolutionBegan(None)
        receiver.addressResolved(IPv4Address("TCP", PUBLIC if is_public else "127.0.0.1", portNumber))
        receiver.resolutionComplete()
