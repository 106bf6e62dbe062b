"""What an engine is: its declaration, what it is asked and what it answers.

An engine only translates. Timeouts, retries, keys, cleaning and redaction belong to the core.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure
from echolocate.core.picture import PictureRequest
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.options import Options, Rate

Stage = Literal["site", "local", "browser", "cloud"]
"""When a reader is asked: a site's own reader first, then a plain download, the browser, and last a company."""
Ability = Literal["search", "x", "read"]


class Filter(StrEnum):
    """Each value is the name of a `Query` field."""

    SINCE = "since"
    UNTIL = "until"
    SITES = "sites"
    EXCLUDE_SITES = "exclude_sites"
    REGION = "region"
    LANGUAGE = "language"
    NEWS = "news"
    HANDLES = "handles"


DATES = frozenset({Filter.SINCE, Filter.UNTIL})


class Group(StrEnum):
    FREE = "free"  # the members of `free`
    KEYED = "keyed"
    CHINA = "china"  # asked first for a Chinese query
    PROGRAM = "program"  # a signed-in command-line program
    X = "x"
    MCP = "mcp"
    LOCAL = "local"


class Text(NamedTuple):
    en: str
    zh: str


class Query(NamedTuple):
    text: str
    """Already cut to the engine's `max_query`."""
    count: int = 8  # type: ignore[assignment]  # hides tuple.count, which nobody wants of a query
    """Already cut to the engine's `max_count`."""
    since: date | None = None
    period: str = ""
    """`day`, `week`, `month` or `year` when `since` was asked for that way."""
    until: date | None = None
    """Inclusive."""
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    region: str = ""
    """Two upper-case letters."""
    language: str = ""
    """Such as `en`, `zh` or `zh-TW`: the caller's, or else the one that the text's script suggests."""
    language_is_guess: bool = False
    """The caller did not choose it, so it may steer the ranking but must not exclude other languages."""
    news: bool = False
    handles: tuple[str, ...] = ()
    """Without the `@`."""
    prompt: str = ""
    """The user's extra instruction, for engines that run a model."""


class Hit(NamedTuple):
    """One result as the vendor sent it. The core strips markup, reads the date and shortens the text."""

    url: str | None
    title: str | None = None
    text: str | None = None
    published: object = None
    state: str = ""
    """What only the site's own API tells, such as "closed issue, 3 comments"."""


class Found(NamedTuple):
    hits: Sequence[Hit]
    summary: str | None = None
    """The vendor's own answer. With no hits beside it, the core marks it unsourced."""
    unapplied: frozenset[Filter] = frozenset()
    """Declared filters that this request could not carry exactly, such as a second site."""
    uncertainty: Sequence[str] = ()
    """Doubts about the facts."""
    warnings: Sequence[str] = ()
    """Remarks on how the answer was produced."""
    cost: float | None = None
    """US dollars."""
    credits: float | None = None


class Target(NamedTuple):
    url: str
    whole_page: bool = False
    fresh: bool = False
    allow_private: bool = False
    prompt: str = ""
    language: str = ""
    """The language to ask the site for, such as `zh`; "" for the user's own."""
    ocr: bool = False
    as_file: bool = False
    """Give the download itself, to be drawn. Only `local` is asked."""
    screenshot: PictureRequest | None = None
    """Give pictures of the page. Only `browser` is asked."""


class Page(NamedTuple):
    """A page as a vendor read it. The core checks it for walls and errors as it does its own reads."""

    markdown: str
    title: str | None = None
    url: str | None = None
    status: int | None = None
    """The page's own HTTP status, if the vendor tells."""
    published: object = None
    retold: bool = False
    """A model wrote this text; it is not the page's own."""
    notes: Sequence[str] = ()
    omitted: Sequence[Omission] = ()
    """What the vendor left out, such as text past its limit."""
    cost: float | None = None
    credits: float | None = None


class Description(NamedTuple):
    label: Text
    about: Text
    """What it is good at, and its limits."""
    cost: Text
    checked: str
    """What the adapter was checked against, for the manual."""


class Access(NamedTuple):
    """What an engine needs before it can be asked."""

    needs: Literal["", "apiKey", "baseURL", "bin"] = ""
    key_optional: bool = False
    """Takes a key although it does not need one."""
    reads_without_key: bool = False
    keyless_twin: str = ""
    """Answers in this engine's place when it is named without a key. With `baseURL` set, no key is needed."""
    key_env: tuple[str, ...] = ()
    chat_key_env: tuple[str, ...] = ()
    """Variables whose key also pays for a chat model: used only once the user names the engine."""
    url_env: tuple[str, ...] = ()
    """Variables for `baseURL`, besides the `ID_BASE_URL` that every engine has."""
    key_url: str = ""
    """Where to get a key, or the program."""
    find: Callable[[Mapping[str, str]], str | None] | None = None
    """Looks for the program, given the environment, when `bin` is not set."""
    why_opt_in: Callable[[bool], str] | None = None
    """Why it runs only if the user enables it, or "". It is told whether this process serves other people."""
    unready: Callable[[Options, Mapping[str, str]], Failure | None] | None = None
    """An offline check beyond `needs`, given the environment: what is wrong, with its fix."""


