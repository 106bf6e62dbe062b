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


def telling(lines: Iterable[str]) -> list[str]:
    """Each line once, but for those that only count the pages."""
    tidy = (" ".join(line.split()) for line in lines)
    return [line for line in dict.fromkeys(tidy) if not _PAGE_NUMBER.fullmatch(line)]


def of_package(part: Callable[[str], str]) -> list[str]:
    return telling(map(unescape, [*_of_word(part), *_of_open_document(part("styles.xml"))]))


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
