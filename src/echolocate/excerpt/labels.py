"""What a segment needs beside it, or it would mean something else: its labels, its page, and its entry's notices."""

from __future__ import annotations

import re
from collections.abc import Iterator

from echolocate.document.from_text import PLAIN
from echolocate.document.inline import plain
from echolocate.excerpt.indentation import Indentation
from echolocate.excerpt.segments import Scope, Segments

_LONGEST_ENTRY = 150  # segments that are searched for notices
_OPENING_BLOCKS = 4  # further into a section, a notice is about the paragraph before it
_MOST_NOTICES = 3
_SPEAKER = 80  # characters
_MOST_BELOW = 400  # lines
_SHORT = 400  # characters of a signature, or of a section that is only a notice
_NAMED = re.compile(
    r"[>: ]{0,60}(?:\*\*[^*\n]{1,60}\*\*|第[\d〇一二三四五六七八九十百零 .]{1,8}[条條]"
    r"|[(（]?\d[\d,-]{0,8}[)）]|[^\s:：][^,:：，\n]{1,40}(?:: |：))"
)
_DEPENDENT = re.compile(r"[>: ]{0,60}(?:Otherwise|In (?:that|this) case|If (?:so|not),|否则|否則|此时|在这种情况下)")
_FACTS = ("syntax", "default", "default value", "compatibility", "introduced", "deprecated", "语法", "默认值")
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


