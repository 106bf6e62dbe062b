"""Adding, listing and removing logins. Only the command line and the settings page call this, and no tool does."""

from __future__ import annotations

import asyncio
import sys
import time
from contextlib import suppress

from echolocate.core.errors import UsageError
from echolocate.core.failure import Failure
from echolocate.core.note import Note, own
from echolocate.logins import leaks, store
from echolocate.logins.cookies import from_netscape
from echolocate.logins.store import Login
from echolocate.net.url import Url, locate
from echolocate.routing.cache import forget_site
from echolocate.routing.readiness import why_not_ready
from echolocate.routing.shared_state import SharedState
from echolocate.settings.current import Settings
from echolocate.text.urls import web_url

LIMITS = Note(
    "With a login, a model can read all that you can read on that site, and its provider sees the text. "
    "A hostile page can tell the model to send that text away. echolocate refuses a URL or a query that repeats it, "
    "but cannot stop text that is reworded or sent in small pieces, or other tools such as a shell. "
    "If the model reads a link that changes something, it acts as you.",
    "添加登录后，模型可以读取你在该站点能看到的一切，模型服务商也会看到这些文字。恶意网页可能指使模型把文字发送出去。"
    "echolocate 会拒绝重复这些文字的网址和查询，但无法阻止改写或拆成小段的文字，也管不了 shell 等其他工具。"
    "会修改内容的链接将以你的身份生效。",
)
_NO_SCREEN = Note(
    "This computer has no screen for a window. Export a cookies.txt elsewhere, and give it with --cookies.",
    "本机没有可显示窗口的屏幕。请在别处导出 cookies.txt，再用 --cookies 导入。",
)


async def sign_in(settings: Settings, url: str, done: asyncio.Event | None = None) -> Login:
    """Returns when the person closes the window, or `done` is set. If it is cancelled, nothing is kept."""
    from echolocate.logins.window import watch_sign_in

    place = _place(url)
    if sys.platform == "linux" and not any(map(settings.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise UsageError(_NO_SCREEN)
    if why := why_not_ready(settings, settings.engines["browser"], "read"):
        raise _no_window(why.cause, why.fix)
    try:
        login = await watch_sign_in(settings, place, done or asyncio.Event())
    except Failure as failure:
        raise _no_window(failure.message, failure.fix) from None
    if not login.cookies and not login.storage:
        en = "{origin} stored no cookie or token, so nothing was saved. Give the address that you see once signed in."
        zh = "{origin} 没有保存任何 Cookie 或令牌，因此未添加登录。请填写登录之后看到的网址。"
        raise UsageError(Note(en, zh, origin=own(login.origin)))
    await asyncio.to_thread(store.save, settings.home, login)
    return login


def import_cookies(settings: Settings, url: str, text: str) -> Login:
    """`text` is a `cookies.txt`. Other sites' cookies in it are not kept."""
    place, found = _place(url), from_netscape(text)
    if not found:
        en = "That is not a cookies.txt in the Netscape format, with a line of seven fields for each cookie."
        raise UsageError(Note(en, "这不是 Netscape 格式的 cookies.txt（每个 Cookie 一行，共七列）。"))
    cookies = tuple(cookie for cookie in found if cookie.is_for(place.host) and cookie.is_live)
    if not cookies:
        en, zh = "The file has no cookie for {host}, or only expired ones.", "文件中没有 {host} 的 Cookie，或都已过期。"
        raise UsageError(Note(en, zh, host=own(place.host)))
    login = Login(place.origin, cookies, {}, time.time())
    store.save(settings.home, login)
    return login


def saved(settings: Settings) -> list[Login]:
    return store.load_all(settings.home)


async def logout(settings: Settings, shared_state: SharedState, url: str) -> bool:
    """Whether there was a login. With no scheme, `url` means both. The site is not told."""
    had_one = await asyncio.to_thread(_delete, settings, url)
    await forget_site(shared_state, _place(url).url)
    return had_one


def _delete(settings: Settings, url: str) -> bool:
    had_one = False
    for origin in {_place(url).origin, _place(url if "://" in url else f"http://{url.strip()}").origin}:
        had_one |= store.delete(settings.home, origin)
        leaks.forget(settings.home, origin)
        with suppress(OSError):  # on Windows, a read that is under way holds it
            store.path_of(settings.home, origin).with_suffix(".lock").unlink()
    return had_one


def _place(url: str) -> Url:
    try:
        return locate(web_url(url))
    except UsageError:
        raise
    except ValueError:
        raise UsageError(Note("The address is malformed.", "网址格式有误。")) from None


def _no_window(cause: str, fix: object) -> UsageError:
    en, zh = "The browser cannot be opened: {cause}\nFix: {fix}", "无法打开浏览器：{cause}\n解决办法：{fix}"
    return UsageError(Note(en, zh, cause=cause, fix=own(str(fix or "echolocate doctor"))))
