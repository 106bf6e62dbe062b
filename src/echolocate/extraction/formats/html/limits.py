"""The limits on a page's markup, and the check that must come before parsing.

The HTML parsing algorithm searches the open elements at most tags, and reopens every unclosed formatting element in
each later paragraph. Both are quadratic, and the parser cannot be interrupted, so their cost is estimated first.
"""

from __future__ import annotations

import re
from collections import Counter

from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note

MAX_DEPTH = 20_000
MAX_TAGS = 2_000_000
MAX_BLOCKS = 500_000
MAX_LINK_CHARACTERS = 30_000_000
MAX_COLUMNS = 200
MAX_CELLS = 300_000
MAX_ATTRIBUTES = 3_000
MAX_NAMES = 50_000
MAX_MATCHING = 1_000_000
MAX_MATCHING_SECONDS = 1.0
"""Style rules are applied until they have been tried on elements so many times, or for so much processor time."""
MAX_DEEP_SECONDS = 2.0
"""Processor time for judging what deeply nested elements show."""
MAX_SHADOW_MARKUP = 100_000_000
"""Characters moved into place, counted once for each shadow root around them."""
_MAX_REOPENED = 1_000_000
_MAX_SEARCHED = 500_000_000

_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_INLINE = _FORMATTING | {"a", "span", "label", "sub", "sup"}
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_CELLS = frozenset({"td", "th"})
_ENDED_BY = {
    **{name: frozenset({"p", name}) for name in ("p", "li", "option", "optgroup", "rt", "rp", "body", "html")},
    **dict.fromkeys(("dd", "dt"), frozenset({"p", "dd", "dt"})),
    **dict.fromkeys(_CELLS, _CELLS | {"p"}),
    "tr": _CELLS | {"p", "tr"},
}
"""For a start tag, the open elements that it ends without an end tag."""

_COSTLY_TAG = re.compile(rf"<(?=[bcefhinstu])(?:(body|html)|{'|'.join(sorted(_FORMATTING))})[\s/]", re.I | re.ASCII)
_NAME = r"[^\s/>][^\s/>=]*+"
_VALUE = r"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_ATTRIBUTE = rf"[\s/]*+{_NAME}{_VALUE}"
_ATTRIBUTE_NAME = re.compile(rf"[\s/]*+({_NAME}){_VALUE}", re.ASCII)
_MANY_ATTRIBUTES = re.compile(rf"(?:{_ATTRIBUTE}){{40}}+", re.ASCII)
_VERY_MANY_ATTRIBUTES = re.compile(rf"(?:{_ATTRIBUTE}){{1500}}+", re.ASCII)
_START_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(?=(script|style|textarea)[\s>]|)"
    rf"([a-z][^\s/>]*+)((?:{_ATTRIBUTE})*+)(?(1)(?:[^<]++|<(?!/\1))*+))",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_PROBE_EVERY = 24_000  # characters
_PROBE_LENGTH = 1_000
_ALWAYS_COUNTED = 2_000_000
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+)([^<>]*+))",
    re.IGNORECASE | re.DOTALL,
)


def cut_markup(html: str) -> tuple[str, list[str]]:
    """As much of the markup as is parsed, and a note if that is not all of it."""
    if len(html) <= MAX_TAGS or html.count("<") <= MAX_TAGS:
        return html, []
    note = Note(
        "The page was cut after its first {count:,} tags.", "页面在前 {count:,} 个标签之后被截断。", count=MAX_TAGS
    )
    rest = html.split("<", MAX_TAGS + 1)[-1]
    return html[: -len(rest) - 1], [note]


def check_markup(html: str) -> None:
    """Refuse markup that would cost the parser far more than its size suggests."""
    tags = html.count("<")
    costly = _COSTLY_TAG.findall(html)
    roots = len(costly) - costly.count("")
    if roots > 10 or tags > MAX_DEPTH or len(html) > _ALWAYS_COUNTED or _may_have_crowded_tag(html):
        _count_attributes(html)
    if tags > MAX_DEPTH or tags * len(costly) > 3 * _MAX_REOPENED:
        _follow_nesting(html)


