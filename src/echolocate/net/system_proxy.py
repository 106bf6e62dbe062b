"""The proxy in the settings of Windows or macOS, which is where Clash and its kin put theirs.

On Windows the registry is read directly: `urllib.request` assumes SOCKS4, and its bypass check blocks on DNS.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

_FRESH_SECONDS = 2  # people switch the system proxy on and off while the resident process runs


class SystemProxy(NamedTuple):
    proxies: Mapping[str, str] = {}
    """By the traffic that each takes: `http`, `https`, or `socks` for both."""
    exceptions: str = ""
    source: str = ""
    bypasses: Callable[[str], bool] = lambda _host: False
    """For a system that judges a host itself, in place of `exceptions`."""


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


def from_macos(proxies: Mapping[str, str], bypasses: Callable[[str], bool]) -> SystemProxy:
    # Python labels the SOCKS proxy `http://` like the others.
    socks = {"socks": proxies["socks"].replace("http://", "socks5://")} if "socks" in proxies else {}
    return SystemProxy({**proxies, **socks}, "", "the macOS proxy settings", bypasses)


def pac_url() -> str:
    """The address of the system's proxy auto-configuration script, which we cannot run; "" if it has none."""
    url = str(_internet_settings().get("AutoConfigURL", ""))
    if sys.platform == "darwin":
        import subprocess

        with suppress(OSError, subprocess.SubprocessError):
            url = pac_in_scutil(subprocess.check_output(["/usr/sbin/scutil", "--proxy"], text=True, timeout=5))
    return url


def pac_in_scutil(listing: str) -> str:
    values = dict(re.findall(r"(\w+) : (\S+)", listing))
    return values.get("ProxyAutoConfigURLString", "") if values.get("ProxyAutoConfigEnable") == "1" else ""


@lru_cache(maxsize=1)
def _read(_period: float) -> SystemProxy:
    found = SystemProxy()
    if sys.platform == "win32":
        found = from_windows(_internet_settings())
    elif sys.platform == "darwin":
        from urllib import request

        found = from_macos(request.getproxies_macosx_sysconf(), request.proxy_bypass_macosx_sysconf)  # type: ignore[attr-defined]
    return found


def _internet_settings() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if sys.platform == "win32":
        import winreg

        path = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            values = (winreg.EnumValue(key, index) for index in range(winreg.QueryInfoKey(key)[1]))
            settings = {name: value for name, value, _type in values}
    return settings
