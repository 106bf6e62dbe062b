"""An RSS or Atom feed as a Markdown list of its entries."""

from __future__ import annotations

import io
import re
from typing import Any

from echolocate.core.document import Document
from echolocate.extraction import sniff
from echolocate.extraction.format import MAX_TEXT_BYTES, Converted, Format, Source
from echolocate.text import markdown
from echolocate.text.dates import iso_date

_SUMMARY_CHARS = 500
_CDATA_OR_BARE_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#?\w{1,32};)", re.DOTALL)
_BLOCK_TAG = re.compile(r"<(?=/?(?:p|div|br|li|tr|td|h[1-6])\b)", re.IGNORECASE)


def _convert(source: Source) -> Converted:
    import feedparser

    # feedparser would read "R&D" as "R&D;".
    text = _CDATA_OR_BARE_AMPERSAND.sub(lambda found: "&amp;" if found[0] == "&" else found[0], source.text.lstrip())
    # Given anything but a stream, feedparser would look for a file or an address of that name.
    stream = io.BytesIO(text.encode(errors="replace"))
    headers = {"content-type": "application/xml; charset=utf-8"}
    parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    if not parsed.entries:
        return Converted(Document(source.text, url=source.url))
    title = _plain(parsed.feed.get("title_detail"))
    head = [f"# {title}" if title else "", _plain(parsed.feed.get("subtitle_detail"))]
    content = "\n\n".join(filter(None, [*head, *(_entry(entry, source.url) for entry in parsed.entries)]))
    links = tuple(markdown.links(content))
    return Converted(Document(content, title, links, language=parsed.feed.get("language", ""), url=source.url))


def _entry(entry: Any, base: str) -> str:
    label = re.sub(r"[\[\]\\]", r"\\\g<0>", _plain(entry.get("title_detail"))) or "Untitled"
    address = entry.get("link", "")
    if entry.get("guidislink") and not address.startswith("http"):
        address = ""
    url = markdown.absolute(address, base).replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    line = f"- [{label}]({url})" if url else f"- {label}"
    if day := iso_date(entry.get("published") or entry.get("updated")):
        line += f" ({day})"
    summary = _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
    if len(summary) > _SUMMARY_CHARS:
        summary = summary[: markdown.last_break(summary, 0, _SUMMARY_CHARS)].rstrip() + " […]"
    return f"{line}\n  {summary}" if summary else line


def _plain(field: Any) -> str:
    """A field's text, on one line and without its HTML."""
    from selectolax.lexbor import LexborHTMLParser

    text: str = field["value"][: 20 * _SUMMARY_CHARS] if field else ""
    if field and "html" in field["type"]:
        tree = LexborHTMLParser(_BLOCK_TAG.sub(" <", text))
        tree.strip_tags(["script", "style"])
        text = tree.text()
    return " ".join(text.split())


FORMAT = Format("feed", 70, MAX_TEXT_BYTES, sniff.is_feed, _convert)
