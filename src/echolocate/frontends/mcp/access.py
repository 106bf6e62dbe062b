"""Who may call the HTTP server. Pure."""

from __future__ import annotations

import hmac
import re
from collections.abc import Mapping
from ipaddress import ip_address
from typing import NamedTuple

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?", re.ASCII)


class Refusal(NamedTuple):
    status: int
    reason: str
    """The label in the metrics."""
    message: str
    headers: Mapping[str, str] | None = None


_HOST = Refusal(421, "host", "This server does not answer to that name. Its owner can add it with --allow-host.")
_ORIGIN = Refusal(403, "origin", "Web pages may not call this server. Its owner can add one with --allow-origin.")
_TOKEN = Refusal(
    401, "token", "Send the server's token in the header Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"}
)


class AccessRules(NamedTuple):
    token: str = ""
    hosts: frozenset[str] = frozenset()
    """Names in lower case, besides localhost."""
    origins: frozenset[str] = frozenset()

    def refusal(self, headers: Mapping[str, str]) -> Refusal | None:
        """`headers` has its names in lower case."""
        authority = headers.get("host", "").lower()
        if not self._answers_to(host_in(authority)):
            return _HOST
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (*self.origins, f"http://{authority}"):
            return _ORIGIN
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if self.token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self.token.encode())
        ):
            return _TOKEN
        return None

    def _answers_to(self, host: str) -> bool:
        # A page that rebinds its DNS name to this server still sends that name, never an address.
        return host in self.hosts or is_loopback(host) or bool(self.token and _is_address(host))


def host_in(authority: str) -> str:
    """The host of `host[:port]` in lower case, or "" if it is not of that form."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return found[1] or found[2] if found else ""


def is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1") or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
