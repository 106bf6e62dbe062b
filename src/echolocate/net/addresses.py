"""What an address or a host name is: public, private in some way, or a proxy's placeholder. Nothing here does I/O."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import TYPE_CHECKING

from echolocate.net.url import Address
from echolocate.text.urls import within

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# Our own table, because `ipaddress.is_global` differs between patch releases of Python. The first match counts.
_RANGES = {
    "a cloud metadata address": "169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254",
    "a loopback address": "127.0.0.0/8 ::1",
    "a private address": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
    "a link-local address": "169.254.0.0/16 fe80::/10",
    "a carrier-grade NAT address": "100.64.0.0/10",
    "a multicast address": "224.0.0.0/4 ff00::/8",
    "a reserved address": (
        "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4"
        " 28.0.0.0/8"  # assigned, but home to no site, which is why fake-IP DNS borrows it
        " 2001::/23 2001:db8::/32 3fff::/20 ::/3 4000::/2 8000::/1"  # the last three are all IPv6 outside 2000::/3
    ),
}
_NOT_PUBLIC = [(ip_network(span), label) for label, spans in _RANGES.items() for span in spans.split()]
_ENDS_IN_IPV4 = [ip_network(span) for span in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]

# What a censor's or an ad blocker's DNS answers for a site that it blocks.
_POISON = [ip_network(span) for span in ("0.0.0.0/8", "127.0.0.0/8", "240.0.0.0/4", "::/127", "2001::/32")]

_PLACEHOLDERS_V4 = [ip_network(span) for span in ("198.18.0.0/15", "28.0.0.0/8")]
# The defaults of mihomo and Surge, and the benchmarking range that some Clash front ends choose.
_PLACEHOLDERS_V6 = [ip_network(span) for span in ("fdfe:dcba:9876::/64", "fd00:6152::/64", "2001:2::/48")]
# That of sing-box and ShellCrash. Real networks use it too, so it counts only beside an IPv4 placeholder.
_SHARED_PLACEHOLDERS = ip_network("fc00::/16")

_LOCAL_NAMES = (
    *("localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "private", "arpa"),
    *("metadata", "instance-data", "metadata.goog", "metadata.tencentyun.com"),
)
# Public domains that exist to name private machines: wildcard DNS for developers, overlay networks, home routers.
_POINTS_INWARD = (
    *("nip.io", "sslip.io", "xip.io", "traefik.me", "localtest.me", "lvh.me", "vcap.me", "localhost.direct"),
    *("local.gd", "1u.ms", "rbndr.us", "plex.direct", "ts.net", "fritz.box", "router.asus.com", "routerlogin.net"),
    *("tplinkwifi.net", "tplogin.cn", "melogin.cn", "falogin.cn", "tendawifi.com", "router.miwifi.com"),
)


def why_private(address: Address) -> str:
    """What keeps `address` from being public, such as "a loopback address"; "" if it is public."""
    if isinstance(address, IPv6Address) and address.scope_id:
        return "a link-local address"
    meant = _unwrapped(address)
    return next((label for span, label in _NOT_PUBLIC if meant in span), "")


def looks_poisoned(address: Address) -> bool:
    return any(address in span or _unwrapped(address) in span for span in _POISON)


def placeholders(answer: Sequence[Address]) -> list[Address]:
    """Those of one DNS answer's addresses that a fake-IP proxy made up."""
    beside_v4 = any(address in span for address in answer for span in _PLACEHOLDERS_V4)
    spans = [*_PLACEHOLDERS_V4, *_PLACEHOLDERS_V6, *([_SHARED_PLACEHOLDERS] if beside_v4 else [])]
    return [address for address in answer if any(_unwrapped(address) in span for span in spans)]


def is_local_name(name: str) -> bool:
    """Whether `name` is local wherever it is looked up."""
    return within(name, _LOCAL_NAMES)


def why_not_public_name(name: str) -> str:
    """What speaks against `name` when its address cannot be seen; "" if nothing does."""
    if is_local_name(name) or within(name, _POINTS_INWARD):
        return "a local name"
    return "" if "." in name and _suffixes().publicsuffix(name) else "a name with no public suffix"


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that a mapped, translated, NAT64 or 6to4 address stands for; any other as it is."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in span for span in _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


@cache
def _suffixes() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, only_icann=True)
