"""Asking for a name's real addresses over HTTPS, in the JSON form that AliDNS, DNSPod, Cloudflare and Google share."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from ipaddress import ip_address
from typing import NamedTuple

from echolocate.core.failure import Failure
from echolocate.net.errors import ProxyFailure
from echolocate.net.reply import Reply
from echolocate.net.url import Address

TIMEOUT = 4.0
_ADDRESS_TYPES = (1, 28)  # A and AAAA


class Resolver(NamedTuple):
    url: str
    get: Callable[[str, Mapping[str, str]], Awaitable[Reply]]

    async def look_up(self, name: str) -> list[Address]:
        """Nothing unless both kinds of address could be asked for: the other kind might be a private one."""
        try:
            async with asyncio.timeout(TIMEOUT):
                v4, v6 = await asyncio.gather(*(self._records(name, kind) for kind in _ADDRESS_TYPES))
        except TimeoutError:
            return []
        return [] if v4 is None or v6 is None else v4 + v6

    async def _records(self, name: str, kind: int) -> list[Address] | None:
        url = f"{self.url}{'&' if '?' in self.url else '?'}name={name}&type={kind}"
        try:
            answer = (await self.get(url, {"Accept": "application/dns-json"})).json()
            if answer["Status"] != 0:
                return None
            return [ip_address(record["data"]) for record in answer.get("Answer") or () if record["type"] == kind]
        except ProxyFailure:
            raise  # the page would fail the same way, and this names the cause
        except (Failure, LookupError, TypeError, ValueError):
            return None
