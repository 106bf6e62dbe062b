"""An RSS or Atom feed as a Markdown list of its entries."""

from __future__ import annotations

import re
from html.entities import html5
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser

from echolocate.reading import markdown
from echolocate.reading.document import Document
from echolocate.text.dates import iso_date

_SUMMARY_CHARS = 500
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\d+;|#x[0-9a-fA-F]+;)(\w{1,32};)?", re.DOTALL)
_BLOCK_TAG = re.compile(r"<(?=/?(?:p|div|br|li|tr|td|h[1-6])\b)", re.IGNORECASE)


def read_feed(text: str, url: str) -> Document | None:
    """None if `text` is not a well-formed feed with entries."""
    try:
        root = ElementTree.fromstring(_AMPERSAND.sub(_as_xml, text.lstrip()))
    except ElementTree.ParseError:
        return None
    entries = [element for element in root.iter() if _name(element) in ("item", "entry")]
    if not entries:
        return None
    channel = next((child for child in root if _name(child) == "channel"), root)
    title = _field(channel, "title")
    head = [f"# {title}" if title else "", _field(channel, "description", "subtitle")]
    content = "\n\n".join(filter(None, [*head, *(_entry(entry, url) for entry in entries)]))
    return Document(content, title, tuple(markdown.links(content)), language=_field(channel, "language"), url=url)


def _as_xml(match: re.Match[str]) -> str:
    """Feeds are full of HTML's entities and of bare ampersands. A feed's own entities are never expanded."""
    if match[0].startswith("<"):
        return match[0]
    name = match[1] or ""
    return "".join(f"&#{ord(character)};" for character in html5[name]) if name in html5 else f"&amp;{name}"


def _entry(entry: Element, base: str) -> str:
    label = re.sub(r"[\[\]\\]", r"\\\g<0>", _field(entry, "title")) or "Untitled"
    url = markdown.absolute(_address(entry), base).replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    line = f"- [{label}]({url})" if url else f"- {label}"
    if day := iso_date(_field(entry, "pubDate", "published", "date", "updated")):
        line += f" ({day})"
    summary = _field(entry, "description", "summary", "encoded", "content")
    if len(summary) > _SUMMARY_CHARS:
        summary = summary[: markdown.last_break(summary, 0, _SUMMARY_CHARS)].rstrip() + " […]"
    return f"{line}\n  {summary}" if summary else line


def _address(entry: Element) -> str:
    for child in entry:
        is_page = _name(child) == "link" and child.get("rel", "alternate") == "alternate"
        if is_page and (address := (child.get("href") or child.text or "").strip()):
            return address
    identifier = _field(entry, "guid", "id")
    return identifier if identifier.startswith("http") else ""


def _field(parent: Element, *names: str) -> str:
    """The first of the named children that has any text, on one line and without its HTML."""
    for name in names:
        for child in parent:
            if _name(child) != name:
                continue
            text = "".join(child.itertext())[: 20 * _SUMMARY_CHARS]
            # A title is plain text unless it says otherwise: "Vec<T> in depth" has no tag.
            if ("<" in text or "&" in text) and child.get("type", "text" if name == "title" else "html") == "html":
                tree = LexborHTMLParser(_BLOCK_TAG.sub(" <", text))
                tree.strip_tags(["script", "style"])
                text = tree.text()
            if text := " ".join(text.split()):
                return text
    return ""


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
