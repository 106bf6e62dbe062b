"""Chosen segments as text: in the page's order, with each gap marked, and a count after whatever is shown in part."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from echolocate.excerpt.page_breaks import missing_page, pieces_of
from echolocate.excerpt.segments import Scope, Segments

GAP = "[…]"
_MARGIN = re.compile(r"(?:[ >]|(?:[-*+:]|\d{1,3}[.)]) ){0,40}")
_THINGS = {"list": "items", "table": "rows", "code": "lines"}


class Counts(NamedTuple):
    """What it takes to say how much is not shown."""

    matching_rows: Collection[int]
    wanted: Collection[int]


def quote(
    segments: Segments, chosen: Collection[int], rewritten: Mapping[int, str] = {}, counts: Counts | None = None
) -> str:
    """`rewritten` has the text of segments that are not shown as they stand."""
    shown = sorted(chosen)
    pieces: list[str] = []
    for before, segment in pairwise([-1, *shown]):
        is_next = 0 <= before == segment - 1 and segment not in rewritten
        is_next = is_next and not (segments.leaves[segment].kind == "page" and missing_page(segments, before))
        is_next = is_next and not (counts and _ends_with_gaps(segments, before, shown))
        if is_next:
            pieces.append(segments.text[segments.ends[before] : segments.starts[segment]])
        elif before >= 0:
            told = _counts(segments, before, segment, shown, counts) if counts else ""
            pieces.append(_gap(segments, before, segment, told))
        if not is_next:
            pieces.append(margin_at(segments.text, segments.starts[segment]))
        pieces.append(rewritten.get(segment) or segments.quote(segment) + segments.marks.get(segment, ""))
    if shown and counts and (told := _counts(segments, shown[-1], len(segments), shown, counts)):
        pieces.append(f"\n\n[… {told}]")
    elif shown and counts and shown[-1] + 1 < segments.block(shown[-1]).stop:
        pieces.append(f"\n{GAP}")
    return "".join(pieces)


def margin_at(text: str, position: int) -> str:
    """The indentation that shows whose text `position` is in, for a quotation that starts within its line."""
    line = text.rfind("\n", max(0, position - 5000), position) + 1
    margin = _MARGIN.match(text, line, position) if line else None
    return re.sub("[^>]", " ", margin[0]) if margin else ""


def _ends_with_gaps(segments: Segments, last: int, shown: Sequence[int]) -> bool:
    """Whether a table ends with this segment, and is shown in part. Its count then follows, though no gap does."""
    table = segments.table_of(last)
    if not table or table.stop != last + 1:
        return False
    return bisect_left(shown, table.stop) - bisect_left(shown, table.first) < len(table.span)


def _gap(segments: Segments, before: int, segment: int, counts: str) -> str:
    scope, earlier = segments.scopes[segment], segments.scopes[before]
    mark = f"[… {counts}]" if counts else GAP if segment > before + 1 else ""
    if scope.source is not earlier.source and not counts:
        return "\n\n"
    leaf, other = segments.leaves[segment], segments.leaves[before]
    is_in_lines = scope.node is leaf or scope.source.document.is_source
    is_one_block = (leaf is other and is_in_lines) or (leaf.cells and other.cells and not counts)
    lines = ["", *filter(None, [mark, _reminder(segments, earlier, segment)]), ""]
    return ("\n" if is_one_block else "\n\n").join(lines)


def _reminder(segments: Segments, earlier: Scope, segment: int) -> str:
    """If a label has ended in the gap, what follows must not seem to stand under it."""
    ended = [scope for scope in earlier.chain() if scope.is_titled and scope.stop <= segment]
    title, leaf = segments.scopes[segment].title, segments.leaves[segment]
    if not ended or leaf.kind == "page":
        return ""
    if title and title.first == segment:
        if (leaf.kind == "heading" and leaf.level <= 6) or title.node.kind == ended[-1].node.kind:
            return ""
        title = title.parent and title.parent.title
    return f"{segments.quote(title.first)} (continued)" if title else "---"


def _counts(segments: Segments, last: int, following: int, shown: Sequence[int], about: Counts) -> str:
    """How much is shown of the list, table or listing that is left here, and how much of its section follows."""

    def is_shown(segment: int) -> bool:
        place = bisect_left(shown, segment)
        return place < len(shown) and shown[place] == segment

    counts, matching = [], about.matching_rows
    left = [scope for scope in segments.scopes[last].chain() if scope.stop <= following]
    for scope in left:
        if things := _THINGS.get(scope.node.kind):
            pieces = [scope] if things == "lines" else pieces_of(segments, scope)
            members = [one for piece in pieces for one in _members(segments, piece)]
            if any(is_shown(one) for one in members if one >= following):  # it is counted after its last piece
                continue
            count = sum(map(is_shown, members))
            matches = [one for one in members if one in matching]
            of_them = sum(map(is_shown, matches))
            if matches and len(matches) < len(matching):  # a note counts those of all the tables together
                continue
            if of_them < len(matches):
                counts.append(f"{of_them} of {len(matches):,} matching {things}")
            elif count < len(members):
                size = "at least " * bool(missing_page(segments, pieces[-1].stop - 1)) + f"{len(members):,}"
                counts.append(f"{count} of {size} {things}" + f", with the {of_them} that match best" * (of_them > 1))
    title = next((scope for scope in left if scope.is_titled and scope.parent), None)
    is_cut = last + 1 in about.wanted and last + 1 < following and segments.leaves[last].kind != "page"
    is_cut = is_cut and segments.scopes[last + 1].title is segments.scopes[last].title
    # In a file, a paragraph may cut a list in two, so the count of its items is not all that there is to say.
    if title and not ((counts and not segments.pages) or last in matching) and last + 1 < title.stop:
        is_cut = True
        what = "post" if title.node.kind == "post" else "entry" if title.node.kind == "entry" else "section"
        bound = "at least " * bool(missing_page(segments, title.stop - 1))
        counts.append(f"this {what} has {bound}{segments.size(last + 1, title.stop):,} more characters")
    source = segments.scopes[last].source
    if source is segments.sources[0] and is_cut and not matching:  # offsets lead only into the first source
        return "; ".join([*counts[-2:], f"read on at offset {segments.offset(last + 1)}"])
    is_last_on_page = following == len(segments) or segments.page_of(following) != segments.page_of(last)
    if is_last_on_page and (page := missing_page(segments, last)):
        has_rest = last + 1 < len(segments) and segments.page_of(last + 1) == segments.page_of(last)
        offset = segments.offset(last + 1) if has_rest else source.page_offsets[page]
        return "; ".join([*counts[-2:], f"it may go on at offset {offset}"])
    return "; ".join(counts[-2:])


def _members(segments: Segments, scope: Scope) -> Sequence[int]:
    """The first segment of each item, row or line."""
    if scope.node.kind == "list":
        return [one.first for one in segments.inside(scope) if one.parent is scope]
    return range(scope.body, scope.stop - (scope.node.kind == "code" and scope.body > scope.first))
