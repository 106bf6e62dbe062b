"""arXiv: an abstract without the tools around it, and a paper from its HTML version, which keeps the formulas."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from echolocate.engines.kit import (
    Description,
    Document,
    Engine,
    EngineContext,
    Group,
    Note,
    Target,
    Text,
    host_of,
    iso_date,
)
from echolocate.engines.sites._site import FREE, download, from_html, shortcut, unknown

_ORIGIN = "https://arxiv.org"
_PATH = r"/(abs|pdf|html)/((?:\d{4}\.\d{4,5}|[a-zA-Z.-]+/\d{7})(?:v\d+)?)(?:\.pdf|/)?$"
_STUB = 2000  # characters; a failed conversion leaves little more than the title
_FROM_HTML = Note(
    "This is arXiv's HTML version of the paper. Ask for the whole page to read the PDF itself.",
    "这是论文在 arXiv 上的 HTML 版本；如需 PDF 本身，请读取整个页面。",
)


@shortcut
async def read(context: EngineContext, target: Target) -> Document:
    [(view, paper_id)] = re.findall(_PATH, urlsplit(target.url).path)
    if view == "abs":
        return await download(context, target, target.url, partial(_abstract, url=target.url, paper_id=paper_id))
    url = f"https://{host_of(target.url)}/html/{paper_id}"
    paper = await download(context, target, url, partial(_paper, url=url))
    return replace(paper, url="", notes=(*paper.notes, _FROM_HTML)) if view == "pdf" else paper


def _abstract(body: bytes, url: str, paper_id: str) -> Document:
    from html import escape

    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(body)

    def cited(field: str) -> list[str]:
        return [node.attributes.get("content") or "" for node in tree.css(f'meta[name="citation_{field}"]')]

    titles, summaries = cited("title"), cited("abstract")
    if not titles or not summaries:
        raise unknown("the page holds no abstract")
    facts = [("Authors", "; ".join(cited("author")))]
    # Each value goes under the page's own label. Classes do not tell: a report number has the journal's.
    for row in tree.css(".metatable tr"):
        if len(cells := row.css("td")) == 2:
            label, value = (" ".join(cell.text().split()) for cell in cells)
            facts.append((label.rstrip(":"), value))
    html = (
        f"<h1>{escape(titles[0])}</h1>"
        + "".join(f"<p>{escape(label)}: {escape(value)}</p>" for label, value in facts if label and value)
        + f"<h2>Abstract</h2><p>{escape(summaries[0])}</p>"
        + f'<p>Full text: <a href="/pdf/{paper_id}">arXiv:{paper_id}</a></p>'
    )
    return replace(from_html(html, url), title=titles[0], published_at=iso_date(" ".join(cited("date"))))


def _paper(body: bytes, url: str) -> Document:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(body)
    article = tree.css_first("article.ltx_document")
    head = "".join(node.html or "" for node in tree.css("head > title, head > base"))
    paper = from_html(f"<head>{head}</head>{article.html}", url) if article else None
    if paper is None or len(paper.content) < _STUB:
        raise unknown("the paper has no usable HTML version")
    return paper


ENGINES = (
    Engine(
        id="arxiv",
        vendor="arXiv",
        group=Group.LOCAL,
        rank=1,
        read=read,
        stage="site",
        hosts=("arxiv.org", "export.arxiv.org"),
        paths=_PATH,
        origin=_ORIGIN,
        description=Description(
            label=Text("arXiv", "arXiv"),
            about=Text(
                "Abstracts, and papers from their HTML version, which keeps the formulas.",
                "读取摘要；论文取自保留公式的 HTML 版本。",
            ),
            cost=FREE,
            checked="synthetic pages in arXiv's markup",
        ),
    ),
)
