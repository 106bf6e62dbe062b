"""arXiv: an abstract without the tools around it, and a paper from its HTML version, which keeps the formulas."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from echolocate.engines.kit import Document, iso_date
from echolocate.engines.sites._declare import site_reader

if TYPE_CHECKING:
    from echolocate.engines.local._http.session import Session
    from echolocate.net.url import Url

HOSTS = ("arxiv.org", "export.arxiv.org")
_PATH = r"/(abs|pdf|html)/((?:\d{4}\.\d{4,5}|[a-zA-Z.-]+/\d{7})(?:v\d+)?)(?:\.pdf|/)?"
_STUB = 2000  # characters; a failed conversion leaves little more than the title


async def read(visit: Session, location: Url) -> Document | None:
    found = re.fullmatch(_PATH, location.path)
    if not found or location.fragment.startswith("page="):  # only the PDF has pages
        return None
    view, paper_id = found.groups()
    _, page = await visit.get(location.follow(f"/html/{paper_id}" if view == "pdf" else location.target))
    if page.status != 200:
        return None
    if view == "abs":
        return await visit.workers.run(abstract, page.body, page.url, paper_id)
    document = await visit.workers.run(paper, page.body, page.url)
    if view == "html" or document is None:
        return document
    note = f"This is arXiv's HTML version of the paper ({page.url}). Ask for the whole page to read the PDF itself."
    return replace(document, notes=(*document.notes, note)) if len(document.content) > _STUB else None


def abstract(body: bytes, url: str, paper_id: str) -> Document | None:
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction.formats.html.extract import extract_html

    tree = LexborHTMLParser(body)

    def cited(field: str) -> list[str]:
        return [node.attributes.get("content") or "" for node in tree.css(f'meta[name="citation_{field}"]')]

    titles, summaries = cited("title"), cited("abstract")
    if not titles or not summaries:
        return None
    facts = {"Authors": "; ".join(cited("author"))}
    for label, selector in (("Subjects", "td.subjects"), ("Comments", "td.comments"), ("Published in", "td.jref")):
        facts[label] = node.text() if (node := tree.css_first(selector)) else ""
    html = (
        f"<h1>{escape(titles[0])}</h1>"
        + "".join(f"<p>{label}: {escape(value)}</p>" for label, value in facts.items() if value)
        + f"<h2>Abstract</h2><p>{escape(summaries[0])}</p>"
        + f'<p>Full text: <a href="/pdf/{paper_id}">arXiv:{paper_id}</a></p>'
    )
    published = iso_date(" ".join(cited("date")))
    return replace(extract_html(html, url, whole_page=True), title=titles[0], published_at=published)


def paper(body: bytes, url: str) -> Document | None:
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction.formats.html.extract import extract_html

    tree = LexborHTMLParser(body)
    content = tree.css_first("article.ltx_document")
    if content is None:
        return None
    head = "".join(node.html or "" for node in tree.css("head > title, head > base"))
    return extract_html(f"<head>{head}</head>{content.html}", url, whole_page=True)


ENGINES = (site_reader("arXiv", HOSTS, _PATH + "$", read),)
