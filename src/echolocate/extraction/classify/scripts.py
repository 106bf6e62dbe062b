"""Whether a page leaves all of its text, or a part, for scripts to draw."""

from __future__ import annotations

import re
from itertools import islice

from echolocate.core.tree import CODE
from echolocate.extraction.classify.evidence import FEW_WORDS, SHORT, TINY, Evidence, is_sentence, lowered, text_size

_SCRIPT_DEMANDS = (
    r"(?:please |you (?:need to|must) )?(?:enable|turn on|activate) (?:javascript|js)\b|please enable it to continue"
    r"|.{0,80}(?:(?:doesn't|does not|won't) work (?:properly )?without|requires|needs|works best with) javascript"
    r"|javascript (?:is required|(?:must|needs to) be (?:enabled|turned))"
    r"|.{0,30}(?:启用|开启|啟用|打开|不支持) ?javascript|.{0,30}javascript ?を有効|включите javascript"
)
_SCRIPT_NOTICES = (
    rf"{_SCRIPT_DEMANDS}|javascript (?:is|seems to be) (?:required|disabled|not available|(?:not )?enabled|turned)"
    r"|(?:please wait|redirecting)(?: \w+)?\W*$|.{0,4}正在跳转\W*$|skip to (?:main )?content$"
)
_PLACEHOLDERS = (
    r"loading(?: \w+)?\W*$|(?:loading|fetching)\b.{0,40}(?:\.\.\.|…|please wait\W*)$"
    r"|.{0,6}(?:加载中|正在加载|正在载入|載入中)(?:.{0,16}(?:等待|稍[候等后]|\.\.\.|…))?\W*$"
)
_EXTRAS = r"comment|more|\bads?\b|player|video|评论|更多|视频"
"""What a page may still be loading although its own text is there."""
_SKELETON = r"""<(?:div|main|section|ul|tbody)\b[^<>]{0,200}(?:aria-busy=["']?true|class=[^<>=]{0,100}skeleton)"""
_EMPTY_ROOT = (
    r"""<(?:div|main)\b[^<>]{0,200}\bid=["']?(?:root|app|__next|__nuxt|___gatsby|svelte|react-root|q-app|swagger-ui"""
    r"|redoc-container)\b(?!-)"
    r"[^<>]{0,200}>\s*+(?:</|<\w++[^<>]{0,200}(?:load(?:er|ing)|spin|skeleton|splash))"
    r"|<(?:app-root|redoc|rapi-doc)\b[^<>]{0,200}>\s*+</"
)
_EMPTY_TABLE = r"<table [^<>]{0,200}\bid=[^<>]*+>\s*+</table>"
_NO_ROWS = (
    r"(?s)</thead>\s*+(?:<tbody[^<>]*+>\s*+</tbody>\s*+)?</table>"
    r"(?!(?:(?!<table).){0,1000}+<table(?:(?!<t[hd]).){0,5000}+<td)"  # a grid may keep its rows in the next table
)
_EMPTY_BOX = r"<div [^<>]{0,200}\bid=[^<>]{0,300}+>\s*+</div>"
_COUNTER = r""" data-(?:\w+-)?(?:count|target|to|end|stop|number)(?:-value)?=["']?[1-9][\d,.]*+[^<>]{0,300}+>0<"""
_SHORT_SCRIPT, _LONG_SCRIPT = 1000, 5000


def is_shell(page: Evidence) -> bool:
    """Whether the page is only a frame for scripts to fill."""
    if page.size >= SHORT or (page.html and "<script" not in page.html.lower()):
        return False
    is_loading = any(map(is_placeholder, page.lines))
    notice = f"^(?:{_SCRIPT_NOTICES}|{_PLACEHOLDERS})"
    has_notice = any(re.match(notice, line) for line in page.lines if len(line) < 300)
    others = page.besides(f"{notice}(?!.{{300}})")
    rest = sum(map(text_size, others))
    has_a_sentence = any(map(is_sentence, others))
    if not page.html:
        return has_notice and rest < FEW_WORDS / 2 and not has_a_sentence
    if sum(line.count("{{") for line in page.lines) >= 3 and not page.has_run(lambda run: run[1] & CODE):
        return rest < TINY  # a template that nothing has filled in
    if re.search(_EMPTY_ROOT, page.markup):
        return rest < TINY if has_notice else rest < FEW_WORDS and not has_a_sentence
    if has_notice:
        return rest < (1.5 * FEW_WORDS if is_loading else FEW_WORDS / 2) and not has_a_sentence
    return not any(map(str.isalnum, page.text))


def awaits_scripts(page: Evidence) -> bool:
    """Whether a page with text of its own also holds a place for more. On a long page: a table or a counter."""
    nodes = page.shown(page.nodes) if page.size < SHORT or "</thead>" in page.html else ()
    tables = [node for node in nodes if node.kind == "table"]
    # A grid that has been drawn leaves its source table empty, and may keep its totals in a table of one row.
    is_drawn = page.scripts_ran and any(table.children for table in tables)
    lacks_rows = not is_drawn and any(not table.children for table in tables) and re.search(_NO_ROWS, page.markup)
    if lacks_rows or _has_counter(page.html):
        return "<script" in page.markup
    if page.size >= SHORT or "<script" not in page.markup:
        return False
    if any(map(is_placeholder, page.lines)) or (not is_drawn and re.search(_EMPTY_TABLE, page.markup)):
        return True
    if not page.scripts_ran and _asks_for_scripts(page):
        return True
    if page.size < 2 * FEW_WORDS and not page.scripts_ran and not any(map(is_sentence, page.lines)):
        scripts = (piece.partition("</script")[0] for piece in page.markup.split("<script")[1:])
        least = _SHORT_SCRIPT if re.search(_EMPTY_BOX, page.markup) else _LONG_SCRIPT
        if max(map(len, scripts)) > least:  # it may hold the text
            return True
    return page.size < TINY and bool(re.search(f"{_EMPTY_ROOT}|{_SKELETON}", page.markup))


def _has_counter(html: str) -> bool:
    """Whether a script will count a number up, which shows as 0 until then."""
    zeros = islice(re.finditer(">0<", html), 50)
    return any(re.search(_COUNTER, html[max(zero.start() - 400, 0) : zero.end()]) for zero in zeros)


def _asks_for_scripts(page: Evidence) -> bool:
    """Whether a page with very little text says that it needs JavaScript, for more than its comments or the like."""
    if page.size >= TINY:
        return False
    unseen = (piece[:1000].partition("</noscript")[0] for piece in page.markup.split("<noscript")[1:])
    notices = (" ".join(re.sub(r"^[^<>]*>|<[^<>]*>", " ", lowered(piece)).split()) for piece in unseen)
    lines = (*page.lines, *notices)
    return any(re.match(_SCRIPT_DEMANDS, line) and not re.search(_EXTRAS, line) for line in lines)


def is_placeholder(line: str) -> bool:
    """Whether it is a line such as "Loading…", which stands where the page's own text will be."""
    line = line.lower()
    return len(line) < 80 and bool(re.match(_PLACEHOLDERS, line)) and not re.search(_EXTRAS, line)
