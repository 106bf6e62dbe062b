"""The guard on URLs that a model supplies.

On a direct connection the name is looked up, every address is judged, and only those are dialled. A proxy, or fake-IP
DNS, looks the name up again where we cannot see, so there the guard goes by the best evidence that it can get:

| Local DNS says                   | https                              | http                  |
|----------------------------------|------------------------------------|-----------------------|
| a public address                 | passes                             | passes                |
| a private address                | refused                            | refused               |
| 0.0.0.0, 127.0.0.1 (as poisoned) | passes on port 443, behind a proxy | refused               |
| a placeholder, or nothing        | passes                             | DNS over HTTPS judges |

Where https passes unseen, the certificate is the proof: no request is sent to a server that has none for the name.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import ip_address

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.net import network
from echolocate.net.addresses import is_local_name, looks_poisoned, placeholders, why_not_public_name, why_private
from echolocate.net.url import Address, Url, address_in

LOOK_UP_SECONDS = 1.0
_PROBE = "example.com"
_ALLOW = Fix.set(
    "allowPrivateNetwork",
    "on",
    Note("If you trust this address, allow private networks", "如果信任该地址，请允许访问内网"),
)
_USE_PROXY = Fix.set(
    "proxy",
    "URL",
    Note(
        "If this is a public site, your DNS blocks it. Read its https address through a proxy",
        "如果这是公开网站，说明你的 DNS 屏蔽了它；请通过代理读取它的 https 地址",
    ),
)
_USE_HTTPS = Fix.set(
    "dohURL",
    "URL",
    Note(
        "Try the https address of the page, or name a reachable DNS-over-HTTPS server that answers in JSON",
        "请改用该网页的 https 地址，或指定一个能访问且支持 JSON 的 DNS over HTTPS 服务器",
    ),
)


async def admit(url: Url, *, proxied: bool, doh: Callable[[str], Awaitable[list[Address]]]) -> list[str]:
    """The addresses that a direct connection may go to. Raises Failure(FORBIDDEN), or OSError if there are none."""
    name = url.host
    if address := address_in(name):
        _refuse(name, why_private(address))
        return [name]
    if proxied or is_local_name(name):
        _refuse(name, why_not_public_name(name))

    answer = await try_resolve(name) if proxied else await look_up(name)
    made_up = placeholders(answer)
    real = [address for address in answer if address not in made_up]
    if proxied and (url.scheme, url.port) == ("https", 443):
        real = [address for address in real if not looks_poisoned(address)]
    _judge(name, real)

    if made_up or not real:
        _refuse(name, why_not_public_name(name))
        if url.scheme != "https":
            await _judge_by_doh(name, doh)
    # An IPv6 placeholder looks like a private address, and could be one. It is dialled only if there is no other.
    preferred = [address for address in answer if address.version == 4 or address not in made_up]
    return [str(address) for address in preferred or answer]


async def look_up(name: str) -> list[Address]:
    return [ip_address(address) for address in await network.resolve(name)]


async def try_resolve(name: str) -> list[Address]:
    """The addresses of `name`, or none if the look-up fails or takes long."""
    try:
        async with asyncio.timeout(LOOK_UP_SECONDS):
            return await look_up(name)
    except OSError:
        return []


async def sees_fake_ip() -> bool:
    """Whether DNS here answers a public name with a placeholder, as Clash, Surge and sing-box can."""
    return bool(placeholders(await try_resolve(_PROBE)))


def _judge(name: str, addresses: Sequence[Address]) -> None:
    """One private address among them condemns them all."""
    for address in addresses:
        if what := why_private(address):
            fix = _USE_PROXY if looks_poisoned(address) else _ALLOW
            raise Failure(Kind.FORBIDDEN, f"{name} resolves to {address}, which is {what}", fix=fix)


async def _judge_by_doh(name: str, doh: Callable[[str], Awaitable[list[Address]]]) -> None:
    addresses = await doh(name)
    if not addresses:
        message = f"neither local DNS nor DNS over HTTPS gives the real address of {name}, so it could be a private one"
        raise Failure(Kind.FORBIDDEN, message, fix=_USE_HTTPS)
    _judge(name, addresses)


def _refuse(host: str, what: str) -> None:
    if what:
        raise Failure(Kind.FORBIDDEN, f"{host} is {what}", fix=_ALLOW)
