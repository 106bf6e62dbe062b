"""The parts of a question that must occur exactly: phrases in quotes, error messages and identifiers.

Exactly means the same characters, whatever their case, however lines are broken and whatever Markdown is among them.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from echolocate.text.terms import fold

BLANK = "\0"
"""Stands in the searched text for what a reader does not see there, such as a link's address."""

_MOST = 8
_LONGEST = 300
_QUOTED = re.compile(r'(?<![A-Za-z0-9])"([^"]+)"(?![A-Za-z0-9])|“([^“”]+)”|「([^「」]+)」|`([^`]+)`')
_MESSAGE = re.compile(r"\b(?:[\w.]*[a-z](?:Error|Exception|Warning)|fatal|panic|error\[\w+\]): [^\n?]+", re.ASCII)
_AS_WRITTEN = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)+|[^?]*(?i:error|failed|warning): [^?]+")
"""A wording that is one compound word, or a message that was pasted."""
_IDENTIFIER = re.compile(
    r"""(?<![\w./-])(?:
        --[a-z][\w-]*                                    # --force-with-lease
      | \w*[A-Za-z]\w*(?:::\w+)+                         # std::vector
      | (?:\w+\.)*\w*(?:_[A-Za-z]|[A-Za-z]_)\w*(?:\.\w+)*  # max_age, os.O_RDONLY
      | [A-Za-z]\w+(?:\.[A-Za-z]\w+)+                    # asyncio.shield
      | [a-z]{2,}(?:[A-Z][a-z0-9]+)+                     # getUserMedia
      | (?:[A-Z][a-z]+){3,}                              # ServerAliveInterval
      | (?:[A-Z][a-z]+)+(?:Error|Exception)              # TypeError
      | [A-Z]{1,5}-?\d{4,}(?:-\d+)?|0x[0-9A-Fa-f]{4,}    # TS2345, CVE-2021-44228, 0x80070005
    )(?![\w/])""",
    re.ASCII | re.VERBOSE,
)
_MARKUP = rf"[\\*`~\[{BLANK}]*?"
_SPACE = rf"[\s\\*`~\[>{BLANK}]+?"
_SUFFIX = re.compile("_|-[a-z]{2}")
_QUOTE_MARKS = {'"': '["“”]', "'": "['‘]"}


class Phrase(NamedTuple):
    text: str
    is_quoted: bool

    def find(self, folded: str) -> list[int]:
        """Where it occurs in a text that has been through `fold`."""
        wanted = fold(self.text)
        words = (_MARKUP.join(_QUOTE_MARKS.get(one) or re.escape(one) for one in word) for word in wanted.split())
        # A line may break anywhere in Chinese, and the spaces around Latin words in it are a matter of taste.
        pattern = _SPACE.join(words) if wanted.isascii() else _anywhere_spaced(wanted)
        if wanted.startswith("--"):  # manuals write --[no-]force for both forms
            pattern = pattern.replace(rf"\-{_MARKUP}\-", r"--(?:\\?\[no-\\?\])?", 1)
        inside_word = "[a-z0-9_-]" if wanted.startswith("-") else "[a-z0-9_]"
        end = rf"(?!{inside_word}|\\_)" if re.match(inside_word, wanted[-1]) else ""

        def starts_name(start: int) -> bool:
            is_inside = re.match(inside_word, wanted) and re.match(inside_word, folded[start - 1 : start])
            # Compilers, CMake and Java are given a name as -DNAME.
            return not is_inside or re.search(r"\W-d$", folded[start - 3 : start]) is not None

        starts = [match.start() for match in re.finditer(pattern + end, folded)]
        if whole := list(filter(starts_name, starts)):
            return whole
        # What is no name of its own here may be the start or the end of longer ones: SQLITE_, _v, -dev.
        if wanted.endswith(("_", "-")):
            return [match.start() for match in re.finditer(pattern, folded) if starts_name(match.start())]
        return [start for start in starts if folded[start - 1].isalnum()] if _SUFFIX.match(wanted) else []


def phrases_in(question: str) -> list[Phrase]:
    found = [Phrase(match[match.lastindex or 0], True) for match in _QUOTED.finditer(question)]
    rest = _QUOTED.sub("\n", question)
    if rest == question and _AS_WRITTEN.fullmatch(question) and not _MESSAGE.search(question):
        found.append(Phrase(question, False))
    found += [Phrase(message.rstrip(". "), False) for message in _MESSAGE.findall(rest)]
    found += [Phrase(name, False) for name in _IDENTIFIER.findall(_MESSAGE.sub("\n", rest))]
    tidy = (phrase._replace(text=" ".join(phrase.text.split())) for phrase in found)
    return list(dict.fromkeys(phrase for phrase in tidy if 0 < len(phrase.text) <= _LONGEST))[:_MOST]


def _anywhere_spaced(wanted: str) -> str:
    return f"(?:{_SPACE})?".join(re.escape(one) for one in wanted if not one.isspace())
