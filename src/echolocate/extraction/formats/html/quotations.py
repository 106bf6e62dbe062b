"""What a post quotes must not pass for its author's words, nor its author's words for a quotation."""

from __future__ import annotations

import re

from echolocate.extraction.formats.html.page import Box, ParsedPage

_QUOTATION = re.compile(r"(?:^|\s)(?:bb-?code[-_]?)?quote(?:[-_]?(?:box|block|main))?(?:\s|$)", re.IGNORECASE)
_MESSAGE = re.compile(r"(?:^|\s)(?:post-?content|messageText)(?:\s|$)")


def mark_quotations(page: ParsedPage) -> None:
    """Forums quote in a named `div`, with the speaker's name, and some put a whole message in a `blockquote`."""
    in_named: set[Box | None] = set()
    for box in page.boxes[1:]:
        assert box.parent is not None
        if box.tag in ("div", "aside") and _QUOTATION.search(box.names):
            box.tag = "blockquote"
            in_named.add(box)
        elif box.tag == "blockquote" and (box.parent in in_named or _MESSAGE.search(box.names)):
            box.tag = "div"
        elif box.parent in in_named:
            in_named.add(box)
        if box.tag in ("li", "blockquote", "dt", "dd"):
            box.holder = box
        elif box.parent.tag not in ("ul", "ol"):  # a sublist after its item already has that item
            box.holder = box.parent.holder