def _may_have_crowded_tag(html: str) -> bool:
    """A tag with thousands of attributes is long, so a probe lands in it: between two of them, or inside quotes."""
    explained = 0
    for probe in range(_PROBE_EVERY, len(html), _PROBE_EVERY):
        end = probe + _PROBE_LENGTH
        starts = {probe, html.find('"', probe, end) + 1, html.find("'", probe, end) + 1} - {0}
        if probe < explained or not any(_MANY_ATTRIBUTES.match(html, start, end) for start in starts):
            continue
        # Data in a script and a drawing's coordinates look like attributes too.
        opening = max(html.rfind("<", 0, probe), 0)
        tag = _START_TAG.match(html, opening)
        if tag is None or tag.end() < probe:
            if any(_VERY_MANY_ATTRIBUTES.match(html, start, probe + 30 * _PROBE_LENGTH) for start in starts):
                return True
        elif len(_ATTRIBUTE_NAME.findall(tag[3] or "")) > MAX_ATTRIBUTES:
            return True
        else:
            explained = tag.end()
    return False


def _count_attributes(html: str) -> None:
    """The parser compares each attribute with all before it, and each new name with a share of all the others."""
    names: set[str] = set()
    of_roots: set[str] = set()  # the attributes of every `body` tag go to the first
    for _, tag, attributes in set(_START_TAG.findall(html)):
        own = _ATTRIBUTE_NAME.findall(attributes)
        names.update(own, [tag])
        if tag.lower() in ("body", "html"):
            of_roots.update(own)
        if max(len(own), len(of_roots)) > MAX_ATTRIBUTES:
            raise refusal(f"has a tag with more than {MAX_ATTRIBUTES:,} attributes")
        if len(names) > MAX_NAMES:
            raise refusal(f"has more than {MAX_NAMES:,} different names of tags and attributes")


def _follow_nesting(html: str) -> None:
    blocks: list[str] = ["#document"]
    inlines: list[list[tuple[str, str]]] = [[]]  # those open in each block, with their attributes
    open_blocks: Counter[str] = Counter()
    unclosed: set[tuple[str, str]] = set()
    depth = searched = reopened = 0

    def end_block() -> str:
        nonlocal depth
        name, left_open = blocks.pop(), inlines.pop()
        open_blocks[name] -= 1
        depth -= 1 + len(left_open)
        if name in _CELLS:
            unclosed.clear()
        elif left_open:
            unclosed.update(element for element in left_open if element[0] in _FORMATTING)
        return name

    for match in _TOKEN.finditer(html):
        _, closing, name, attributes = match.groups()
        if not name or (name := name.lower()) in _VOID:
            continue
        searched += depth
        if name in _INLINE:
            here = inlines[-1]
            if here and here[-1][0] == name and (closing or name == "a"):
                here.pop()
                depth -= 1
            if not closing:
                here.append((name, attributes))
                depth += 1
        elif closing:
            while open_blocks[name] and end_block() != name:
                pass
        elif not (attributes.endswith("/") and (open_blocks["svg"] or open_blocks["math"] or name == "svg")):
            while blocks[-1] in _ENDED_BY.get(name, ("p",)):
                end_block()
            blocks.append(name)
            inlines.append([])
            open_blocks[name] += 1
            depth += 1
            reopened += len(unclosed)
        if depth > MAX_DEPTH:
            raise refusal(f"nests its tags more than {MAX_DEPTH:,} deep")
        if searched > _MAX_SEARCHED or reopened > _MAX_REOPENED:
            raise refusal("leaves too many tags unclosed")


def refusal(fault: str) -> Failure:
    return Failure(Kind.UNUSABLE, f"The page {fault}, so it was not converted. Try another source for it.")
