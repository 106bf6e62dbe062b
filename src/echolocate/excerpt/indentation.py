"""Which lines a line is indented under.

In a listing or in plain text they are all the labels there are: an option of a man page, a class, or the keys in JSON.
"""

from __future__ import annotations

import re
from bisect import bisect_right

_MOST_OUTER_LINES = 12
_LINE = re.compile(r"^(?P<margin>[ \t>]*+)(?P<words>[^\n]++)", re.MULTILINE)
# The end of a long signature, a comment or directive, a line of punctuation, and the foot and head of an RFC's page.
_HEADS_NOTHING = re.compile(r"[)\]]|#|//|[\W_]*+$|.{0,80}\[Page \d+\]\s*$|\f?RFC \d+  .{0,80} \d{4}\s*$")


class Indentation:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._lines: list[tuple[int, int]] = []
        self._parents: list[int] = []
        above: list[tuple[int, int, bool]] = []  # the index and depth of each open line, and whether it is a key
        for line in _LINE.finditer(text, start, end):
            depth, words = len(line["margin"].expandtabs()), line["words"]
            is_item = words.startswith("- ")
            still_open = len(above)
            # YAML lets a list stand at the depth of its key.
            while still_open and above[still_open - 1][1] >= depth + (is_item and above[still_open - 1][2]):
                still_open -= 1
            self._parents.append(above[still_open - 1][0] if still_open else -1)
            if not _HEADS_NOTHING.match(words):
                above[still_open:] = [(len(self._lines), depth, not is_item and words.rstrip().endswith(":"))]
            self._lines.append(line.span())

    def outer_lines(self, position: int) -> list[tuple[int, int]]:
        """The lines over the one at `position`, outermost first."""
        line = bisect_right(self._lines, position, key=lambda span: span[0]) - 1
        if 0 <= line < len(self._lines) - 1 and self._lines[line][1] < position:
            line += 1  # from an empty line
        found: list[tuple[int, int]] = []
        while line >= 0 and (line := self._parents[line]) >= 0 and len(found) < _MOST_OUTER_LINES:
            found.append(self._lines[line])
        return found[::-1]