class Labels:
    def __init__(self, segments: Segments) -> None:
        self._segments = segments
        self._indentations: dict[Scope, Indentation] = {}
        self._notices: dict[Scope, list[int]] = {}

    def of(self, segment: int) -> list[int]:
        """What it stands under, innermost first. A fence that closes its listing is among them."""
        segments = self._segments
        found = [*self._lines_above(segment), *self._row_above(segment)]
        for scope in segments.scopes[segment].chain():
            kind, first = scope.node.kind, scope.first
            # An item's first sentence says what it is about, and a short first line of a quotation whose it is.
            is_opened = kind == "item" or (kind == "quote" and segments.size(first, first + 1) <= _SPEAKER)
            found += [first] if is_opened else range(first, scope.body)
            if kind == "code" and scope.body > first:  # its fences, and they need a line between them
                found += [scope.stop - 1, min(max(segment, scope.body), max(scope.stop - 2, first))]
            found += reversed(scope.lead)
        pages = [page for one in (segment, *found) if (page := segments.page_of(one)) is not None]
        return [one for one in dict.fromkeys([*pages[:1], *found, *pages]) if one != segment]

    def notices(self, segment: int) -> list[int]:
        """The text that is no label, but limits what it says."""
        segments = self._segments
        found = self._signature(segment)
        if segments.leaves[segment].kind == "paragraph":
            first = segments.block(segment).start
            found += (
                [first]
                if _NAMED.match(segments.quote(first)) and not segments.scopes[first].source.document.is_source
                else []
            )
            found += [segment - 1] if segment and _DEPENDENT.match(segments.quote(segment)) else []
        for scope in segments.scopes[segment].chain():
            if scope.is_titled and scope.parent:
                if scope not in self._notices:
                    self._notices[scope] = [*self._facts(scope), *list(self._find_notices(scope))[: 2 * _MOST_NOTICES]]
                found += self._notices[scope]
        return found

    def below(self, segment: int) -> range:
        """What belongs to a line though no container says so: lines indented under it, or rows with no first cell."""
        segments, stop = self._segments, segment + 1
        leaves, depth = segments.leaves, _depth(segments, segment)
        *_, root = segments.scopes[segment].chain()
        in_lines = root.node.language == PLAIN or leaves[segment].kind == "code"
        while stop < min(root.stop, segment + _MOST_BELOW):
            carries_on = leaves[segment].cells and leaves[stop].cells and not leaves[stop].cells[0]
            if not (carries_on or (in_lines and _depth(segments, stop) > depth)):
                break
            stop += 1
        return range(segment, stop)

    def _row_above(self, segment: int) -> list[int]:
        """A row with no first cell carries on the one above it."""
        leaves, first = self._segments.leaves, segment
        while first > segment - 3 and leaves[first].cells and not leaves[first].cells[0] and leaves[first - 1].cells:
            first -= 1
        return [first] if first > segment - 3 and first >= 0 else []

    def _lines_above(self, segment: int) -> list[int]:
        """In a listing or in plain text, the lines that it is indented under or needs."""
        segments, scope = self._segments, self._segments.scopes[segment]
        document, is_code = scope.source.document, scope.node.kind == "code"
        if not is_code:
            *_, scope = scope.chain()
            if scope.node.language != PLAIN:
                return []
            line = segments.text.rfind("\n", 0, segments.starts[segment]) + 1
            if not (document.is_source or segments.text.startswith((" ", "\t", "- "), line)):
                return []
        if scope.body >= scope.stop:
            return []
        if scope not in self._indentations:
            place = segments.starts[scope.body], segments.ends[scope.stop - 1]
            self._indentations[scope] = Indentation(segments.text, *place, is_code=is_code or document.is_source)
        return [
            segments.at(start) for start, _ in reversed(self._indentations[scope].setting(segments.starts[segment]))
        ]

    def _signature(self, segment: int) -> list[int]:
        """A short listing and the notice right after it, if `segment` is in either. Each says little alone."""
        segments = self._segments
        notice = segments.block(segment).stop if segments.leaves[segment].kind == "code" else segment
        if 0 < notice < len(segments) and segments.leaves[notice - 1].kind == "code":
            listing = segments.block(notice - 1)
            if segments.size(listing.start, notice) <= _SHORT and self._is_notice(notice):
                return [*listing, notice]
        return []

    def _is_notice(self, segment: int) -> bool:
        segments = self._segments
        opens_block = not segment or segments.leaves[segment - 1] is not segments.leaves[segment]
        return opens_block and not segments.leaves[segment].cells and bool(_NOTICE.match(segments.quote(segment)))

    def _facts(self, scope: Scope) -> list[int]:
        """An entry may open with a table of its syntax, its default and the versions that have it."""
        segments = self._segments
        if scope.body == scope.stop or not segments.leaves[scope.body].cells:
            return []
        rows = range(scope.body, min(segments.scopes[scope.body].stop, scope.body + 20))
        names = {row: plain(cell) for row in rows for cell in segments.leaves[row].cells[:1]}
        return [row for row, name in names.items() if name.strip("*:： \n").lower() in _FACTS]

    def _find_notices(self, scope: Scope) -> Iterator[int]:
        """The lines that say of a whole entry that it is deprecated, or where and since when it exists."""
        segments = self._segments
        stop = min(scope.stop, scope.body + _LONGEST_ENTRY)
        found = [one for one in range(scope.body, stop) if self._is_notice(one)]
        if scope.node.kind == "section":  # with several commands, each notice is about one of them
            signed = [one for one in found if segments.leaves[one - 1].kind == "code"]
            found = [one for one in found if len(signed) < 2 or one < signed[0]]
        for notice in found:
            owner = segments.scopes[notice].title
            if owner and owner is not scope and owner.first == notice:  # a small section that is called "Deprecated"
                if stop == scope.stop and _is_part_of(segments, owner, scope):
                    yield from range(notice, min(owner.body + 1, owner.stop))
            elif owner is scope:
                blocks_before = len(set(map(id, segments.leaves[scope.body : notice])))
                if scope.node.kind != "section" or blocks_before < _OPENING_BLOCKS:
                    has_sequel = segments.quote(notice).rstrip("*").endswith((":", "：")) and notice + 1 < stop
                    yield from range(notice, notice + 1 + has_sequel)


def _depth(segments: Segments, segment: int) -> int:
    """The indentation of its line."""
    start = segments.text.rfind("\n", 0, segments.starts[segment]) + 1
    line = segments.text[start : start + 100]
    return len(line) - len(line.lstrip(" \t"))


def _is_part_of(segments: Segments, notice: Scope, entry: Scope) -> bool:
    """Whether nothing between them has a name of its own. JSDoc puts the notice under "Parameters:"."""
    between = [one for one in notice.chain() if one.is_titled and entry.first < one.first < notice.first]
    is_minor = segments.leaves[notice.first].level not in (1, 2, 3)
    return is_minor and all(segments.name(one).endswith(":") for one in between)
