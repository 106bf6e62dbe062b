"""Private reads: those with a login, and those of `privateHosts`. What they may reach, and where their text may go."""

from __future__ import annotations

import asyncio
import copy
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote

from echolocate.calls import report
from echolocate.core.causes import CAUSES, KEEP_PRIVATE
from echolocate.core.errors import ReadFailed, SearchFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.core.results import ReadResult, SearchResult
from echolocate.net.policy import is_listed
from echolocate.net.url import Url, locate
from echolocate.routing.call import Call
from echolocate.settings import files
from echolocate.settings.current import Settings

if TYPE_CHECKING:
    from echolocate.logins.visit import Visit

_SIGN_IN_ADDRESS = r"(?i)[./](?:log-?[io]n|sign[-_]?in|sso|cas|saml|o?auth|authorize|idp|passport|accounts)\d?(?![\w-])"
_NO_CRAWL = Note(
    "whole_site does not use the user's login, so it sees only what any visitor sees. Read single pages to use it.",
    "整站读取不使用登录状态，只能看到访客可见的内容；读取单个网页时才会使用。",
)
_LEAK = Note(
    "Nothing was sent: this repeats text from a private page, which may not go to another party.",
    "未发送任何内容：其中重复了私有网页的文字，不能发给其他方。",
)


def login_origin(settings: Settings, url: str) -> str:
    """The origin of `url`, if the user has a login for it."""
    from echolocate.logins import store

    place = None if settings.serving else _place(url)
    return place.origin if place and store.path_of(settings.home, place.origin).exists() else ""


def choose_login(call: Call, url: str, whole_site: bool) -> None:
    """Only for the address that the caller gave. A crawl could follow a link that signs out or changes something."""
    if not (call.settings.home / files.LOGINS).exists():
        return
    call.login_origin = login_origin(call.settings, url)
    if call.login_origin and whole_site:
        call.warnings.append(_NO_CRAWL)
    elif call.login_origin:
        call.uses_login = True
        call.settings = copy.copy(call.settings)
        call.settings.mask = copy.copy(call.settings.mask)  # it will learn the login's secrets
    elif other := _login_under_another_spelling(call.settings, url):
        en = "The user's login was not used, because it is for {origin}. To use it, begin the address that way."
        zh = "未使用登录状态，因为它属于 {origin}。要使用它，网址须以此开头。"
        call.warnings.append(Note(en, zh, origin=own(other)))


def _login_under_another_spelling(settings: Settings, url: str) -> str:
    """A login's origin that differs from that of `url` at most in its scheme or a `www.`, as an old link does."""
    from echolocate.logins import store

    place = _place(url)
    spellings = store.spellings_of(place) if place else ()
    return next(filter(None, (login_origin(settings, origin) for origin in spellings)), "")


def opened_hosts(call: Call, url: str) -> tuple[str, ...]:
    """The private hosts that a read of `url` may reach. It has some only if it starts on one, and is then private."""
    listed = () if call.settings.serving else call.settings.general["privateHosts"]
    place = _place(url) if listed or call.login_origin else None
    if place and is_listed(place, listed):
        return listed
    return (place.host_and_port,) if place and place.origin == call.login_origin else ()


@asynccontextmanager
async def visit_of(call: Call, url: str) -> AsyncIterator[Visit | None]:
    place = _place(url)
    if not (call.uses_login and place and place.origin == call.login_origin):
        yield None
        return
    from echolocate.logins.visit import visiting

    try:
        async with visiting(call.settings.home, place, call.settings.mask, call.left * 0.8) as visit:
            yield visit
    except Failure as busy:
        raise report.failure(ReadFailed, busy.message, busy.kind, call, url=url) from None


def advice_at_a_wall(call: Call, url: str) -> tuple[list[Note], list[Fix]]:
    """The remarks and the fixes for a login wall that was met without a login."""
    place, elsewhere = _place(url), CAUSES[Kind.LOGIN].step
    if call.login_origin and not call.uses_login:
        return [_NO_CRAWL], [elsewhere]
    if call.settings.serving or not place or _login_under_another_spelling(call.settings, url):
        return [], [elsewhere]
    advice = Note("If the user has an account there, they can add a login", "如果你在该站点有账号，可以添加登录")
    return [], [Fix(advice, "login", value=place.origin), elsewhere]


def wall_elsewhere(visited: Sequence[Url]) -> Url | None:
    """The page that wants a login, if redirects led to it on another origin.

    A sign-in host is no such page: it serves the site that sent us there, and often names it as the way back.
    """
    pages = list(visited[:1])
    for url in visited[1:]:
        leads_back = url.host != pages[-1].host and pages[-1].host in unquote(url.query)
        if leads_back or re.search(_SIGN_IN_ADDRESS, f".{url.host}{url.path}"):
            break
        pages.append(url)
    arrivals = [url for url in pages if url.origin == pages[-1].origin]
    return arrivals[0] if pages and pages[-1].origin != pages[0].origin else None


def advice_elsewhere(call: Call, page: Url) -> tuple[list[Note], list[Fix]]:
    """A site chose this address, so it stands only in the remark, which a model sees as untrusted."""
    en = "The address leads to {url}, which needs the login. A login is used only by a read that starts on its site."
    zh = "该网址跳转到 {url}，需要登录的是那里。只有直接读取该站点时才会使用登录状态。"
    remark, fixes = Note(en, zh, url=page.url[:300]), [CAUSES[Kind.LOGIN].step]
    if not call.settings.serving and not login_origin(call.settings, page.url):
        en = "If the user has an account at the site that it leads to, they can add a login"
        fixes.insert(0, Fix(Note(en, "如果你在跳转到的站点有账号，可以添加登录"), "login", value="URL"))
    return [remark], fixes


async def refuse_leak(call: Call, texts: Iterable[object], url: str = "") -> None:
    """`texts` would go to an engine, and `url` to its site."""
    home = call.settings.home
    if call.settings.serving or not (home / files.PRIVATE).exists():
        return
    from echolocate.logins import leaks

    outgoing = [(url, _place(url)), (" ".join(map(str, texts)), None)]
    if await asyncio.to_thread(any, (leaks.is_leak(home, text, to) for text, to in outgoing if text.strip())):
        raise report.failure(ReadFailed if url else SearchFailed, _LEAK, Kind.FORBIDDEN, call, fixes=[KEEP_PRIVATE])


async def remember_page(call: Call, result: ReadResult, url: str) -> None:
    texts = [result.title, result.content, *(heading.text for heading in result.outline)]
    await _remember(call, url, "\n".join(texts), [link.url for link in result.links])


async def remember_results(call: Call, result: SearchResult) -> None:
    for item in result.items:
        await _remember(call, item.url, item.content or "", [])


async def _remember(call: Call, url: str, text: str, links: list[str]) -> None:
    if text and opened_hosts(call, url):
        from echolocate.logins import leaks

        await asyncio.to_thread(leaks.remember, call.settings.home, locate(url).origin, text, links)


def _place(url: str) -> Url | None:
    try:
        return locate(url)
    except ValueError:
        return None
