"""An EPUB book: its chapters in reading order, each under its name."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from html import escape, unescape
from urllib.parse import unquote

from echolocate.core.document import Omission
from echolocate.core.failure import Failure, Kind
from echolocate.extraction.format import HEAD_BYTES, MB, Converted, Format, Source

_EMPTY_ELEMENT = re.compile(r"<(?!br|hr|img|col|wbr)([a-z][\w:]*)(\s[^<>]*)?/>")


def _recognises(source: Source) -> bool:
    head = source.body[:HEAD_BYTES]
    return head.startswith(b"PK\x03\x04") and (b"application/epub+zip" in head or b"META-INF/container.xml" in head)


def _convert(source: Source) -> Converted:
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction import archive
    from echolocate.extraction.formats.html.extract import extract_html

    parts = archive.unpack(source.body)

    def parsed(name: str) -> LexborHTMLParser:
        """XML, read as HTML once its empty elements have end tags."""
        return LexborHTMLParser(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", Source(parts.get(name, b"")).text))

    def attribute(name: str, selector: str, attribute_name: str) -> list[str]:
        return [node.attributes.get(attribute_name) or "" for node in parsed(name).css(selector)]

    package = next(iter(attribute("META-INF/container.xml", "rootfile", "full-path")), "")
    files = dict(zip(attribute(package, "item", "id"), attribute(package, "item", "href"), strict=True))
    chapters = [_beside(package, files.get(name, "")) for name in attribute(package, "itemref", "idref")]
    if set(chapters) & set(attribute("META-INF/encryption.xml", "[uri]", "uri")):
        raise Failure(Kind.UNUSABLE, "The book is locked, so its text cannot be read.")

    names: dict[str, str] = {}
    for contents in (
        _beside(package, href) for href in attribute(package, 'item[properties~="nav"], item[href$=".ncx"]', "href")
    ):
        for entry in parsed(contents).css("nav a[href], navlabel + content"):
            label = entry if entry.tag == "a" else entry.parent and entry.parent.css_first("navlabel")
            target = entry.attributes.get("href") or entry.attributes.get("src") or ""
            names.setdefault(_beside(contents, target), label.text(separator=" ", strip=True) if label else "")

    sections = []
    for chapter in dict.fromkeys(chapters):
        if body := parsed(chapter).body:
            has_name = body.css_first("h1, h2, h3") is not None or not names.get(chapter)
            sections.append(("" if has_name else f"<h2>{escape(names[chapter])}</h2>") + (body.inner_html or ""))
    html = "".join(f"<section>{section}</section>" for section in sections)
    document = extract_html(html, whole_page=True)
    if not document.content.strip():
        raise Failure(Kind.UNUSABLE, "The book has no text to read: it is damaged, or holds only pictures.")
    title = re.search(r"<dc:title[^>]*>([^<]+)", parsed(package).html or "")
    omitted = [one for one in document.omitted if one.kind == "cut"]
    omitted += [Omission("images", html.count("<img"))] if "<img" in html else []
    return Converted(
        replace(
            document,
            url=source.url,
            title=unescape(title[1]).strip() if title else document.title,
            omitted=tuple(omitted),
        )
    )


def _beside(part: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(reference.partition("#")[0])))


FORMAT = Format("book", 20, 50 * MB, _recognises, _convert, is_document=True)
