"""What an engine is: its declaration, what it is asked and what it answers.

An engine only translates. Timeouts, retries, keys, cleaning and redaction belong to the core.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from echolocate.io.handle import Io
    from echolocate.reading.document import Document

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


class Rate(NamedTuple):
    """At most `requests` in any `seconds`."""

    requests: int
    seconds: float = 1.0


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
    cost: float | None = None
    credits: float | None = None


class Options(NamedTuple):
    """The user's settings for one engine, defaults filled in."""

    keys: tuple[str, ...] = ()
    base_url: str = ""
    """Empty unless the user set one."""
    model: str = ""
    bin: str = ""
    enabled: bool = True
    monthly_limit: int = 0
    rate: Rate | None = None
    workdir: str = ""


Search = Callable[["Io", Query], Awaitable[Found]]
Read = Callable[["Io", Target], Awaitable["Page | Document"]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Engine:
    """A module in `engines/` lists these in `ENGINES`. Settings, doctor, the page and the docs are views of them."""

    id: str
    vendor: str
    """The company that receives the traffic. Its keyed and keyless engines give the same name."""
    group: Group
    rank: int
    """Lower goes first in the automatic chains."""
    label: Text
    about: Text
    """What it is good at, and its limits."""
    cost: Text
    checked: str
    """What the adapter was checked against, for the manual."""
    aliases: tuple[str, ...] = ()

    search: Search | None = None
    x: Search | None = None
    read: Read | None = None
    reads_only: Callable[[str], bool] | None = None
    """For a reader of one site: the URLs that it takes, ahead of `local`."""
    reads_when_named: bool = False
    """Keeps the reader out of the automatic read chain."""

    origin: str = ""
    """The scheme and host that `baseURL` replaces."""
    read_origin: str = ""
    """Where pages are read, if that is another host."""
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
    model: str | None = None
    """The default model; "" if one can be set; None if the engine takes none."""
    bin: str = ""
    unready: Callable[[Options, Mapping[str, str]], str] | None = None
    """An offline check beyond `needs`, given the environment: what is wrong and the fix, or ""."""

    filters: frozenset[Filter] = frozenset()
    """Those that the vendor applies itself."""
    max_count: int = 20
    own_count: int = 0
    """Replaces the `maxResults` setting, though not a count that the caller asks for."""
    max_query: int = 2000
    rate: Rate | None = None
    scrapes: bool = False
    """It relays other engines' pages, so its results may be about something else."""
    html_text: bool = False
    """Its titles and snippets are HTML: entities and highlighting tags."""

    def can(self, ability: Ability) -> bool:
        return getattr(self, ability) is not None

    @property
    def takes_key(self) -> bool:
        return self.needs == "apiKey" or self.key_optional

    def __repr__(self) -> str:
        return f"<Engine {self.id}>"
