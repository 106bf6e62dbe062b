"""Which lines a line is indented under, and in code or data which others it needs.

In a listing or in plain text they are all the labels there are: an option of a man page, a class, or the keys in JSON.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

Span = tuple[int, int]

_MOST_OUTER_LINES = 12
_LONGEST_LINE = 400
_LONGEST_COMMENT = 20_000
_LINE = re.compile(r"^(?P<margin>[ \t>]*+)(?P<words>[^\r\n]{1,200}+)[^\n]*+", re.MULTILINE)
_HEADS_NOTHING = re.compile(
    r"""[)\]|] | \#(?!\d) | // | \{.*\},?$ | (?!/\*)[\W_]*+$  # an ending, a drawing, a comment, a whole record
      | .{0,80}\[Page\ \d+\]\s*$ | \f?RFC\ \d+\ \ .{0,80}\ \d{4}\s*$  # the foot and the head of an RFC's page""",
    re.VERBOSE,
)
_REMARK = re.compile(r"/[/*]|\*(?:[ /]|$)|#(?:[ #\[]|$)|@\w|;|-- ")
_SECTION = re.compile(r"""\[\[?[\w."' :/*-]{1,100}\]\]?(?: *[#;].*)?$""")  # of INI or TOML
_ASSIGNMENT = re.compile(r"""[#;]? ?[\w."' -]{1,80}\s*[=:].*(?<!;)$""")
_IS_DEPRECATED = re.compile(r"""["']?deprecated["']?: *true""")
_NAMES_RECORD = re.compile(r"""["']?(?:name|id|title|key|version)["']?: *[^\s{\[]""")


class _Open(NamedTuple):
    line: int
    depth: int
    words: str


class _Needs:
    """Which other lines a line of code or data needs. It is told the lines in order."""

    def __init__(self) -> None:
        self.of: dict[int, list[int]] = defaultdict(list)
        self._remarks: list[_Open] = []  # the comments and decorators since the last line of code
        self._declared: _Open | None = None  # what stands directly above them
        self._section: int | None = None

    def add_remark(self, line: _Open, before: _Open | None, *, is_apart: bool) -> None:
        if is_apart or line.words.startswith("/*"):
            self._settle(None, is_apart=is_apart)
        if not self._remarks:
            follows_code = before and not is_apart and not _REMARK.match(before.words)
            self._declared = before if follows_code and line.words.startswith("/*") else None
        self._remarks.append(line)
        self._note_section(line)

    def add_code(self, line: _Open, parent: _Open, *, is_apart: bool) -> None:
        self._settle(line, is_apart=is_apart)
        self._note_section(line)
        is_record = parent.words == "{" or parent.words.startswith("- ")
        if _IS_DEPRECATED.match(line.words) or (is_record and _NAMES_RECORD.match(line.words)):
            self.of[parent.line].append(line.line)

    def _settle(self, below: _Open | None, *, is_apart: bool) -> None:
        """A comment is about the code that it touches, and else only a closed one is about the code below."""
        subject = below
        if is_apart and self._remarks:
            subject = self._declared or (below if self._remarks[-1].words.endswith("*/") else None)
        if subject:
            for remark in self._remarks:
                self.of[remark.line].append(subject.line)
            self.of[subject.line] += [one.line for one in self._remarks if "deprecated" in one.words.lower()]
        self._remarks.clear()

    def _note_section(self, line: _Open) -> None:
        if not line.depth and _SECTION.match(line.words):
            self._section = line.line
        elif self._section is not None and _ASSIGNMENT.match(line.words):
            self.of[line.line].append(self._section)


class Indentation:
    def __init__(self, text: str, start: int, end: int, *, is_code: bool) -> None:
        self._lines: list[Span] = []
        self._parents: list[int] = []
        self._needs = _Needs()
        above = [_Open(-1, -1, "")]
        comment_end = 0
        for number, match in enumerate(_LINE.finditer(text, start, end)):
            line = _Open(number, len(match["margin"].expandtabs()), match["words"].rstrip())
            is_apart = bool(number) and text.count("\n", self._lines[-1][1], match.start()) > 1
            self._lines.append(match.span())
            if match.start() < comment_end:
                self._parents.append(above[-1].line)
                self._needs.add_remark(line, None, is_apart=False)
                continue
            place = bisect_left(above, line.depth, key=lambda one: one.depth)
            before = above[place] if place < len(above) else None
            if before and _is_in_list(line, before):
                place += 1
            parent = above[place - 1]
            self._parents.append(parent.line)
            if not _HEADS_NOTHING.match(line.words) or (line.words == "{" and parent.words.endswith("[")):
                above[place:] = [line]
            if is_code and _REMARK.match(line.words):
                self._needs.add_remark(line, before, is_apart=is_apart)
                if line.words.startswith("/*"):
                    comment_end = text.find("*/", match.start(), min(end, match.start() + _LONGEST_COMMENT)) + 1
            elif is_code:
                self._needs.add_code(line, parent, is_apart=is_apart)

    def setting(self, position: int) -> list[Span]:
        """The lines without which the one at `position` would mean something else, in order."""
        own = bisect_right(self._lines, position, key=lambda span: span[0]) - 1
        if 0 <= own < len(self._lines) - 1 and self._lines[own][1] < position:
            own += 1  # from an empty line
        found = [own]
        while found[-1] >= 0 and len(found) <= _MOST_OUTER_LINES:
            found.append(self._parents[found[-1]])
        for _ in range(2):  # a comment's declaration may be deprecated
            found += [needed for line in found if line >= 0 for needed in self._needs.of.get(line, ())[:3]]
        spans = (self._lines[line] for line in sorted(set(found) - {own, -1}))
        return [(start, min(end, start + _LONGEST_LINE)) for start, end in spans]


def _is_in_list(line: _Open, key: _Open) -> bool:
    """YAML lets a list stand at the depth of its key."""
    return line.depth == key.depth and line.words[:2] == "- " != key.words[:2] and key.words.endswith(":")
