"""The title and the links of Markdown that comes from elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urljoin

from echolocate.core.document import Link

_TITLE = re.compile(r"\s*+(?:# +(?P<marked>[^\r\n]{1,1000}?)(?: #)? *(?:[\r\n]|$)|(?P<words>[^\r\n]{1,150})\r?\n===)")
_LISTING = r"^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?:.*+\n)*?(?:[ \t>]*+(?P=fence)|.*+\Z)"
_TARGET = r"\]\(<?(?P<target>(?:[^\s()<>\\]|\\.|\([^\s()]{0,200}\)){1,2000})>?(?: \"[^\"\n]{0,300}\")?\)"
_LINK_START = r"[!\[](?:(?<=\[)|(?P<image>\[))(?<!\\\[)"  # `[` or `![`; a search skips quickly to a leading set
_LINK = re.compile(rf"{_LINK_START}(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{{0,200}}\]){{0,500}}){_TARGET}")
_CODE_OR_BARE = rf"(?m){_LISTING}|`[^`\n]{{1,500}}`|<(?P<bare>https?://[^\s<>]{{1,2000}})>"
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def title(text: str) -> str:
    """The words of the heading that opens it, if that is of the first level."""
    found = _TITLE.match(text)
    return unescaped(unlinked(found["marked"] or found["words"])).strip() if found else ""


def unlinked(text: str) -> str:
    """`text` with each link reduced to its label, and without images."""
    if "](" not in text:
        return text
    return _LINK.sub(lambda link: "" if link["image"] else unlinked(link["label"]), text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def links(text: str, base: str = "") -> Iterator[Link]:
    """The http(s) links outside code, made absolute, in order, each once."""
    seen: set[str] = set()
    for match in _scan(_LINK.pattern, text):
        url = "" if match["image"] else absolute(unescaped(match["target"] or match["bare"] or ""), base)
        if url and url not in seen:
            seen.add(url)
            yield Link(" ".join(unescaped(unlinked(match["label"] or url)).split()), url)


def addresses(text: str) -> list[tuple[int, int]]:
    """The start and end of each `](address)` and `<address>` outside code."""
    return [match.span() for match in _scan(_TARGET, text) if match["target"] or match["bare"]]


def url_of(address: str, base: str) -> str:
    """The http(s) URL that one of those names."""
    match = re.fullmatch(_TARGET, address)
    return absolute(unescaped(match["target"] if match else address[1:-1]), base)


def _scan(pattern: str, text: str) -> Iterable[re.Match[str]]:
    return re.finditer(f"{_CODE_OR_BARE}|{pattern}", text) if "](" in text or "<http" in text else ()


def absolute(target: str, base: str) -> str:
    """The http(s) address that `target` names from `base`; empty if it names none, or a place on the same page."""
    if not target or target.startswith("#"):
        return ""
    try:
        url = urljoin(base, target)
    except ValueError:
        return ""
    return url if url.lower().startswith(("http://", "https://")) else ""
