"""An EPUB book: its chapters in reading order, each under its name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.extraction.format import HEAD_BYTES, MB, Converted, Format, Source

if TYPE_CHECKING:
    from echolocate.extraction.archive import Package


def _recognises(source: Source) -> bool:
    head = source.body[:HEAD_BYTES]
    is_listed = b"META-INF/container.xml" in head + source.body[-HEAD_BYTES:]
    return head.startswith(b"PK\x03\x04") and (b"application/epub+zip" in head or is_listed)


def _convert(source: Source) -> Converted:
    from echolocate.extraction.archive import Package, damage_reported

    with damage_reported():
        return Converted(replace(_book(Package(source.body)), url=source.url))


def _book(package: Package) -> Document:
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction.archive import beside
    from echolocate.extraction.formats.html.extract import extract_html

    part = next(package.xml("META-INF/container.xml").iter("rootfile")).get("full-path", "")
    about = LexborHTMLParser(_as_html(package, part))
    items = {item.attrs.get("id"): beside(part, item.attrs.get("href") or "") for item in about.css("item")}
    chapters = list(dict.fromkeys(items.get(one.attrs.get("idref"), "") for one in about.css("itemref")))
    if any(one.get("URI") in chapters for one in package.xml("META-INF/encryption.xml").iter()):
        raise Failure(Kind.UNUSABLE, "The book is locked, so its text cannot be read.")
    contents = [items[one.attrs.get("id")] for one in about.css('item[properties~="nav"], item[href$=".ncx"]')]
    names = dict(reversed([entry for one in contents if one in package for entry in _contents(package, one)]))

    sections, pictures = [], 0
    for chapter in chapters:
        body = LexborHTMLParser(_as_html(package, chapter) if chapter in package else "(This chapter is missing.)").body
        assert body
        for picture in body.css("img"):
            picture.attrs["src"] = f"#part={quote(beside(chapter, picture.attrs.get('src') or ''))}"
        pictures += len(body.css("img, svg"))
        has_name = body.css_first("h1, h2, h3") is not None or not names.get(chapter)
        sections.append(("" if has_name else f"<h2>{escape(names[chapter])}</h2>") + (body.inner_html or ""))
    missing = sum(chapter not in package for chapter in chapters)
    document = extract_html("".join(f"<section>{section}</section>" for section in sections), whole_page=True)
    if not document.content.strip() or missing == len(chapters):
        raise Failure(Kind.UNUSABLE, "The book has no text to read: it is damaged, or holds only pictures.")
    counts = Omission("cut", missing + sum(one.kind == "cut" for one in document.omitted)), Omission("images", pictures)
    title = about.css_first(r"title, dc\:title")
    omitted = tuple(one for one in counts if one.count)
    return replace(document, title=title.text().strip() if title else document.title, omitted=omitted)


def _contents(package: Package, part: str) -> Iterator[tuple[str, str]]:
    """Each chapter in a table of contents, with its name."""
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction.archive import beside

    for entry in LexborHTMLParser(_as_html(package, part)).css("nav a[href], navlabel + content"):
        label = entry if entry.tag == "a" else entry.parent and entry.parent.css_first("navlabel")
        target = entry.attrs.get("href") or entry.attrs.get("src") or ""
        yield beside(part, target), label.text(separator=" ", strip=True) if label else ""


def _as_html(package: Package, part: str) -> str:
    """HTML knows neither XML's prefixes nor its `<a/>`. But many books are not the XML that they should be."""
    from html.entities import entitydefs
    from xml.etree import ElementTree

    from echolocate.extraction.archive import with_plain_names

    text = Source(package.read(part)).text
    parser = ElementTree.XMLParser()
    parser.entity.update(entitydefs)
    try:
        return ElementTree.tostring(with_plain_names(ElementTree.XML(text, parser)), "unicode", method="html")
    except ElementTree.ParseError:
        return text.replace("<title/>", "").replace("<title />", "")


FORMAT = Format("book", 20, 50 * MB, _recognises, _convert, is_document=True)
