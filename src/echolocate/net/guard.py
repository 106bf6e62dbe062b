"""The guard on URLs that a model supplies: it gives the only addresses that a connection may then go to."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from ipaddress import ip_address

from echolocate.core.failure import Failure, Kind
from echolocate.net import network
from echolocate.net.addresses import is_local_name, placeholders, why_not_public_name, why_private
from echolocate.net.url import Address, address_in

LOOK_UP_SECONDS = 2.0
_PROBE = "example.com"
_FIX = (
    "If you trust this address, pass `--allow-private-network` or run `echolocate config set allowPrivateNetwork on`."
)


async def admit(host: str, *, proxied: bool) -> list[str]:
    """The judged addresses of a `Location.host`; none for a name that a proxy will resolve.

    Raises Failure(FORBIDDEN), or OSError if the look-up fails.
    """
    if address := address_in(host):
        _refuse(host, why_private(address))
        return [host]
    # No look-up behind a proxy: where one is needed, the local DNS is often absent or poisoned.
    if proxied or is_local_name(host):
        _refuse(host, why_not_public_name(host))
        return []
    return judge(host, await look_up(host))


def judge(name: str, answer: Sequence[Address]) -> list[str]:
    """The addresses of `name` to connect to. One private address among them condemns them all."""
    made_up = placeholders(answer)
    for address in answer:
        if address not in made_up and (what := why_private(address)):
            raise Failure(Kind.FORBIDDEN, f"{name} resolves to {address}, which is {what}", fix=_FIX)
    if not made_up:
        return [str(address) for address in answer]
    _refuse(name, why_not_public_name(name))
    # An IPv6 placeholder looks like a private address, and could be one. It is dialled only if there is no other.
    return [str(address) for address in [a for a in answer if a.version == 4 or a not in made_up] or answer]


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


def _refuse(host: str, what: str) -> None:
    if what:
        raise Failure(Kind.FORBIDDEN, f"{host} is {what}", fix=_FIX)
