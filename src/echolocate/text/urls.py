"""URLs and host names as people type them and as vendors return them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from echolocate.core.errors import UsageError

MAX_URL = 8192
_TRACKING = ("utm_", "fbclid=", "gclid=", "msclkid=", "spm=", "ref_src=")


def host_of(url: str) -> str:
    """The lower-case host of an http(s) URL, as a browser would take it; "" for anything else."""
    try:
        parts = urlsplit(url.replace("\\", "/"))
        return unquote(parts.hostname or "").lower().rstrip(".") if parts.scheme in ("http", "https") else ""
    except ValueError:
        return ""


def web_url(typed: str) -> str:
    """The http(s) URL that a person or a model meant. With no scheme, https is assumed."""
    url = re.sub(r"[\t\r\n]", "", typed).strip().strip("\ufeff\u200b<>\"'“”")
    if len(url) > MAX_URL:
        raise UsageError(f"The URL is longer than {MAX_URL:,} characters.")
    scheme = re.match(r"([a-zA-Z][a-zA-Z0-9+-]*):(?!\d+(?:[/?#]|$))", url)
    if scheme and scheme[1].lower() in ("http", "https"):
        url = f"{scheme[1].lower()}://{url[scheme.end() :].lstrip('/')}"
    elif scheme or re.match(r"[.~\\]|/(?!/)", url):
        raise UsageError(f"Only http and https addresses can be read, and {_quoted(url)} is not one.")
    else:
        url = "https://" + url.removeprefix("//")
    try:
        host, _port = host_of(url), urlsplit(url).port
    except ValueError:
        host = ""
    if not host or re.search(r"[\s\\<>\"|^\x00-\x1f]", host):
        raise UsageError(f"{_quoted(typed)} is not a web address. Give one like https://example.com/page.")
    return url


def site_of(typed: str) -> str:
    """The domain in a site filter, which may be a pasted URL, `*.example.com` or `site:example.com`."""
    bare = re.sub(r"^(?:site:)?(https?://)?\*?\.?", r"\1", typed.strip().lower())
    try:
        host = host_of(web_url(bare))
        if re.fullmatch(r"[\w.:-]+", host):
            return _comparable(host)
    except UsageError:
        pass
    raise UsageError(f"{_quoted(typed)} is not a site. Give a domain like example.com.")


def within(host: str, sites: Iterable[str]) -> bool:
    """Whether `host` is one of `sites` or a subdomain of one."""
    dotted = "." + _comparable(host)
    return any(dotted.endswith("." + site) for site in sites)


@lru_cache(maxsize=256)
def identity(url: str) -> str:
    """What two URLs of one page have in common: no scheme, `www.`, fragment, tracking or last slash."""
    parts = urlsplit(url)
    query = "&".join(sorted(pair for pair in parts.query.split("&") if pair and not pair.startswith(_TRACKING)))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""  # a single-page app's own path
    return f"{parts.netloc.lower().removeprefix('www.')}{unquote(parts.path).rstrip('/')}?{query}#{route}"


def _quoted(typed: str) -> str:
    """A mistyped address may hold a password anywhere before its last `@`, and a key in its query."""
    before, at, place = typed.strip().rpartition("@")
    return repr((f"***{at}" if before else at) + place.partition("?")[0][:200])


def _comparable(host: str) -> str:
    host = host.removeprefix("www.")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host
