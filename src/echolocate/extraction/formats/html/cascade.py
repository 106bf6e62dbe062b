"""Which declarations hold for an element, from the page's own sheets, its `style` and its utility classes.

Few rules of a sheet match anything, and few elements need their style worked out. So each selector waits under the last
class or id that it names, until the walk meets that name, which is always before or at the element that it selects. If
the rule could hide, raise or strike text, its matches become `suspects`. The walk asks about no other element, except
where two words touch.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from echolocate.extraction.formats.html import styles, stylesheets
from echolocate.extraction.formats.html.limits import MAX_MATCHING
from echolocate.extraction.formats.html.styles import Declared

_NAME = re.compile(r"[.#](?:[\w-]++|\\[0-9a-fA-F]{1,6} ?|\\.)++")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,5}) ?|(.))")
_ARGUMENTS = re.compile(r"(?<!\\)(?:\[[^\]]*+\]?|\((?:[^()]++|\([^()]*+\)?)*+\)?)")
_WHERE = re.compile(r":where\((?:[^()]++|\([^()]*+\)?)*+\)?|:(?:not|is|has)(?=\()")
_COMBINATOR = re.compile(r"[\s>+~]+")
_TAG = re.compile(r"(?:^|(?<=[\s>+~(]))[a-zA-Z][\w-]*")
_NOT_AT_REST = re.compile(r"::|(?<!\\)(?<!:not\():(?:before|after|hover|focus|active|visited|first-l)|\.no-?js\b")
_UNFOLDED = re.compile(r"active|open|show|current|selected|expanded|checked|target|visible|\.(?:on|in|cur|js)\b")
_MAX_COMBINATORS = 12
_INLINE = (2, 0, 0)
_ASSUMED = (1, 1 << 30, 0)


class _Selector(NamedTuple):
    text: str
    names: frozenset[str]
    """The classes and ids that the page must have for it to match."""
    block: str
    rank: tuple[int, int, int]
    """Whether it is outside any layer, its specificity and its place."""


def own_sheets(root: LexborNode) -> list[str]:
    """The text of the `style` elements that apply."""
    return [
        sheet.text()
        for sheet in root.css("style")
        if (sheet.parent is None or sheet.parent.tag != "noscript")
        and (sheet.attrs.get("type") or "text/css").lower() == "text/css"
        and stylesheets.media_holds(sheet.attrs.get("media") or "")
    ]


class Cascade:
    def __init__(self, root: LexborNode, sheets: Iterable[str], *, size: int, is_complete: bool) -> None:
        """`size` is the number of tags. The cascade `is_complete` if the page links to no other sheet."""
        self.is_complete = is_complete
        self.suspects: set[int] = set()
        self.has_counters = False
        self._root = root
        self._size = size
        self._budget = MAX_MATCHING
        self._seen: set[str] = set()
        self._waiting: dict[str, list[tuple[str, stylesheets.Rule, int]]] = defaultdict(list)
        self._by_subject: dict[str, list[_Selector]] = defaultdict(list)
        self._matches: dict[str, set[int]] = {}
        self._declared: dict[int, Declared] = {}
        self._by_other_name: dict[str, list[tuple[str, str]]] | None = None
        place = 0
        for sheet in dict.fromkeys(sheets):
            self.has_counters |= "counter-increment" in sheet
            for rule in stylesheets.rules(sheet):
                place += 1
                for text in stylesheets.split_selectors(rule[0]):
                    names = _names(text)
                    self._waiting[names[-1] if names else ""].append((text, rule, place))
        self.has_rules = place > 0
        self._admit("")

    def meet(self, classes: str | None, identifier: str | None) -> None:
        """Every element's names must be met, in document order."""
        names = [f".{name}" for name in classes.split()] if classes else []
        if identifier:
            names.append(f"#{identifier}")
        self._seen.update(names)
        for name in names:
            if name in self._waiting:
                self._admit(name)

    def _admit(self, name: str) -> None:
        for text, (_, block, is_layered), place in self._waiting.pop(name, ()):
            text = text.strip()
            if not text or (_NOT_AT_REST.search(text) if ":" in text or "js" in text else False):
                continue
            if text == name:
                subject, specificity = name, 1 << (20 if name[0] == "#" else 10)
            else:
                subject, specificity = _subject(text), _specificity(text)
            rank = (not is_layered, specificity, place)
            self._by_subject[subject].append(_Selector(text, frozenset(_names(text)), block, rank))
            if styles.is_telling(block, self.is_complete):
                self.suspects |= self._select(text)

    def _select(self, selector: str) -> set[int]:
        found = self._matches.get(selector)
        if found is None:
            found = self._matches[selector] = set()
            if self._budget > 0 and len(_COMBINATOR.findall(selector)) <= _MAX_COMBINATORS:
                self._budget -= self._size
                try:
                    found.update(node.mem_id for node in self._root.css(selector))
                except SelectolaxError:  # a state that no element is in, or a selector that no browser knows
                    return found
                self._budget -= 10 * len(found)
        return found

    def _candidates(self, node: LexborNode, attributes: styles.Attributes) -> list[_Selector]:
        if not self.has_rules or self._budget <= 0 or styles.IN_SHADOW in attributes:
            return []
        subjects = [f".{name}" for name in (attributes.get("class") or "").split()]
        subjects += (f"#{attributes.get('id')}", node.tag or "", "")
        candidates = [selector for subject in subjects for selector in self._by_subject.get(subject, ())]
        self._budget -= 20 * len(candidates)
        return candidates

    def declared(self, node: LexborNode) -> Declared:
        """The winning value of each property that is declared for the element itself."""
        identity = node.mem_id
        if (known := self._declared.get(identity)) is not None:
            return known
        attributes = node.attributes
        blocks = [
            (selector.rank, selector.block)
            for selector in self._candidates(node, attributes)
            if selector.names <= self._seen and (_is_one_name(selector) or identity in self._select(selector.text))
        ]
        declared = styles.implied(node.tag, attributes)
        if not self.is_complete and declared.get("display") == "none":  # a sheet that we lack insists on it
            blocks.append((_ASSUMED, "display:none"))
        if inline := attributes.get("style"):
            blocks.append((_INLINE, inline))
        important: Declared = {}
        for _, block in sorted(blocks):
            for name, value, is_important in stylesheets.declarations(block):
                (important if is_important else declared)[styles.SYNONYMS.get(name, name)] = value
        declared.update(important)
        self._declared[identity] = declared
        return declared

    def unfolds(self, node: LexborNode) -> bool:
        """Whether a rule would show the element once a click or a script had changed some state."""
        attributes = node.attributes
        own = {f".{name}" for name in (attributes.get("class") or "").split()} | {f"#{attributes.get('id')}"}
        rules = [(selector.text, selector.block) for selector in self._candidates(node, attributes)]
        rules += (rule for name in own for rule in self._states().get(name, ()))
        return any(_UNFOLDED.search(text) and styles.is_revealing(block) and _names(text) for text, block in rules)

    def _states(self) -> dict[str, list[tuple[str, str]]]:
        """The selectors such as `.panel.open`, which wait under the state's name, by their other names."""
        if self._by_other_name is None:
            self._by_other_name = defaultdict(list)
            admitted = [(one.text, one.block) for some in self._by_subject.values() for one in some]
            waiting = [
                (one[0], one[1][1]) for name, some in self._waiting.items() if _UNFOLDED.search(name) for one in some
            ]
            for text, block in admitted + waiting:
                for name in _names(_last_compound(text))[:-1]:
                    self._by_other_name[name].append((text, block))
        return self._by_other_name


def _is_one_name(selector: _Selector) -> bool:
    return selector.text in selector.names or selector.text.isalnum() or selector.text == "*"


def _names(selector: str) -> list[str]:
    if "(" in selector or "[" in selector:
        selector = _ARGUMENTS.sub("", selector)
    names: list[str] = _NAME.findall(selector)
    if "\\" in selector:
        return [_ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), name) for name in names]
    return names


def _last_compound(selector: str) -> str:
    return _COMBINATOR.split(_ARGUMENTS.sub(":", selector.strip()))[-1]


def _subject(selector: str) -> str:
    """A class, id or tag that the selected element itself must have; empty if there is none."""
    if "\\" in selector:  # an escape may hold a space
        return ""
    compound = _last_compound(selector)
    if names := _names(compound):
        return names[-1]
    tag = _TAG.match(compound)
    return tag[0].lower() if tag else ""


def _specificity(selector: str) -> int:
    """Ids, then classes and the like, then tags, ten bits each."""
    selector = _WHERE.sub("", _ESCAPE.sub("x", selector)) if ":" in selector or "\\" in selector else selector
    classes = selector.count(".") + selector.count("[") + selector.count(":")
    return (selector.count("#") << 20) + (classes << 10) + len(_TAG.findall(selector))
