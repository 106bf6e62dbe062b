"""The cookies of one read. Some sites set one in a redirect, and send a visitor without it round in circles."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, cast

from echolocate.net.url import Url


class Cookies:
    """Loads the standard library's jar only when a cookie has to be sent back, which most reads never need."""

    def __init__(self) -> None:
        self._received: list[tuple[str, list[str]]] = []

    def keep(self, location: Url, fields: Iterable[tuple[str, str]]) -> None:
        if values := [value for name, value in fields if name == "set-cookie"]:
            self._received.append((location.url, values))

    def headers_for(self, location: Url) -> dict[str, str]:
        if not self._received:
            return {}
        from http.cookiejar import CookieJar, DefaultCookiePolicy
        from urllib.request import Request

        jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        for url, values in self._received:
            jar.extract_cookies(cast(Any, _SetCookies(values)), Request(url))
        request = Request(location.url)
        jar.add_cookie_header(request)
        return dict(request.header_items())


class _SetCookies:
    """As much of a `urllib` response as the jar looks at."""

    def __init__(self, values: list[str]) -> None:
        self._values = values

    def info(self) -> _SetCookies:
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self._values if name == "Set-Cookie" else default
