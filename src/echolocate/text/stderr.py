"""What another program said went wrong, short enough for an error of ours."""

from __future__ import annotations

import re

_MAX_LINES, _MAX_CHARS = 3, 300
_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"


def gist(message: str) -> str:
    """One line. It is cut between words: half of an echoed key would escape redaction."""
    line = " ".join(re.sub(_COLOUR, "", message[: _MAX_CHARS * 10]).split())
    if len(line) <= _MAX_CHARS:
        return line
    return re.sub(r"[!-~]*$", "", line[:_MAX_CHARS]).rstrip() + " …"


def cause_in(stderr: str) -> str:
    """The lines of a log that tell why the program failed, without its stack frames."""
    lines = [line for line in stderr.splitlines() if line.strip() and not line.lstrip().startswith("at ")]
    errors = [line for line in lines if re.search(r"(?i)error|fatal|fail", line)]
    return gist(" ".join(errors[:_MAX_LINES] or lines[-_MAX_LINES:]))
