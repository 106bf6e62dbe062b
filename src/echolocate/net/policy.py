"""The terms on which a request leaves this machine."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from echolocate.net import proxy
from echolocate.net.url import Url


class Policy(NamedTuple):
    """What the user's settings say about connections."""

    proxy: str
    """The `proxy` setting: a URL, "off", or "" for the environment's or the system's."""
    environ: Mapping[str, str]
    guarded: bool = False
    """The URL may have come from a model, so private addresses are refused."""
    doh_url: str = ""

    def destination(self, url: Url) -> Destination:
        return Destination(url.root, proxy.choose(url, self.proxy, self.environ), self.guarded, self.doh_url)

    @property
    def name(self) -> str:
        """The guard and the proxies in effect, with no password. A page read under one name serves no other."""
        guard = f"guarded {self.doh_url}" if self.guarded else "unguarded"
        return f"{guard} {proxy.summary(self.proxy, self.environ)}"


class Destination(NamedTuple):
    """A host and the way to it. Requests share a connection only if they agree in all of this."""

    url: Url
    """The scheme, host and port."""
    proxy: proxy.ProxyChoice
    guarded: bool = False
    doh_url: str = ""
