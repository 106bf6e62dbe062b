"""The Markdown of one block's runs: emphasis, code spans, links, and no more escaping than it takes."""

from __future__ import annotations

import re
from itertools import groupby
from urllib.parse import urljoin, urlsplit

from echolocate.core.document import Link
from echolocate.core.failure import Failure, Kind
from echolocate.core.tree import (
    CODE,
    EMPHASIS,
    IMAGE,
    KEEP_LINES,
    LINE_BREAK,
    LITERAL,
    STRONG,
    STRUCK,
    SUBSCRIPT,
    SUPERSCRIPT,
    Run,
    Text,
)
from echolocate.text import markdown
from echolocate.text.clean import HIDING

MAX_LINK_CHARACTERS = 30_000_000

_MARKS = ((STRUCK, "~~"), (STRONG, "**"), (EMPHASIS, "*"), (SUPERSCRIPT, "^"), (SUBSCRIPT, "~"))
_MARKS_FROM = [sum(bit for bit, _ in _MARKS[level:]) for level in range(len(_MARKS) + 1)]
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"  # Chinese and Japanese, with their punctuation
_WRAPPED_LINE = re.compile(rf"(?<=[{_UNSPACED}])[ \t]*+\n[ \t\n]*+(?=[{_UNSPACED}])")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ue000-\uf8ff]")
_HIDING = re.compile(HIDING)
_RAW_TEX = re.compile(r"(\$\$[^$]{1,2000}\$\$|\$[^$\s][^$]{0,200}\$|\\[(\[].{1,500}?\\[)\]])")
_SYNTAX = re.compile(r"`|<(?=[A-Za-z/!][^<>]{0,200}>)|\](?=\()")
_STARS = re.compile(r"\*[^\s*][^*]{0,200}(?<!\s)\*")
_UNDERSCORES = re.compile(r"\b_{1,3}[^\s_][^_]{0,200}(?<!\s)_{1,3}\b")
_BACKTICKS = re.compile(r"`+")
_CODE_MEETS = re.compile(r"[^`\\]``[^`]")
_NOT_A_POWER = re.compile(r"st|nd|rd|th|er|TM|[\W_]+|\[.*\]")
_URL_ESCAPES = str.maketrans(
    {" ": "%20", "(": "%28", ")": "%29", "<": "%3C", ">": "%3E", "|": "%7C", "\n": None, "\r": None, "\t": None}
)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_PLAIN_URL = re.compile(r"https?://\w")
_WEB = ("http://", "https://")
_FROM_ROOT = re.compile(r"(?!//)(?:/(?!\.)[\w.,=&?%#~+-]{0,300}+){1,12}", re.ASCII)
_UNSAFE_IN_URL = re.compile(r"[ ()<>|\n\r\t]")
_ROUTE = re.compile(r"#!?/|#!")  # a fragment that an application shows as another page
_NOTE_NUMBER = re.compile(r"\d{1,3}")
_MAX_URL = 4000


