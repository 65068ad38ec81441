"""Tells public addresses from loopback, private and link-local ones."""

from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool:
    """Whether a host is private on its face. A name may still resolve to a private address."""
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    if isinstance(address, IPv6Address):
        wrapped = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or wrapped or address
    return not address.is_global or address.is_multicast
