"""What to show of a document in one reply: all of it, one part, or the passages that answer a question."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from echolocate.core.document import Document, Heading, Link
from echolocate.core.errors import UsageError
from echolocate.core.note import Note, own
from echolocate.excerpt.focus import Focus, find_passages
from echolocate.excerpt.outline import locate, outline
from echolocate.excerpt.parts import part_at
from echolocate.excerpt.ranking import WEAK
from echolocate.excerpt.rest import Rest, search_rest
from echolocate.excerpt.structure import Structure, with_anchors
from echolocate.text import markdown
from echolocate.text.clean import cut
from echolocate.text.language import language_of

MOST_LINKS = 20
PART_CHARS = 8000
FOCUS_CHARS = 4000
PART_BYTES = 16_000
"""A default part also fits the hosts that count bytes, where Chinese takes three a character."""

_BY_OFFSET = Note(
    "This part was chosen by its offset. Leave the offset out to search the page for the question.",
    "",
)
_NO_SECTION = Note(
    "The section that the #fragment names was not found in the page's text, so this is its start.",
    "网页正文中没有 #片段 所指的章节，因此从开头显示。",
)
_NO_MATCH = Note("Nothing on the page matches the question.", "网页中没有与问题匹配的内容。")
_NO_MATCH_IN_MAIN_CONTENT = Note("Nothing in the main content matches the question.", "正文中没有与问题匹配的内容。")
_PARTLY = Note("Only part of the question could match.", "问题只有一部分能够匹配。")
WEAK_MATCH = Note(
    "The match is weak: no passage has most of the question's words. Try the page's own words, or its outline.",
    "匹配较弱：没有一个段落包含问题中的多数词语。请尝试网页中使用的词语，或查看大纲。",
)
_ASK_IN_ITS_LANGUAGE = Note(
    "Matching is by words, so ask in the page's language.", "匹配按词进行，请用网页的语言提问。"
)
_ASK_IN_ITS_WORDS = Note("Try the page's own words.", "请尝试网页中使用的词语。")


class ExcerptRequest(NamedTuple):
    question: str = ""
    offset: int | None = None
    fragment: str = ""
    max_chars: int | None = None
    max_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class View:
    content: str
    links: tuple[Link, ...]
    """The first links that occur in `content`."""
    offset: int
    """Where in the document `content` starts; 0 for passages."""
    next_offset: int | None
    """Where the next part starts. None at the end, and for passages, which come from the whole document."""
    total_chars: int
    outline: tuple[Heading, ...] = ()
    """Empty when the document is shown whole. For a plain answer, only the sections that it comes from."""
    focused: bool = False
    """`content` is the passages for a question, and not one continuous part."""
    notes: tuple[str, ...] = ()
    """What the reader should be told about this view. The document has notes of its own."""
    coverage: float = 1.0
    """The share of the question's words that the document has."""
    absent: int = 0
    """How many exact phrases of the question the document lacks."""
    rest: Rest = field(default_factory=Rest)
    """What the text outside the main content has for the question."""


def excerpt(document: Document, request: ExcerptRequest) -> View:
    """The view for `request`, with the default sizes, and within its bytes as well as its characters."""
    question, offset, fragment, max_chars, _ = request

    def view_in(chars: int) -> View:
        return view(document, question=question, offset=offset, fragment=fragment, max_chars=chars)

    return within_bytes(view_in, max_chars or (FOCUS_CHARS if question and not offset else PART_CHARS), request)


