"""The proxy in the settings of Windows or macOS, which is where Clash and its kin put theirs.

`urllib.request` reads the same places, but it is slow to import, and on Windows its bypass check blocks on DNS.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

_FRESH_SECONDS = 2  # people switch the system proxy on and off while the resident process runs


class SystemProxy(NamedTuple):
    proxies: Mapping[str, str] = {}
    """By the traffic that each takes: `http`, `https`, or `socks` for both."""
    exceptions: str = ""
    source: str = ""


def current() -> SystemProxy:
    return _read(time.monotonic() // _FRESH_SECONDS)


def from_windows(values: Mapping[str, Any]) -> SystemProxy:
    """`values` are those of the registry's Internet Settings key."""
    proxies: dict[str, str] = {}
    servers = values.get("ProxyServer", "") if values.get("ProxyEnable") else ""
    for entry in servers.replace(";", " ").split():
        traffic, _, server = entry.rpartition("=")
        if traffic == "socks" and "://" not in server:
            server = f"socks5://{server}"
        proxies.update(dict.fromkeys([traffic] if traffic else ["http", "https"], server))
    return SystemProxy(proxies, values.get("ProxyOverride", ""), "the Windows proxy settings")


def from_macos(proxies: Mapping[str, str], settings: Mapping[str, Any]) -> SystemProxy:
    exceptions = [*settings.get("exceptions", ()), "<local>" if settings.get("exclude_simple") else ""]
    # Python labels the SOCKS proxy `http://` like the others.
    socks = {"socks": proxies["socks"].replace("http://", "socks5://")} if "socks" in proxies else {}
    return SystemProxy({**proxies, **socks}, ",".join(filter(None, exceptions)), "the macOS proxy settings")


@lru_cache(maxsize=1)
def _read(_period: float) -> SystemProxy:
    found = SystemProxy()
    if sys.platform == "win32":
        import winreg
        from contextlib import suppress

        path = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            values = (winreg.EnumValue(key, index) for index in range(winreg.QueryInfoKey(key)[1]))
            found = from_windows({name: value for name, value, _type in values})
    elif sys.platform == "darwin":
        from importlib import import_module

        configuration = import_module("_scproxy")
        found = from_macos(configuration._get_proxies(), configuration._get_proxy_settings())
    return found
