"""Whether a page leaves the results of a search for its scripts to draw.

A server that has searched repeats the words, in the search field or in a line such as "No results for …". That the
words stand somewhere on the page proves less: a manual's front page names many of the things that people look for.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from echolocate.core.document import Document
from echolocate.document.inline import plain
from echolocate.extraction.classify.evidence import SHORT, Evidence, is_sentence
from echolocate.text.search_urls import search_in
from echolocate.text.terms import fold, keywords

_SEARCH_PATH = r"(?i)[/#](?:search|find|so|sousuo)(?:[-_]?results?)?(?:\.\w+)?/?(?:[?#]|$)"
_SEARCH_TITLE = r"(?:site )?search(?: page)?|(?:search )?results(?: for .*)?|(?:站内)?搜索(?:结果)?|搜尋(?:結果)?"
_SEARCH_WORDS = r"search|quer[yi]|搜索|搜尋|検索"
_RESULT_WORDS = rf"{_SEARCH_WORDS}|result|found|match|结果|結果|找到"
_NO_RESULTS = r"\b(?:no|not|nothing|0)\b|n't|没有|沒有|未找到|找不到|暂无|无结果|ありません"
_RESULT_BOXES = ":is(div, section, ul, ol):is([id*=result i], [class*=result i], [id$=hits], [class$=hits])"
_ECHO_CHARS = 80  # of a line that repeats the search, besides the search itself
_ARTICLE_SENTENCES = 3


def awaits_results(page: Evidence, tree: LexborHTMLParser, texts: Iterable[str]) -> bool:
    """`page` has the main content, and `texts` are all the blocks that the page shows."""
    name, _ = search_in(page.url)
    if (not name and page.size >= SHORT) or "<script" not in page.markup:
        return False
    is_search_page = bool(re.search(_SEARCH_PATH, page.url))
    if page.scripts_ran and not (name and is_search_page and not _found_none(page)):
        return False  # the page may ignore the parameter, but a search page that shows no answer is late or broken
    # Many sites keep an empty box for results on every page, for the search field in the menu.
    if (is_search_page or page.is_titled(_SEARCH_TITLE)) and _has_empty_results(page, tree):
        return True
    return bool(name) and _is_unanswered(page, tree, texts, is_search_page=is_search_page)


def has_results_outside(url: str, document: Document) -> bool:
    """Whether scripts drew results beside the main content: a list of links is easily taken for a menu."""
    words = keywords(search_in(url)[1])
    if not words or document.tree is None:
        return False
    rest = fold(" ".join(plain(node.text) for node in document.tree.root.walk() if node.role != "main"))
    return all(word in rest for word in words)


def _has_empty_results(page: Evidence, tree: LexborHTMLParser) -> bool:
    if _may_list_results(page) or _found_none(page):
        return False
    return any(not box.text(strip=True) for box in tree.css(_RESULT_BOXES))


def _found_none(page: Evidence) -> bool:
    return any(re.search(_NO_RESULTS, line) for line in page.lines)


def _may_list_results(page: Evidence) -> bool:
    return page.size >= SHORT or page.has_run(lambda run: run[2])


def _is_unanswered(page: Evidence, tree: LexborHTMLParser, texts: Iterable[str], *, is_search_page: bool) -> bool:
    name, value = search_in(page.url)
    words, lines = keywords(value), [fold(text) for text in (page.title, *texts)]
    fields = list(filter(_takes_text, tree.tags("input")))
    is_filled = any(keywords(field.attributes.get("value") or "") == words for field in fields)
    if is_filled or any(_repeats(line, words) for line in lines if len(line) < len(value) + _ECHO_CHARS):
        return False

    scripted = [field for field in fields if not _action(field)]
    if any(field.attributes.get("name") == name for field in scripted):
        return True
    if name == "s" and not is_search_page:  # more often it tells who shared a link
        return False
    text = "\n".join(lines)
    if all(word in text for word in words):
        return is_search_page and not _may_list_results(page)
    is_article = page.size >= SHORT and sum(map(is_sentence, page.lines)) >= _ARTICLE_SENTENCES
    return is_search_page or not is_article or any(re.search(_SEARCH_WORDS, fold(one.html or "")) for one in scripted)


def _repeats(line: str, words: list[str]) -> bool:
    rest = re.sub("|".join(map(re.escape, words)), " ", line)
    return all(word in line for word in words) and bool(re.search(_RESULT_WORDS, rest))


def _takes_text(field: LexborNode) -> bool:
    return (field.attributes.get("type") or "text").lower() in ("text", "search")


def _action(field: LexborNode) -> str:
    """The address that the field's form names. A field without one is handled on this page."""
    form = field.parent
    while form and form.tag != "form":
        form = form.parent
    return (form.attributes.get("action") or "").strip("# ") if form else ""
