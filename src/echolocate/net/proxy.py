"""Which proxy a request takes: the setting's, else the environment's, else the system's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from ipaddress import ip_network
from typing import NamedTuple

from echolocate.net import system_proxy
from echolocate.net.url import Url, address_in, locate

SETTING = "the proxy setting"
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5h", "socks5": "socks5h", "socks5h": "socks5h"}
_SOCKS_PORT = 1080


class ProxyChoice(NamedTuple):
    url: str = ""
    """Empty for a direct connection."""
    source: str = ""
    """The setting, a variable's name, or the system's settings."""

    @property
    def shown(self) -> str:
        """The URL without its user and password, however it is mistyped."""
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}" if self.url else ""

    def locate(self) -> Url:
        """Raises ValueError. Every SOCKS scheme comes out as `socks5h`: the proxy resolves the names."""
        typed_scheme, _, rest = self.url.partition("://")
        scheme = _SCHEMES.get(typed_scheme.lower())
        if scheme is None:
            raise ValueError("only http, https and socks5 proxies are supported")
        # People leave a password's `#`, `/` and `?` unescaped.
        userinfo, _, place = rest.rpartition("@")
        found = locate(f"{'https' if scheme == 'https' else 'http'}://{place}")
        port = _SOCKS_PORT if scheme == "socks5h" and not re.search(r":\d+/?$", place) else found.port
        return found._replace(scheme=scheme, port=port, userinfo=userinfo)


def proxy_for(url: str, setting: str, environ: Mapping[str, str]) -> str:
    """The URL of the proxy for `url`, or "" to go direct. `setting` is a URL, "off", or "" to look further."""
    return choose(locate(url), setting, environ).url


def describe(setting: str, environ: Mapping[str, str]) -> tuple[str, str]:
    """The proxy that https traffic takes, without its password, and where that choice comes from."""
    choice, _ = _configured("https", setting, environ)
    return choice.shown, choice.source


def summary(setting: str, environ: Mapping[str, str]) -> str:
    """Every proxy in effect and the hosts that bypass it, without passwords."""
    configured = (_configured(scheme, setting, environ) for scheme in ("http", "https"))
    return " ".join(
        f"{choice.shown} except {exceptions}" if choice.url else "direct" for choice, exceptions in configured
    )


def ignored_pac(setting: str, environ: Mapping[str, str]) -> str:
    """The address of the system's PAC script, if browsers follow it while we go direct; else "". It can be slow."""
    choice, _ = _configured("https", setting, environ)
    return "" if choice.source else system_proxy.pac_url()


def choose(url: Url, setting: str, environ: Mapping[str, str]) -> ProxyChoice:
    if _is_loopback(url.host):
        return ProxyChoice()
    choice, exceptions = _configured(url.scheme, setting, environ)
    if not choice.url:
        return choice
    is_exempt = any(_exempts(entry, url) for entry in re.findall(r"[^\s,;]+", exceptions.lower()))
    system = system_proxy.current()
    if is_exempt or (choice.source == system.source and system.bypasses(url.host)):
        return ProxyChoice()
    return choice


def _configured(scheme: str, setting: str, environ: Mapping[str, str]) -> tuple[ProxyChoice, str]:
    """The proxy for a scheme, and the list of hosts that bypass it."""
    exceptions = environ.get("no_proxy") or environ.get("NO_PROXY", "")
    if setting.strip().lower() == "off":
        return ProxyChoice("", SETTING), ""
    if url := _proxy_url(setting):
        return ProxyChoice(url, SETTING), exceptions
    for name in (f"{scheme}_proxy", f"{scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY"):
        if url := _proxy_url(environ.get(name, "")):
            return ProxyChoice(url, name), exceptions
    system = system_proxy.current()
    if url := _proxy_url(system.proxies.get(scheme) or system.proxies.get("socks", "")):
        return ProxyChoice(url, system.source), f"{exceptions},{system.exceptions}"
    return ProxyChoice(), ""


def _proxy_url(typed: str) -> str:
    value = typed.strip().strip("\"'")  # cmd.exe's `set` keeps the quotes
    return value if not value or re.match(r"\w+://", value) else f"http://{value}"


def _is_loopback(host: str) -> bool:
    address = address_in(host)
    if address is None:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _exempts(entry: str, url: Url) -> bool:
    """Whether one entry of a bypass list covers `url`: a domain, a wildcard, an address or a range."""
    host, address = url.host, address_in(url.host)
    if entry == "<local>":
        return address is None and "." not in host
    entry = entry.rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", entry):
        if int(with_port[2]) != url.port:
            return False
        entry = with_port[1]
    entry = entry.replace("[", "").replace("]", "")
    if address is None:
        domain = entry.removeprefix("*.").strip(".")
        return fnmatchcase(host, domain) or fnmatchcase(host, f"*.{domain}")
    first, slash, bits = entry.partition("/")
    if slash and ":" not in first:
        entry = f"{first}{'.0' * (3 - first.count('.'))}/{bits}"  # macOS writes 169.254/16
    try:
        return address in ip_network(entry, strict=False)
    except ValueError:
        return fnmatchcase(host, entry)
