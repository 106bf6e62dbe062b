"""The check that a converter lost nothing: its result against the plainest reading of the same source."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

# A number with its separators, one character of a script that has no spaces, or a word.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u2e80-\u9fff]|[^\W\d_\u2e80-\u9fff]+")


def lost_lines(plain: Iterable[str], result: str) -> list[str]:
    """The lines of the plain reading that have a word or a number which the result lacks, or has too few times.

    Order does not count, and the result may have more. A number that was split or joined to another is lacking.
    """
    lines = list(plain)
    theirs, ours = Counter(lines), Counter(result.split("\n"))
    lacking = _tokens(theirs - ours) - _tokens(ours - theirs)  # a line that is in both need not be taken apart
    if not lacking:
        return []
    # A common word may be lacking from one line and stand in a hundred, so a line that is there whole is not lost.
    whole = f" {' '.join(_TOKEN.findall(result))} "
    lost = []
    for line in lines:
        tokens = _TOKEN.findall(line)
        if not lacking.keys().isdisjoint(tokens) and f" {' '.join(tokens)} " not in whole:
            lost.append(line)
    return lost


def _tokens(lines: Counter[str]) -> Counter[str]:
    return Counter(_TOKEN.findall("\n".join(lines.elements())))
