"""A URL as a browser reads it. The guard judges and the connection uses this one reading, so they cannot disagree."""

from __future__ import annotations

import re
from base64 import b64encode
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from echolocate.text.urls import parse

Address = IPv4Address | IPv6Address

_DEFAULT_PORTS = {"http": 80, "https": 443}
_DNS_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")


class Url(NamedTuple):
    scheme: str
    host: str
    """ASCII, in lower case, with no last dot or brackets. An address has its one standard spelling."""
    port: int
    target: str
    """The path and the query, percent-encoded."""
    fragment: str = ""
    userinfo: str = ""

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def authority(self) -> str:
        return self.host_and_port.removesuffix(f":{_DEFAULT_PORTS.get(self.scheme)}")

    @property
    def root(self) -> Url:
        return Url(self.scheme, self.host, self.port, "/")

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> str:
        return self.target.partition("?")[2]

    @property
    def url(self) -> str:
        """Without the user and the password."""
        return self.origin + self.target + (f"#{self.fragment}" if self.fragment else "")

    @property
    def credentials(self) -> tuple[bytes, bytes] | None:
        user, _, password = self.userinfo.partition(":")
        return (unquote_to_bytes(user), unquote_to_bytes(password)) if self.userinfo else None

    def basic_auth(self, header: str) -> dict[str, str]:
        """The header for the user and the password, if there are any."""
        return {header: f"Basic {b64encode(b':'.join(self.credentials)).decode()}"} if self.credentials else {}

    def follow(self, reference: str) -> Url:
        """Where a redirect from here leads. Credentials stay with their origin."""
        there = locate(reference, self.origin + self.target)
        return there._replace(userinfo=there.userinfo or self.userinfo) if there.origin == self.origin else there


@lru_cache(maxsize=256)
def locate(url: str, base: str | None = None) -> Url:
    """Raises ValueError, whose text never quotes the URL: a mistyped one may hold a password anywhere."""
    parsed = parse(url, base)
    if parsed is None:
        is_web = re.match(r"\s*https?:", url, re.IGNORECASE)
        raise ValueError("its host or port is malformed" if is_web else "it is not an http or https address")
    scheme, host = parsed.protocol.removesuffix(":"), parsed.hostname.strip("[]").removesuffix(".")
    if ":" not in host and not _DNS_NAME.fullmatch(host):
        raise ValueError("its host is malformed")
    port = int(parsed.port or _DEFAULT_PORTS[scheme])
    userinfo = f"{parsed.username}:{parsed.password}".removesuffix(":")
    return Url(scheme, host, port, parsed.pathname + parsed.search, parsed.hash.removeprefix("#"), userinfo)


def address_in(host: str) -> Address | None:
    """The address that a `Url.host` is, or None if it is a name."""
    return ip_address(host) if ":" in host or host.rpartition(".")[2].isdigit() else None