class Limits(NamedTuple):
    max_count: int = 20
    own_count: int = 0
    """Replaces the `maxResults` setting, though not a count that the caller asks for."""
    max_query: int = 2000
    rate: Rate | None = None


Search = Callable[[EngineContext, Query], Awaitable[Found]]
Read = Callable[[EngineContext, Target], Awaitable[Page | Document]]


class SiteSearch(NamedTuple):
    """A search of one site through its own API."""

    search: Search
    """Its query has one entry in `sites`: a host, with the path if the caller gave one."""
    hosts: tuple[str, ...]
    """As `Engine.hosts`. The first is searched if the caller chooses the engine and names none."""
    paths: str = ""
    """A regular expression for the whole paths that it can narrow a search to."""
    filters: frozenset[Filter] = DATES

    def takes(self, site: str) -> bool:
        host, _, path = site.partition("/")
        return _is_among(host, self.hosts) and bool(not path or re.fullmatch(self.paths, path))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Engine:
    """An engine's module lists these in `ENGINES`. Settings, doctor, the page and the docs are views of them."""

    id: str
    vendor: str
    """The company that receives the traffic. Its keyed and keyless engines give the same name."""
    group: Group
    rank: int
    """Lower goes first in the automatic routes."""
    description: Description
    aliases: tuple[str, ...] = ()

    search: Search | None = None
    site_search: SiteSearch | None = None
    x: Search | None = None
    read: Read | None = None
    stage: Stage = "cloud"
    hosts: tuple[str, ...] = ()
    """For the `site` stage: the hosts whose pages it reads. `*.example.com` stands for its subdomains."""
    paths: str = ""
    """For the `site` stage: a regular expression that the start of the path must match."""
    api_is_elsewhere: bool = False
    """For the `site` stage: another company runs the site's API, so the rules for cloud readers apply."""
    reads_when_named: bool = False
    """Keeps the reader out of the automatic reading route."""

    origin: str = ""
    """The scheme and host that `baseURL` replaces."""
    read_origin: str = ""
    """Where pages are read, if that is another host."""
    model: str | None = None
    """The default model; "" if one can be set; None if the engine takes none."""
    bin: str = ""
    access: Access = Access()  # noqa: RUF009 (a tuple)
    limits: Limits = Limits()  # noqa: RUF009

    filters: frozenset[Filter] = frozenset()
    """Those that the vendor applies itself."""
    scrapes: bool = False
    """It relays other engines' pages, so its results may be about something else."""
    html_text: bool = False
    """Its titles and snippets are HTML: entities and highlighting tags."""

    def with_free_twin(self, rank: int, about: Text, cost: Text, checked: str, **differences: Any) -> list[Engine]:
        """This engine, and the member of `free` that asks the same vendor without a key."""
        en, zh = self.description.label
        description = Description(Text(f"{en} (no key)", f"{zh}（免密钥）"), about, cost, checked)
        twin = replace(
            self, id=f"{self.id}-free", group=Group.FREE, rank=rank, description=description, access=Access()
        )
        return [self, replace(twin, **differences)]

    def can(self, ability: Ability) -> bool:
        return getattr(self, ability) is not None

    def takes(self, url: str) -> bool:
        """Whether it reads this address. One with a login or a port of its own is no site reader's."""
        if not self.hosts:
            return True
        parts = urlsplit(url)
        host = re.sub(r"^(?:www|m|mobile)\.", "", parts.netloc.lower())
        is_ours = "@" not in host and _is_among(host, self.hosts)
        return is_ours and re.match(self.paths, parts.path) is not None

    @property
    def is_third_party(self) -> bool:
        """False when only the page's own site hears of a read."""
        return self.group is not Group.LOCAL or self.api_is_elsewhere

    @property
    def takes_key(self) -> bool:
        return self.access.needs == "apiKey" or self.access.key_optional

    @property
    def takes_base_url(self) -> bool:
        return bool(self.origin) or (self.is_third_party and self.group is not Group.PROGRAM)

    def __repr__(self) -> str:
        return f"<Engine {self.id}>"


def _is_among(host: str, hosts: tuple[str, ...]) -> bool:
    return host in hosts or host.endswith(tuple(name[1:] for name in hosts if name.startswith("*")))
