"""Text that is not marked as a label, but without which a passage would mean something else."""

from __future__ import annotations

import re
from collections.abc import Iterator

from echolocate.excerpt.segments import ITEM, Scope, Segments

_LONGEST_ITEM = 20  # sentences
_LONGEST_ENTRY = 150  # segments
_LONGEST_SIGNATURE = 10  # lines
_OPENING_BLOCKS = 4  # further into a section, a notice is about the paragraph before it
_MOST_NOTICES = 3
_NAMED = re.compile(
    r"[>: ]{0,60}(?:\*\*[^*\n]{1,60}\*\*|第[\d〇一二三四五六七八九十百零 .]{1,8}[条條]"
    r"|[(（]?\d[\d,-]{0,8}[)）]|[^\s:：][^,:：，\n]{1,40}(?:: |：))"
)
_DEPENDENT = re.compile(r"[>: ]{0,60}(?:Otherwise|In (?:that|this) case|If (?:so|not),|否则|否則|此时|在这种情况下)")
_QUOTED = re.compile(r" {0,60}>")
_SPEAKER = re.compile(r"[> ]{1,60}\[[^]\n]{1,60}\]\(\S+\)")
_DEPRECATED = re.compile(r"\W{0,60}Deprecated\W{0,4}(?: \{#\S{1,80})?")
_PART_OF_ENTRY = re.compile(r"\W{0,60}(?:Parameters|Properties|Returns|This|Type):")
_FACT = re.compile(
    r"\| [\[*]{0,3}(?:Syntax|Default(?: [Vv]alue)?|Compatibility|Introduced|Deprecated|语法|默认值)[]*:： ]{1,5}[|(]"
)
_NOTICE = re.compile(
    r"""\W{0,60}(?:
        (?:Deprecated|DEPRECATED|Obsolete|Experimental|Non-standard)(?:[.:,!*]|\ since|\ in\b|$)
      | Stability:\ [013] | FEATURE\ STATE: | Availability\b.{0,200}: | Available\ (?:only\ )?on\ .{1,80}\ only
      | This\ is\ a\ nightly-only | [\w\\.`()]{1,80}(?:\ \w+)?\ (?:is|has\ been)\ deprecated
      | (?:New|Added)\ in(?:\ version|:)?\ v?\d[\w., ]{0,30}$ | Since:
      | (?:自?从?.{0,12}版本?[起后])?已(?:弃用|废弃|过时|移除) | 可用性\W | [\d.]+\ 新版功能\W{0,3}$
    )""",
    re.VERBOSE,
)


def subject(segments: Segments, segment: int) -> list[int]:
    """What says what `segment` is about: the start of its item or named paragraph, or the sentence that it follows."""
    if segments.block(segment).kind != "text":
        return []
    found = _speaker(segments, segment)
    if segment and segments.block(segment - 1).kind == "text" and _DEPENDENT.match(segments.quote(segment)):
        found.append(segment - 1)
    for first in range(segment, max(segment - _LONGEST_ITEM, segments.siblings(segment).start - 1), -1):
        start = segments.starts[first]
        if segments.starts_line(first):
            if ITEM.match(segments.text, start) or _NAMED.match(segments.text, start):
                return [first, *found]
            if segments.structure.is_plain or not segments.text[start].isspace():
                break  # in plain text, indentation says which line above is the item's
    return found


def _speaker(segments: Segments, segment: int) -> list[int]:
    """The linked name that opens the quotation which `segment` is in."""
    text = segments.text
    for one in range(segment, max(segment - _LONGEST_ENTRY, -1), -1):
        if segments.starts_line(one):
            if not _QUOTED.match(text, segments.starts[one]):
                break
            if _SPEAKER.fullmatch(segments.quote(one)):
                return [one]
    return []


def with_signature(segments: Segments, segment: int) -> range:
    """A short listing and the notice right after it, if `segment` is in either. Each says little without the other."""
    siblings = segments.siblings(segment)
    notice = siblings.stop if segments.block(segment).kind == "code" else segment
    if 0 < notice < len(segments) and segments.block(notice - 1).kind == "code":
        listing = segments.siblings(notice - 1)
        is_beside = segments.entry(notice) is segments.entry(notice - 1) and not segments.frame(notice)
        if is_beside and len(listing) <= _LONGEST_SIGNATURE and _NOTICE.match(segments.quote(notice)):
            return range(listing.start, notice + 1)
    return range(0)


def notices(segments: Segments, scope: Scope) -> list[range]:
    """The lines that say of a whole entry that it is deprecated or experimental, or where and since when it exists."""
    found = list(_deprecations(segments, scope))
    if scope.label.kind not in ("heading", "term"):
        return found
    first = scope.own.stop
    lines = [one for one in range(first, min(scope.stop, first + _LONGEST_ENTRY)) if _is_notice(segments, one, scope)]
    if scope.label.kind == "heading":
        after_listings = [one for one in lines if segments.block(one - 1).kind == "code"]
        if len(after_listings) > 1:  # the section has several commands, and each notice is about one of them
            lines = [one for one in lines if one < after_listings[0]]
        lines = [one for one in lines if segments.block_of[one] < segments.block_of[first] + _OPENING_BLOCKS]
    for segment in lines:
        has_sequel = segments.opens(segment) or segments.quote(segment).rstrip("*").endswith((":", "："))
        is_whole = not has_sequel or segment + 1 == scope.stop or segments.frame(segment + 1)
        found.append(range(segment, segment + (1 if is_whole else 2)))
    return found[:_MOST_NOTICES] + _facts(segments, first)


def _is_notice(segments: Segments, segment: int, scope: Scope) -> bool:
    is_line = segments.starts_line(segment) and segments.block(segment).kind == "text"
    return is_line and _NOTICE.match(segments.quote(segment)) is not None and segments.entry(segment) is scope


def _facts(segments: Segments, first: int) -> list[range]:
    """An entry may open with a table of its syntax, its default and the versions that have it."""
    table = segments.siblings(first)
    if segments.block(first).kind != "table" or len(table) > _LONGEST_ITEM:
        return []
    rows = [row for row in table if _FACT.match(segments.quote(row))]
    return [range(row, row + 1) for row in (table[0], *rows)] if rows else []


def _deprecations(segments: Segments, scope: Scope) -> Iterator[range]:
    """TypeDoc and JSDoc end an entry with a small section that is called "Deprecated"."""
    if scope.stop - scope.own.stop > _LONGEST_ENTRY:
        return
    for segment in range(scope.own.stop, scope.stop):
        section = segments.opens(segment)
        if section and section.label.level not in (1, 2, 3) and _DEPRECATED.fullmatch(segments.quote(segment)):
            owners = [one for one in segments.scopes(segment) if not _PART_OF_ENTRY.match(segments.quote(one.own[0]))]
            if owners[-1:] == [scope]:
                yield range(segment, section.own.stop + 1)
