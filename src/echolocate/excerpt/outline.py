"""Finding one's way in a long page: its headings with their offsets, and the place that a `#fragment` names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from echolocate.core.document import Document, Heading, Label
from echolocate.excerpt.structure import ANCHOR, Structure
from echolocate.text.markdown import Block, heading_text, unescaped, unlinked

MOST_HEADINGS = 30
_FEW_HEADINGS = 4  # with fewer, a PDF's pages are the way around it
_LONGEST_HEADING = 60
_LINE_NUMBER = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_SECTION_NUMBER = re.compile(r"(?:section|appendix)-([\w.]{1,20})")  # as RFCs are cited
_QUOTED_TEXT = re.compile(r":~:text=(?:[^,&]*-,)?([^,&]+)")


def outline(structure: Structure, places: Sequence[int] = ()) -> tuple[Heading, ...]:
    """At most `MOST_HEADINGS` headings and terms from all over: the upper levels whole, then a spread of the next.

    With `places`, only those that stand over one of them.
    """
    labels = [label for label in structure.labels if label.kind == "heading" or _is_defined(label)]
    levels: dict[int, list[Label]] = {}
    above: list[Label] = []
    pages = [label._replace(level=2) for label in structure.labels if label.kind == "page"]
    if len(labels) < min(_FEW_HEADINGS, len(pages)):
        labels = sorted([*labels, *pages], key=lambda label: label.start)
    if places:
        labels = [label for label in labels if any(label.start <= place < label.until for place in places)]
    for label in labels:
        while above and above[-1].until <= label.start:
            above.pop()
        if label.kind == "term":
            label = label._replace(level=min(6, above[-1].level + 1 if above else 1))
        above.append(label)
        levels.setdefault(label.level, []).append(label)

    kept: list[Label] = []
    for _, peers in sorted(levels.items()):
        count = min(len(peers), MOST_HEADINGS - len(kept))
        kept += [peers[index * len(peers) // count] for index in range(count)]
    kept.sort(key=lambda label: label.start)
    return tuple(
        Heading(label.level, _shortened(words_of(structure, label)), label.start, label.anchor) for label in kept
    )


def _is_defined(label: Label) -> bool:
    """A term with nothing under it is a line in a table of contents."""
    return label.kind == "term" and label.until > label.end + 2


def words_of(structure: Structure, label: Label) -> str:
    """A label's first line, without its markup."""
    lines = structure.text[label.start : min(label.end, label.start + 1000)].splitlines()
    line = ANCHOR.sub("", next((line for line in lines if line.strip() and "```" not in line), ""))
    if label.kind == "term" and line.startswith("|"):  # a table of an option's syntax and default
        return unescaped(unlinked(line.split("|")[1])).strip(" *`") or label.anchor
    if label.kind == "term":
        line = line.strip(" >:").replace("**", "")
    return heading_text(line, Block("heading", 0, len(line), 0, len(line), label.level)) if line else ""


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_HEADING else text[: _LONGEST_HEADING - 1].rstrip() + "…"


def locate(document: Document, structure: Structure, fragment: str) -> int | None:
    """The offset that `fragment` names: an anchor, a heading, a line (`L12`) or quoted text (`:~:text=`)."""
    text = document.content
    name = unquote(fragment.partition(":~:")[0])
    for spelling in (fragment, name, f"user-content-{name}"):  # GitHub prefixes the ids in what its users write
        if spelling in document.anchors:
            return document.anchors[spelling]
    if line := _LINE_NUMBER.fullmatch(name):
        start = next(islice(re.finditer("^", text, re.MULTILINE), int(line[1]) - 1, None), None)
        return start.start() if start else None
    if (quoted := _QUOTED_TEXT.search(fragment)) and (at := text.find(unquote(quoted[1]))) >= 0:
        return text.rfind("\n", 0, at) + 1
    if numbered := _SECTION_NUMBER.fullmatch(name):
        title = re.compile(rf" *(?:Appendix )?{re.escape(numbered[1])}\.? ")
        if starts := [label.start for label in structure.labels if label.level and title.match(text, label.start)]:
            return starts[0]
    if slug := _slug(name.removeprefix("user-content-")):
        for label in structure.labels:
            if label.kind != "lead-in" and slug in (_slug(label.anchor), _slug(words_of(structure, label))):
                return label.start
        return next((offset for anchor, offset in document.anchors.items() if _slug(anchor) == slug), None)
    return 0 if not name else None


def _slug(text: str) -> str:
    """Sites differ in how they make an id from a heading, but all keep its letters and digits."""
    return "".join(filter(str.isalnum, text.casefold()))