def within_bytes(view_in: Callable[[int], View], chars: int, request: ExcerptRequest) -> View:
    """The view in `chars` characters, or in as many fewer as the request's bytes call for."""
    most_bytes = request.max_bytes if request.max_chars else min(request.max_bytes or PART_BYTES, PART_BYTES)
    while True:
        shown = view_in(chars)
        size = len(shown.content.encode(errors="replace"))
        if not most_bytes or size <= most_bytes or chars == 1:
            return shown
        chars = max(1, min(chars - 1, len(shown.content) * most_bytes // size))


def view(
    document: Document, *, question: str = "", offset: int | None = None, fragment: str = "", max_chars: int
) -> View:
    """At most `max_chars` of `document`.

    An offset above 0 comes first: a model that reads on tends to repeat its question, and must not get the same
    passages again. Next comes the question, then an offset of 0, then the fragment.
    """
    document = with_anchors(document)
    text, structure = document.content, Structure(document)
    _check(offset or 0, len(text), max_chars)
    question, fragment = question.strip(), fragment.removeprefix("#")
    if not (question and text):
        return _part(document, structure, offset, fragment, max_chars)
    if offset:
        return replace(_part(document, structure, offset, "", max_chars), notes=(_BY_OFFSET,))

    found = find_passages(structure, question, max_chars)
    if found.passages is None:
        shown = _part(document, structure, offset, fragment, max_chars)
    elif len(text) <= max_chars:
        shown = _part(document, structure, 0, "", max_chars)
    else:
        links = _links(document, found.passages)
        shown = View(found.passages, links, 0, None, len(text), outline(structure, found.places), focused=True)
    rest = search_rest(document, question, shown.content)
    notes = (*_about_the_question(document, question, found, shown.focused, rest), *rest.notes, *shown.notes)
    if found.narrowed:
        notes = (*notes, _narrowed(found.narrowed[0]))
    absent = list(found.counts.values()).count(0)
    if any(phrase.text in rest.phrases for phrase, count in found.counts.items() if not count):
        rest = rest._replace(is_promising=True)
    return replace(shown, notes=notes, coverage=found.coverage, absent=absent, rest=rest)


def _part(document: Document, structure: Structure, offset: int | None, fragment: str, max_chars: int) -> View:
    size, notes = len(document.content), []
    # A fragment that starts with "/" or "!" is a script's route, and "top" is every page's start.
    if offset is None and fragment and fragment[0] not in "/!" and fragment.lower() != "top":
        offset = locate(document, structure, fragment)
        if offset is None or offset >= size:
            offset = 0
            notes.append(_NO_SECTION)
    start = offset or 0
    content, end = part_at(structure, start, max_chars)
    headings = outline(structure) if start or end < size else ()
    return View(content, _links(document, content), start, end if end < size else None, size, headings, notes=(*notes,))


def _check(offset: int, total: int, max_chars: int) -> None:
    if max_chars < 1:
        raise UsageError(f"The number of characters to return must be at least 1, not {max_chars}.")
    if offset < 0:
        raise UsageError(f"The offset must be 0 or more, not {offset}.")
    if offset and offset >= total:
        raise UsageError(
            f"Offset {offset} is past the end of the page, which has {total} characters. Use a smaller offset, or none."
        )


def _links(document: Document, content: str) -> tuple[Link, ...]:
    known = {link.url: link for link in document.links}
    shown = (known[link.url] for link in markdown.links(content, document.url) if link.url in known)
    return tuple(islice(shown, MOST_LINKS)) if known else ()


def _about_the_question(document: Document, question: str, found: Focus, focused: bool, rest: Rest) -> list[str]:
    notes: list[str] = [
        (_count_in_main_content if phrase.text in rest.phrases else _count)(phrase.text, count)
        for phrase, count in found.counts.items()
    ]
    in_another_script = language_of(question) != language_of(document.content[:5000])
    if found.passages is None:
        finding = _NO_MATCH_IN_MAIN_CONTENT if rest.notes or rest.phrases else _NO_MATCH
        notes.append(_advice(finding, document, _ASK_IN_ITS_LANGUAGE if in_another_script else _ASK_IN_ITS_WORDS))
    elif focused and in_another_script:
        notes.append(_advice(_PARTLY, document, _ASK_IN_ITS_LANGUAGE))
    elif focused and all(found.counts.values()):
        notes += _doubts(found, rest)
    return notes


def _doubts(found: Focus, rest: Rest) -> list[Note]:
    doubts = [WEAK_MATCH] if found.strength <= WEAK else []
    if found.missing:
        words = own(cut(", ".join(found.missing), 100))  # the caller's words
        where = own("main content" if rest.notes else "text")
        doubts.append(Note("Not found in the {where}: {words}.", "正文中没有找到：{words}。", where=where, words=words))
    return doubts


def _narrowed(offset: int) -> Note:
    return Note(
        "A table is too wide to show, so each value follows its column's name, and columns may be left out. "
        "For other columns, name them in the question, or read the whole row at offset {offset}.",
        "表格太宽，因此每个值写在其列名之后，部分列可能被省略。"
        "如需其他列，请在问题中写出列名，或从偏移量 {offset} 读取整行。",
        offset=offset,
    )


def _count(phrase: str, count: int) -> Note:
    asked = own(phrase)  # the caller's words
    if not count:
        return Note('"{phrase}" does not occur in the text.', "正文中没有出现“{phrase}”。", phrase=asked)
    if count == 1:
        return Note('"{phrase}" occurs once.', "“{phrase}”出现 1 次。", phrase=asked)
    return Note('"{phrase}" occurs {count:,} times.', "“{phrase}”出现 {count:,} 次。", phrase=asked, count=count)


def _count_in_main_content(phrase: str, count: int) -> Note:
    asked = own(phrase)
    if not count:
        return Note('"{phrase}" occurs only outside the main content.', "“{phrase}”只出现在正文之外。", phrase=asked)
    return Note(
        '"{phrase}" occurs in the main content ({count:,}), and also outside it.',
        "“{phrase}”在正文中出现 {count:,} 次，正文之外也有出现。",
        phrase=asked,
        count=count,
    )


def _advice(finding: Note, document: Document, step: Note) -> Note:
    # The script outranks the declaration: many Chinese sites keep their template's lang="en".
    by_script, declared = language_of(document.content[:5000]), document.language
    is_a_code = re.fullmatch("[A-Za-z]{2,3}(?:-[A-Za-z]{2,4})?", declared)
    if code := declared if is_a_code and declared.lower().startswith(by_script) else by_script:
        language = Note("The page's language is {code}.", "网页的语言是 {code}。", code=own(code))
    else:
        language = Note(
            "The page is in English or another language in the Latin script.", "网页使用英语或其他拉丁字母语言。"
        )
    return Note(
        "{finding} {language} {step}", "{finding}{language}{step}", finding=finding, language=language, step=step
    )
