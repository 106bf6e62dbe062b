"""Server-sent events in a reply that has been received whole."""

from __future__ import annotations

import re
from collections.abc import Iterator


def event_data(stream: str) -> Iterator[str]:
    """The data of each event. The last one counts even without its closing blank line."""
    data: list[str] = []
    # Not `splitlines`, which also splits at U+2028 and U+0085: JSON may hold those unescaped.
    for line in (*re.split(r"\r\n|\r|\n", stream), ""):
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif not line and data:
            yield "\n".join(data)
            data = []
