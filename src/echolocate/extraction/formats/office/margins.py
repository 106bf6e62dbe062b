"""Page headers and footers, which the converter leaves out. A notice may have its number only there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from html import unescape

from echolocate.extraction.formats.office import hidden

_PAGE_NUMBER = re.compile(r"(?i)(?:page|of|[第页頁共\W]|\d{1,3}(?!\d))*+")
_REFERENCE = re.compile(r'<w:(?:header|footer)Reference (?=[^>]*type="(\w+)")(?=[^>]*r:id="([^"]+)")')
_RELATION = re.compile(r'<Relationship (?=[^>]*Id="([^"]+)")(?=[^>]*Target="(?:/word/)?([^"]+)")')
_OPEN_DOCUMENT = re.compile(r"<style:((?:header|footer)(?:-left|-first)?)>(.*?)</style:\1>", re.DOTALL)

_RTF_MARGIN = re.compile(rb"\{\\(?:header|footer)([lrf]?)(?![a-z])|\{\\fonttbl")
_RTF_BRACE = re.compile(rb"\\.|([{}])", re.DOTALL)
_RTF_CODING = re.compile(rb"\\(?:ansicpg|deff|uc)\d+")


def telling(lines: Iterable[str]) -> list[str]:
    """Each line once, but for those that only count the pages."""
    tidy = (" ".join(line.split()) for line in lines)
    return [line for line in dict.fromkeys(tidy) if not _PAGE_NUMBER.fullmatch(line)]


def of_package(part: Callable[[str], str]) -> list[str]:
    return telling(map(unescape, [*_of_word(part), *_of_open_document(part("styles.xml"))]))


def as_rtf_file(body: bytes) -> bytes:
    """The headers and footers of an RTF file as the text of another, with the fonts that tell their encoding."""
    is_shown = {b"l": b"\\facingp" in body, b"f": b"\\titlepg" in body}
    fonts, texts, end = b"", [], 0
    while group := _RTF_MARGIN.search(body, end):
        end = _end_of_group(body, group.end())
        if group[1] is None:
            fonts = fonts or body[group.start() : end]
        elif is_shown.get(group[1], True):
            texts.append(b"{" + body[group.end() : end] + b"\\par")
    coding = b"".join(_RTF_CODING.findall(body, 0, 300))
    return b"{\\rtf1\\ansi" + coding + fonts + b"".join(texts) + b"}" if texts else b""


def _end_of_group(body: bytes, start: int) -> int:
    depth = 1
    for brace in _RTF_BRACE.finditer(body, start):
        depth += (brace[1] == b"{") - (brace[1] == b"}")
        if not depth:
            return brace.end()
    return len(body)


def _of_word(part: Callable[[str], str]) -> Iterator[str]:
    """A file keeps the header of a first or an even page even while that is turned off."""
    targets = dict(_RELATION.findall(part("word/_rels/document.xml.rels")))
    has_even = _is_on("evenAndOddHeaders", part("word/settings.xml"))
    names: dict[str | None, bool] = {}
    for rest in part("word/document.xml").split("<w:sectPr")[1:]:
        section = rest.partition("</w:sectPr>")[0]
        is_shown = {"even": has_even, "first": _is_on("titlePg", section)}
        names |= {targets.get(to): True for kind, to in _REFERENCE.findall(section) if is_shown.get(kind, True)}
    for name in names:
        for paragraph in part(f"word/{name}").split("</w:p>"):
            runs = "".join(run for run in paragraph.split("</w:r>") if not hidden.is_hidden(run))
            yield "".join(text or " " for text in re.findall(r"<w:t(?: [^>]*)?>([^<]+)|<w:(?:p?tab|br)\b", runs))


def _is_on(setting: str, xml: str) -> bool:
    return bool(re.search(rf'<w:{setting}(?! w:val="(?:0|false|off)")', xml))


def _of_open_document(styles: str) -> Iterator[str]:
    for _, xml in _OPEN_DOCUMENT.findall(styles):
        for paragraph in xml.split("</text:p>"):
            yield re.sub("<[^>]*>", "", re.sub(r"<text:(?:tab|s|line-break)\b[^>]*>", " ", paragraph))
