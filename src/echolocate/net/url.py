"""A URL as a browser reads it. The guard judges and the connection uses this one reading, so they cannot disagree."""

from __future__ import annotations

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin

Address = IPv4Address | IPv6Address

_DEFAULT_PORTS = {"http": 80, "https": 443}
_URL = re.compile(r"(https?):[/\\]*([^/\\?#]*)([^?#]*)([^#]*)#?(.*)", re.IGNORECASE | re.ASCII)
_HOST_AND_PORT = re.compile(r"(\[[^\]]+\]|[^:\[\]]+)(?::([0-9]{0,5}))?")
_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_UNESCAPED = "!$%&'()*+,/:;=?@[\\]^|"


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
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS.get(self.scheme) else f"{host}:{self.port}"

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

    def follow(self, reference: str) -> Url:
        """Where a redirect from here leads. Credentials stay with their origin."""
        path = re.split(r"[?#]", reference, maxsplit=1)[0]
        there = locate(urljoin(self.origin + self.target, path.replace("\\", "/") + reference[len(path) :]))
        return there._replace(userinfo=there.userinfo or self.userinfo) if there.origin == self.origin else there


def locate(url: str) -> Url:
    """Raises ValueError, whose text never quotes the URL: a mistyped one may hold a password anywhere."""
    parts = _URL.fullmatch(re.sub(r"[\t\r\n]", "", url).strip())
    if not parts:
        raise ValueError("it is not an http or https address")
    scheme, authority, path, query, fragment = parts.groups()
    userinfo, _, place = authority.rpartition("@")
    named = _HOST_AND_PORT.fullmatch(place)
    if not named or int(named[2] or 0) > 65535:
        raise ValueError("its host or port is malformed")
    try:
        host = _standard_host(named[1])
    except (ValueError, OSError):
        raise ValueError("its host is malformed") from None
    port = int(named[2]) if named[2] else _DEFAULT_PORTS[scheme.lower()]
    target = quote((path.replace("\\", "/") or "/") + query, _UNESCAPED, errors="replace")
    return Url(scheme.lower(), host, port, target, fragment, userinfo)


def address_in(host: str) -> Address | None:
    """The address that a `Location.host` is, or None if it is a name."""
    return ip_address(host) if ":" in host or host.rpartition(".")[2].isdigit() else None


def _standard_host(typed: str) -> str:
    if typed.startswith("["):
        return str(IPv6Address(typed[1:-1].replace("%25", "%")))
    host = unquote(typed)
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    host = host.lower().rstrip(".")
    if len(host) > 253 or not _NAME.fullmatch(host):
        raise ValueError(host)
    # A host that ends in a number is an IPv4 address, be it decimal, octal, hexadecimal or short of parts.
    return socket.inet_ntoa(socket.inet_aton(host)) if _NUMBER.fullmatch(host.rpartition(".")[2]) else host
