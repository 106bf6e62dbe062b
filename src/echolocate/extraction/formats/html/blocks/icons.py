"""Icons that carry meaning: the ticks and crosses of a comparison."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import PurePosixPath

from selectolax.lexbor import LexborNode

from echolocate.extraction.formats.html.visible import visibility
from echolocate.extraction.formats.html.visible.classes import SPOKEN, hints

TICK, CROSS = "✓", "✗"

# The classes are searched with a space before them, since a pattern that starts with a plain character is faster.
_ICON = r" (?:fa|bi|ti|ri|mdi|lucide|feather|octicon|anticon|(?:el-|glyph|dash)?icons?)[-_]{1,2}"
_SHAPE = r"(?:circle[-_])?(?:{})(?:[-_](?:circle|square|lg|o|fill|line|outline|bold))*(?:\s|$)"
_TICKS = _SHAPE.format("check(?:mark)?|tick|done|ok|yes")
_CROSSES = _SHAPE.format("times|x|xmark|cross|close|clear|cancel|remove|ban|no")
_CLASSES = {TICK: re.compile(_ICON + _TICKS), CROSS: re.compile(_ICON + _CROSSES)}
_UNNAMED = "(icon)"  # an empty cell would read as "no", and the drawing may be a tick
_MAX_PARTS = 12  # of an icon and its wrappers
_MAX_LABEL = 80


def is_cross(classes: str) -> bool:
    return _CLASSES[CROSS].search(f" {classes}") is not None


def precedes_text(icon: LexborNode) -> bool:
    following = icon.next
    if following is not None and (following.text_content or "").isspace():
        following = following.next
    return following is not None and following.tag in ("-text", "span") and bool(following.text(strip=True))


def meaning(cell: LexborNode, sight: visibility.Sight) -> str:
    """What a table cell with no visible text says: its label for screen readers, or else its tick or cross."""
    sign = drawing = ""
    for node in islice(cell.traverse(), 1, _MAX_PARTS):
        attributes = node.attributes
        classes = attributes.get("class") or ""
        if node.tag in ("a", "button", "input"):
            break  # a control, whose label says what it does
        is_spoken = hints(classes) & SPOKEN
        if not is_spoken and sight.hides(node, attributes):
            break
        label = attributes.get("aria-label") or (attributes.get("alt") if "icon" in classes else "")
        if node.tag == "title" or is_spoken:
            label = node.text()
        if label and 0 < len(label.strip()) < _MAX_LABEL:
            return label
        if "material-" in classes:  # this font draws an icon in place of its name
            classes = f"icon-{node.text(strip=True)}"
        elif node.tag == "img":
            classes += f" icon-{PurePosixPath(attributes.get('src') or '').stem.lower()}"
        elif " " not in classes and classes != "clear":  # a class such as "checkmark", with nothing to qualify it
            classes += f" icon-{classes}"
        sign = sign or next((sign for sign, names in _CLASSES.items() if names.search(f" {classes}")), "")
        if node.tag == "svg":
            drawing = _UNNAMED
    return sign or drawing
