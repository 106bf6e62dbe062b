"""The passages of several pages of a site that answer a question, best first, each under its own address."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from urllib.parse import quote

from echolocate.core.document import Document, Edit, Label, Link
from echolocate.core.note import Note, own
from echolocate.excerpt.focus import best_first
from echolocate.excerpt.matching import Matches, find_matches
from echolocate.excerpt.outline import words_of
from echolocate.excerpt.paging import ExcerptRequest, View, within_bytes
from echolocate.excerpt.prose import prose
from echolocate.excerpt.segments import Scope, Segments
from echolocate.excerpt.selection import Selection
from echolocate.excerpt.structure import Structure
from echolocate.text import markdown
from echolocate.text.language import language_of
from echolocate.text.terms import terms

SITE_CHARS = 7000
_APT_TITLE = 0.3
_WHOLE_ENTRIES = 8  # of the best matches
_REPEATED_CHARS = 40  # a shorter sentence may well occur twice with two meanings
_NO_MATCH = Note("Nothing on the pages that were read matches the question.", "已读取的网页中没有与问题匹配的内容。")
_NO_ROOM = Note(
    "Some passages match, but none fits in so few characters.", "有匹配的段落，但指定的字符数太少，无法容纳。"
)
_OTHER_SCRIPT = Note(
    "Matching is by words, and the site is in another language. Ask in the site's language.",
    "匹配按词进行，而网站使用另一种语言，请用网站的语言提问。",
)


def excerpt_across(pages: Sequence[Document], standings: Sequence[float], request: ExcerptRequest) -> View:
    """`standings` scale the scores of each page's passages. The view's links are the passages' addresses."""
    site = _Site([_titled(prose(page)) for page in pages])
    segments, question = site.segments, request.question
    matches = find_matches(segments, question)
    chars = request.max_chars or SITE_CHARS
    asked = set(terms(question))

    @cache
    def aptness(label: Label) -> float:
        """The share of a heading's words that the question has. A section named by it alone is about it."""
        words = [word for word in terms(words_of(site.structure, label).partition("(")[0]) if not word.isdigit()]
        return sum(word in asked for word in words) / max(1, len(words))

    def standing(segment: int) -> float:
        titles = [scope.label for scope in segments.scopes(segment) if scope.label.kind in ("heading", "term")]
        return standings[site.page_of(segment)] * (1 + _APT_TITLE * aptness(titles[-1]) if titles else 1)

    ranked = []
    if matches.terms:
        ranked = best_first(segments, matches, question, chars, standing, is_site=True)
    notes = tuple(_about_the_question(pages, question, matches))
    absent = sum(not found for found in matches.phrases.values())

    def view(max_chars: int) -> View:
        passages = site.passages(ranked, question, max_chars)
        content = "\n\n".join(_heading(source) + text for source, text in passages.items())
        told = (*notes, _NO_ROOM) if ranked and not passages else notes
        return View(content, tuple(passages), 0, None, len(segments.text), focused=True, notes=told, absent=absent)

    return within_bytes(view, chars, request)


class _Site:
    """Pages as one text, so that a term's rarity and the passages' scores are comparable."""

    def __init__(self, pages: Sequence[Document]) -> None:
        self._pages = pages
        texts = [_closed(page.content) + "\n\n" for page in pages]
        self._starts = [0, *accumulate(map(len, texts))][:-1]
        labels = [
            label._replace(start=label.start + shift, end=label.end + shift, until=label.until + shift)
            for page, shift in zip(pages, self._starts, strict=True)
            for label in page.labels
        ]
        self.structure = Structure(Document("".join(texts), labels=tuple(labels)))
        self.segments = Segments(self.structure)

    def page_of(self, segment: int) -> int:
        return bisect_right(self._starts, self.segments.starts[segment]) - 1

    def passages(self, ranked: Sequence[int], question: str, max_chars: int) -> dict[Link, str]:
        selections: dict[Link, Selection] = {}
        seen: set[str] = set()
        left = max_chars
        for place, segment in enumerate(ranked):
            words = self.segments.quote(segment)
            if len(words) > _REPEATED_CHARS and words in seen:
                continue
            seen.add(words)
            entry = self.segments.short_entry(segment)
            source = self._source(segment, entry)
            most = max_chars // 2 if place else max_chars
            selection = selections.get(source) or Selection(self.segments, most, question)
            overhead = 0 if source in selections else len(_heading(source)) + 2
            before = selection.length
            selection.room = before + left - overhead
            if selection.take(segment, place=place):
                if entry and place < _WHOLE_ENTRIES:
                    selection.take_whole(range(entry.own.stop, entry.stop))
                selections[source] = selection
                left -= overhead + selection.length - before
        return {source: str(selection) for source, selection in selections.items()}

    def _source(self, segment: int, entry: Scope | None) -> Link:
        page, scopes = self._pages[self.page_of(segment)], self.segments.scopes(segment)
        if entry and entry.label.anchor and entry.label.level != 1:
            scopes = scopes[: scopes.index(entry) + 1]
        labels = (scope.label for scope in reversed(scopes))
        label = next((label for label in labels if label.anchor and label.kind != "lead-in"), None)
        if label is None or "#" in page.url:
            return Link(page.title, page.url)
        return Link(words_of(self.structure, label)[:200], f"{page.url}#{quote(label.anchor, safe='/:@!$&*+,;=%')}")


def _heading(source: Link) -> str:
    return f"From <{source.url}>:\n\n"


def _closed(text: str) -> str:
    """A listing that a page leaves open must not swallow the pages after it."""
    for last in deque(markdown.blocks(text), maxlen=1):
        if last.kind == "code" and last.body_end == last.end:
            fence = re.findall("`{3,}|~{3,}", text[last.start : last.body])[0]
            return f"{text}\n{fence}"
    return text


def _titled(page: Document) -> Document:
    """Under its title, unless a heading stands for that: "API" or "Options" alone does not say of what."""
    page = replace(page, labels=tuple(_citable_labels(page)))
    size = len(page.content)
    if not (page.title and size):
        return page
    for label in page.labels:
        share = (label.until - label.start) / size if label.level else 0
        if share > 0.9 and (label.level == 1 or label.start == 0):
            return page
        if share > 0.5 and page.title in page.content[label.start : label.end]:
            return page
    title = f"# {page.title[:100]}"
    page = page.edited([Edit(0, 0, f"{title}\n\n")])
    return replace(page, labels=(Label("heading", 0, len(title), len(page.content), 1), *page.labels))


def _citable_labels(page: Document) -> list[Label]:
    """A Markdown file's headings have no ids. They get those that renderers give them, which a read also finds."""
    structure = Structure(page)
    if page.labels or page.is_main_content:
        return structure.labels
    slugs = (re.sub(r"[^\w -]", "", words_of(structure, label)).lower().replace(" ", "-") for label in structure.labels)
    return [label._replace(anchor=slug) for label, slug in zip(structure.labels, slugs, strict=True)]


def _about_the_question(pages: Sequence[Document], question: str, matches: Matches) -> Iterator[str]:
    for phrase, found in matches.phrases.items():
        if not found:
            yield Note(
                '"{phrase}" does not occur in the pages that were searched.',
                "查找过的网页中没有出现“{phrase}”。",
                phrase=own(phrase.text),
            )
    if not matches.terms:
        yield _NO_MATCH
    if language_of(question) != language_of("".join(page.content[:2000] for page in pages[:3])):
        yield _OTHER_SCRIPT
