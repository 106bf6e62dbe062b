"""Code listings: their exact text, without line numbers or buttons, and their language."""

from __future__ import annotations

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from echolocate.extraction.formats.html.visible.classes import FURNITURE, MENU, SPOKEN, hints
from echolocate.extraction.formats.html.visible.visibility import NEVER_TEXT, Sight

_NUMBERING = re.compile(r"(?i)(?:^|[\s_-])(?:line-?(?:numbers?|nums?|no)|lnt?)(?:_\w+)?(?:\s|$)|linenumber")
_ONLY_NUMBERS = re.compile(r"(?:\s*+\d++[\s.:|]*+)*+")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASS = re.compile(r"(?:^|\s)(?:line|code-line|token-line|ec-line)(?:\s|$)")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|src-|syntaxhighlighter\s+"
    r"|hljs\s+(?!lang)|mw-highlight-lang-)([a-z][\w+#-]*)",
    re.IGNORECASE,
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = frozenset("default none plain plaintext text txt undefined auto nohighlight wrapper container".split())
_USUAL_NAMES = {"python3": "python", "shellscript": "shell", "ipython3": "python"}
_KNOWN_LANGUAGES = frozenset(
    """bash c cpp csharp css diff go html java javascript js json kotlin lua perl php python r ruby rust scala sh
    shell sql swift toml ts typescript xml yaml""".split()
)
_TOOLBAR_WORDS = _KNOWN_LANGUAGES | set("copy copied copied! code to clipboard 代码 text jsx tsx".split())


def listing_text(listing: LexborNode, sight: Sight) -> str:
    parts: list[str] = []
    has_line_elements = False
    line_ended = False  # by an element, which the source may or may not follow with a newline of its own
    stack: list[tuple[LexborNode | None, bool]] = [(listing.first_child, False)]
    while stack:
        node, ends_line = stack.pop()
        line_ended |= ends_line
        if node is None:
            continue
        tag = node.tag
        if tag == "-text" or tag == "br":
            text = "\n" if tag == "br" else node.text_content or ""
            if tag == "-text" and text.isspace() and _is_layout_space(node, listing):
                text = ""
            if text:
                if line_ended and parts and parts[-1][-1] != "\n" and (tag == "br" or text[0] != "\n"):
                    parts.append("\n")
                parts.append(text)
                line_ended = False
            stack.append((node.next, False))
        elif node.is_element_node and _is_code(node, sight):
            is_line = tag in _LINE_TAGS or _is_line(node.attrs.sget("class")) or _is_wechat_line(node, listing)
            if is_line and parts and parts[-1][-1] != "\n":
                parts.append("\n")
            if is_line and line_ended and node.first_child is None and not _followed_by_newline(node):
                parts.append("\n")
            has_line_elements |= is_line
            stack += [(node.next, is_line), (node.first_child, False)]
        else:
            stack.append((node.next, False))
    lines = "".join(parts).replace("\xa0", " ").replace("\u200b", "").replace("\ufeff", "").rstrip().split("\n")
    if has_line_elements:
        lines = _without_numbering(lines)
    first = next((i for i, line in enumerate(lines) if line.strip()), len(lines))
    return "\n".join("" if line == " " else line for line in lines[first:])  # editors prop empty lines open


def _without_numbering(lines: list[str]) -> list[str]:
    """Where each line's number is an element with no telling class, it comes out as a line before that line."""
    code: list[str] = []
    is_numbered = False
    for line in lines:
        if line.strip() == str(len(code) + 1):
            code.append("")
            is_numbered = True
        elif is_numbered:
            code[-1], is_numbered = line, False
        elif line.strip():
            return lines
    return code if any(code) and len(code) > 1 else lines


def is_line_numbers(listing: LexborNode, text: str) -> bool:
    """Whether the listing only counts the lines of the one beside it."""
    if not text.lstrip()[:1].isdecimal() or listing.parent is None or listing.parent.next is None:
        return False
    numbers = text.split()
    return listing.parent.tag == "td" and numbers == [str(n) for n in range(1, len(numbers) + 1)]


def _is_wechat_line(node: LexborNode, listing: LexborNode) -> bool:
    return node.tag == "code" and "code-snippet" in listing.attrs.sget("class")


def is_toolbar_text(text: str) -> bool:
    """Whether text that touches a listing is only its language's name or its copy button."""
    return len(text) < 30 and _TOOLBAR_WORDS.issuperset(text.lower().replace("复制", " copy ").split())


def _followed_by_newline(node: LexborNode) -> bool:
    following = node.next
    return following is not None and (following.text_content or "").startswith("\n")


def _is_layout_space(node: LexborNode, listing: LexborNode) -> bool:
    """The indentation of a highlighter's own markup, which is no part of the code."""
    return listing.tag not in ("pre", "code") and "\n" in (node.text_content or "")


@lru_cache(maxsize=4096)
def _is_line(classes: str) -> bool:
    return _LINE_CLASS.search(classes) is not None


def _is_code(node: LexborNode, sight: Sight) -> bool:
    if node.tag == "button" or node.tag in NEVER_TEXT:
        return False
    attributes = node.attributes
    if attributes.get("aria-hidden") == "true" or "copy" in (attributes.get("onclick") or ""):
        return False
    if sight.hides(node, attributes):
        return False
    classes = attributes.get("class")
    if node.tag == "ul" and hints(classes) & MENU:
        return False
    # Some highlighters give a class such as `line-number` to the element that holds the code, or to each of its lines.
    if not classes or not _may_be_decoration(classes) or node.tag == "code" or _is_line(classes):
        return True
    text = node.text().strip()
    if _NUMBERING.search(classes):
        return not _ONLY_NUMBERS.fullmatch(text)
    return len(text) > 12 and any(character.isalpha() for character in text)


@lru_cache(maxsize=4096)
def _may_be_decoration(classes: str) -> bool:
    return bool(hints(classes) & (FURNITURE | SPOKEN)) or _NUMBERING.search(classes) is not None


def listing_language(listing: LexborNode) -> str:
    """The language named on the listing, its `code` child or the few wrappers around it."""
    candidates = [listing.css_first("code"), listing]
    wrapper = listing.parent
    while wrapper is not None and wrapper.tag not in ("body", "article", "main") and len(candidates) < 9:
        candidates.append(wrapper)
        wrapper = wrapper.parent
    for distance, node in enumerate(candidates):
        if node is None:
            continue
        attributes = node.attributes
        classes = attributes.get("class") or ""
        names = [attributes.get(name) or "" for name in ("data-language", "data-lang", "language", "syntax")]
        names += _LANGUAGE.findall(classes)
        if distance < 4 or "highlight" in classes:
            bare_names = (*classes.replace("sp-", "").split(), attributes.get("lang") or "")
            names += [name for name in bare_names if name in _KNOWN_LANGUAGES]
        else:  # this far out, `lang-en` and the like speak of the prose
            names = [name for name in names if name.rstrip("3") in _KNOWN_LANGUAGES]
        for name in map(str.lower, names):
            if _LANGUAGE_NAME.fullmatch(name) and name not in _NO_LANGUAGE:
                return _USUAL_NAMES.get(name, name)
    return ""


def stands_alone(code: LexborNode) -> bool:
    """Whether a `code` element outside any `pre` is a listing of several lines."""
    following = code.next
    if following is not None and (following.text_content or "").strip():
        return False
    parent = code.parent
    in_prose = parent is not None and parent.tag in ("p", "a", "span", "td", "th")
    return code.css_first("br, div") is not None or (not in_prose and "\n" in code.text().strip())
