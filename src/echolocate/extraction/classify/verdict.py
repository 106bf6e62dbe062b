"""The failure that a reply amounts to, if it is not the page that was asked for."""

from __future__ import annotations

from dataclasses import replace
from http import HTTPStatus

from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note, own
from echolocate.core.status import page_kind
from echolocate.extraction.classify import notices, scripts, walls
from echolocate.extraction.classify.evidence import LONG, SHORT, Evidence

_WALL = Note(
    "The page is blocked: the site answered with a bot check or a refusal instead.",
    "页面被拦截：网站返回的是人机验证或拒绝访问。",
)
_MISSING = Note("The page does not exist: the site answered with a notice that says so.", "网站提示该页面不存在。")
_DOWN = Note("The site answered with a notice that it is down or closed.", "网站提示其已停机或关闭。")
_LOGIN = Note(
    "The page needs a login: the site answered with its sign-in page.", "该页面需要登录：网站返回的是登录页。"
)
_CONSENT = Note(
    "The site asks for consent to cookies instead of showing the page.", "网站要求先同意 Cookie，没有给出页面。"
)
_OLD_BROWSER = Note("The site shows the page only to a recent browser.", "网站只向较新的浏览器显示该页面。")
_SHELL = Note("The page has no text until a browser runs its scripts.", "该页面要由浏览器运行脚本后才有文字。")
_EMPTY = Note("The page is empty: it has no text to read.", "页面是空的，没有可读的文字。")


def check(page: Evidence) -> None:
    """Raise the `Failure` that `page` amounts to."""
    # On a wall or a shell, the telling words are often the ones that do not look like content.
    views = [page, replace(page, whole_page=True)] if page.html and page.size < SHORT else [page]
    if name := next(filter(None, map(walls.known_wall, views)), ""):
        message = Note(
            "The page is blocked: {name} answered with a bot check or a refusal instead.",
            "页面被拦截：{name} 返回的是人机验证或拒绝访问。",
            name=own(name),
        )
        raise Failure(Kind.BLOCKED, message, status=page.status, wall=name)
    if page.status is not None and not 200 <= page.status < 300:
        raise _bad_status(page, page.status)
    if not page.is_file and (found := _stand_in(page, [view for view in views if view.size < SHORT])):
        raise Failure(*found, status=page.status)
    if not page.document.content.strip():
        raise Failure(Kind.UNUSABLE, _EMPTY, status=page.status)


def _stand_in(page: Evidence, short_views: list[Evidence]) -> tuple[Kind, Note] | None:
    """What a reply with a good status is, if not the page."""
    for view in short_views:
        if walls.is_behind(view, walls.UNKNOWN_WALL):
            return Kind.BLOCKED, _WALL
        if notices.is_missing(view):
            return Kind.MISSING, _MISSING
        if notices.is_down(view):
            return Kind.UNREACHABLE, _DOWN
        if notices.is_login(view):
            return Kind.LOGIN, _LOGIN
    if notices.asks_consent(page):
        return Kind.BLOCKED, _CONSENT
    if any(map(notices.refuses_browser, short_views)):
        return Kind.SCRIPT_ONLY, _OLD_BROWSER
    return (Kind.SCRIPT_ONLY, _SHELL) if scripts.is_shell(page) else None


def _bad_status(page: Evidence, status: int) -> Failure:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    answer = own(f"HTTP {status} {phrase}".rstrip())
    kind = page_kind(status)
    if status == 403 and page.size < LONG and notices.is_login(page):
        kind = Kind.LOGIN
    elif kind is Kind.UNREACHABLE and page.size < SHORT and page.says(walls.UNKNOWN_WALL.phrases):
        kind = Kind.BLOCKED
    if kind is Kind.MISSING:
        message = Note("The page does not exist ({answer}).", "页面不存在（{answer}）。", answer=answer)
    elif kind is Kind.LOGIN:
        message = Note(
            "The page needs a login or a subscription ({answer}).", "该页面需要登录或订阅（{answer}）。", answer=answer
        )
    elif kind is Kind.BLOCKED:
        message = Note(
            "The page is blocked: the site refused the request ({answer}).",
            "网站拒绝了请求（{answer}）。",
            answer=answer,
        )
    else:
        message = Note("The site answered with an error ({answer}).", "网站返回了错误（{answer}）。", answer=answer)
    return Failure(kind, message, status=status)