def single_spaced(text: str) -> str:
    """Most text already is, and to split it takes longer than to find that out."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def plain(text: Text) -> str:
    """What a person sees of a text, with no markup and no addresses."""
    if isinstance(text, str):
        return text
    if len(text) == 1 and not text[0][1]:
        return text[0][0]
    return "".join([_plain_run(words, style) if style else words for words, style, _ in text])


def _plain_run(words: str, style: int) -> str:
    if style & LITERAL:
        return markdown.unescaped(markdown.unlinked(words))
    return f"^{words}" if style & SUPERSCRIPT and words[:1].isdigit() else words  # 10⁶ is not 106


def without_hiding(text: str) -> str:
    """Without the characters in which words can be hidden from a person and still reach a model."""
    return text if text.isascii() else _HIDING.sub("", text)


def backtick_fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(code))])


def absolute(base: str, reference: str) -> str:
    """The reference as an address that is safe in Markdown; nothing for a script, inline data or a damaged one."""
    reference = reference.strip()
    if len(reference) > _MAX_URL:
        return ""
    if not _PLAIN_URL.match(reference):
        try:
            reference = urljoin(base, reference) if base else urlsplit(reference).geturl()
        except ValueError:
            return ""
        if _SCHEME.match(reference) and not reference.lower().startswith((*_WEB, "mailto:", "ftp:")):
            return ""
    return reference.translate(_URL_ESCAPES) if _UNSAFE_IN_URL.search(reference) else reference


class InlineWriter:
    """Writes runs as Markdown, and remembers the links that it wrote."""

    def __init__(self, base: str, url: str) -> None:
        self._base = base
        self._origin = absolute(base, "/")[:-1] if base.startswith(_WEB) else ""
        self._page = absolute("", url).partition("#")[0]
        self._targets: dict[str, str] = {}
        self._link_characters = 0
        self.links: dict[str, Link] = {}
        self.addresses: list[str] = []
        """Of links and images, in order and as they were written: `](…)`."""

    def lines(self, runs: Text) -> list[str]:
        if isinstance(runs, str):
            text = _escape(runs)
        elif len(runs) == 1 and not (runs[0][1] or runs[0][2]):
            text = _escape(runs[0][0])
        elif len(runs) == 1 and runs[0][1] == LITERAL | KEEP_LINES:  # lines that came as Markdown keep their spaces
            self.links |= {one.url: one for one in markdown.links(runs[0][0], self._base) if one.url not in self.links}
            self.addresses += (runs[0][0][start:end] for start, end in markdown.addresses(runs[0][0]))
            return without_hiding(runs[0][0]).splitlines()
        else:
            if any(_has_star_by_mark(text, style) for text, style, _ in runs if "*" in text):
                runs = [(text, style & ~(STRONG | EMPHASIS), link) for text, style, link in runs]
            text = self._marked(runs, 0)
        if not text.isascii() or "\x7f" in text or not text.replace("\n", "").isprintable():
            text = _WRAPPED_LINE.sub("", without_hiding(_INVISIBLE.sub("", text)))
        if LINE_BREAK not in text:
            return [text] if (text := single_spaced(text)) else []
        return list(filter(None, map(single_spaced, text.split(LINE_BREAK))))

    def _marked(self, runs: list[Run], level: int) -> str:
        """Wrap the runs in each kind of mark in turn, so that the marks nest."""
        styles = 0
        for run in runs:
            styles |= run[1]
        if not styles & _MARKS_FROM[level]:
            return self._linked(runs)
        while not styles & _MARKS[level][0]:
            level += 1
        bit, mark = _MARKS[level]
        parts = []
        for is_marked, group in groupby(runs, key=lambda run: run[1] & bit):
            members = list(group)
            text = self._marked(members, level + 1)
            if is_marked and _takes_mark(text.strip(), bit):
                text = LINE_BREAK.join(_wrap(line, mark, mark) for line in text.split(LINE_BREAK))
            parts.append(text)
        return "".join(parts)

    def _linked(self, runs: list[Run]) -> str:
        if len(runs) == 1 and not runs[0][1] & IMAGE:
            return self._link(runs, runs[0][2]) if runs[0][2] else _spans(runs, in_link=False)
        parts = []
        for (link, is_image), group in groupby(runs, key=lambda run: (run[2], run[1] & IMAGE)):
            members = list(group)
            if is_image:
                parts.append(self._image(members[0][0], link))
            elif link:
                parts.append(self._link(members, link))
            else:
                parts.append(_spans(members, in_link=False))
            if len(parts) > 1 and _CODE_MEETS.fullmatch(parts[-2][-2:] + parts[-1][:2]):  # around a link not written
                parts[-2:] = [parts[-2][:-1] + parts[-1][1:]]
        return "".join(parts)

    def _target(self, reference: str) -> str:
        """A long base, or a long link around many blocks, is written out far more often than the page has it."""
        url = self._targets.get(reference)
        if url is None:
            is_from_root = self._origin and _FROM_ROOT.fullmatch(reference)  # most are, and joining is slow
            url = self._targets[reference] = (
                self._origin + reference if is_from_root else absolute(self._base, reference)
            )
        self._link_characters += len(url)
        if self._link_characters > MAX_LINK_CHARACTERS:
            raise Failure(
                Kind.UNUSABLE, f"The page has more than {MAX_LINK_CHARACTERS:,} characters of link addresses."
            )
        return url

    def _image(self, description: str, source: str) -> str:
        description = " ".join(description.replace("[", "(").replace("]", ")").split())
        is_inside = not source or source.startswith("#")
        self.addresses.append(f"]({absolute('', source) if is_inside else self._target(source)})")
        return f"![{description}{self.addresses[-1]}"

    def _link(self, runs: list[Run], reference: str) -> str:
        label = single_spaced("".join([run[0] for run in runs]))
        url = "" if reference.startswith("#") and not _ROUTE.match(reference) else self._target(reference)
        page, mark, fragment = url.partition("#")
        is_local = page == self._page and not _ROUTE.match(mark + fragment)
        if not url or is_local or url in self.links or not _INVISIBLE.sub("", label):
            text = _spans(runs, in_link=False)
            # A footnote's number must not join the figure before it.
            is_note = (url or "#" in reference[:-1]) and _NOTE_NUMBER.fullmatch(label)
            return _wrap(text, "[", "]") if is_note else text
        if url.startswith(_WEB):
            self.links[url] = Link(without_hiding(label), url)
        self.addresses.append(f"]({url})")
        return _wrap(_spans(runs, in_link=True).replace(LINE_BREAK, " "), "[", self.addresses[-1])


def _has_star_by_mark(text: str, style: int) -> bool:
    """Next to Markdown's own stars, those of `*args` or `char *` could not be told from them."""
    if style & (CODE | LITERAL | IMAGE):
        return False
    return bool(style & (STRONG | EMPHASIS)) or "*" in (text[0], text[-1])


def _takes_mark(text: str, bit: int) -> bool:
    if bit in (SUPERSCRIPT, SUBSCRIPT):  # ordinals, trade marks and footnote links read right without one
        return text in ("+", "-", "−") or not (_NOT_A_POWER.fullmatch(text) or text.startswith("["))
    return any(character.isalnum() for character in text)


def _spans(runs: list[Run], *, in_link: bool) -> str:
    if (
        len(runs) == 1
        and not runs[0][1] & (CODE | LITERAL | KEEP_LINES)
        and "[" not in runs[0][0]
        and "]" not in runs[0][0]
    ):
        return _escape(runs[0][0])
    parts = []
    for style, group in groupby(runs, key=lambda run: run[1] & (CODE | LITERAL | KEEP_LINES)):
        text = "".join([run[0] for run in group])
        if style & LITERAL:
            pass
        elif style & CODE:
            fence = backtick_fence(text, 1)
            padding = " " if "`" in text else ""
            text = _wrap(text.replace(LINE_BREAK, " "), fence + padding, padding + fence)
        else:
            text = _escape(text.replace("\n", LINE_BREAK) if style & KEEP_LINES else text)
            if in_link and text.count("[") != text.count("]"):
                text = text.replace("[", r"\[").replace("]", r"\]")
        parts.append(text)
    return "".join(parts)


def _wrap(text: str, opening: str, closing: str) -> str:
    """Markdown's marks must touch the words, so white space at the edges stays outside them."""
    core = text.strip()
    if not core:
        return text
    start = text.index(core[0])
    return f"{text[:start]}{opening}{core}{closing}{text[start + len(core) :]}"


def _escape(text: str) -> str:
    if not ("*" in text or "_" in text or "`" in text or "<" in text or "](" in text):  # quicker than a pattern
        return text
    parts = _RAW_TEX.split(text)  # TeX that awaits MathJax is at the odd places, and stays as it is
    for i in range(0, len(parts), 2):
        part = _SYNTAX.sub(r"\\\g<0>", parts[i])
        if _STARS.search(part):
            part = part.replace("*", r"\*")
        parts[i] = _UNDERSCORES.sub(lambda match: match[0].replace("_", r"\_"), part)
    return "".join(parts)
