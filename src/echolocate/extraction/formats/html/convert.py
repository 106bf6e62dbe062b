"""A page's main content or, where it has little, what else can be had of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from echolocate.core.document import Document, Omission
from echolocate.core.note import Note
from echolocate.core.tree import KEEP_LINES, LITERAL, Node
from echolocate.document.writer import rewrite
from echolocate.extraction.classify import scripts
from echolocate.extraction.classify.evidence import SHORT, TINY, Evidence
from echolocate.extraction.format import Converted, Source
from echolocate.extraction.formats.html.extract import Markup, collector_paused, extract_page, parse_markup
from echolocate.extraction.formats.html.page import ParsedPage
from echolocate.extraction.formats.html.shells.script_data import embedded_nodes
from echolocate.extraction.formats.html.shells.searches import awaits_results, has_results_outside
from echolocate.extraction.navigation import navigation_of
from echolocate.text import markdown

_URL_MARKS = "%/:?#[]@!$&'()*+,;="
_MAX_FRAMES = 20
_IN_FRAMES = Note(
    "The page has little text of its own. The rest is in its frames or embedded files. Read the ones that you need.",
    "页面本身文字很少，其余内容在框架或内嵌文件中，请按需读取。",
)
_UNFILLED = Note(
    "The page seems to load some of its text with JavaScript. That part is missing here.",
    "页面的部分内容似乎要由 JavaScript 加载，这里没有这部分内容。",
)
_FROM_DATA = Note(
    "The page is drawn by scripts. This text comes from the data in it, and may be incomplete.",
    "该页面由脚本绘制。这些文字取自其中的数据，可能不完整。",
)


@collector_paused()  # until the page has been freed
def convert_html(source: Source) -> Converted:
    markup = parse_markup(source.text)
    navigation = navigation_of(markup.tree, source.text, source.url) if source.with_navigation else None
    document, html = _convert(source, markup)
    return Converted(replace(document, navigation=navigation) if navigation and html else document, html)


def _convert(source: Source, markup: Markup) -> Converted:
    html, url = source.text, source.url
    may_need_menus = source.whole_page or source.may_draft  # a later question may be about them
    document, page = extract_page(markup, url, "aside" if may_need_menus else "skipped", whole_page=source.whole_page)
    if source.scripts_ran and has_results_outside(url, document):
        document = _with_all_text(document)
    main = Evidence(document, url, html=html, scripts_ran=source.scripts_ran)
    lacks_results = awaits_results(main, markup.tree, (block.text for block in page.blocks))
    if main.size >= SHORT:
        return Converted(_unfilled(document) if lacks_results or scripts.awaits_scripts(main) else document, html)
    if frames := _frameset(markup.tree, url):
        return Converted(_with_addresses(replace(document, omitted=frames), source.whole_page))

    shown = main if document.content or _is_mostly_links(page) else replace(main, whole_page=True)
    is_shell = scripts.is_shell(shown)
    if is_shell and (nodes := embedded_nodes(html)):
        return Converted(_unfilled(replace(rewrite(document, nodes), notes=(), omitted=()), _FROM_DATA))
    if shown.size < TINY and any(omission.kind in ("frame", "file") for omission in document.omitted):
        return Converted(_with_addresses(document, source.whole_page), html)
    if is_shell:
        return Converted(document, html)

    has_placeholder = shown.size < TINY and any(
        scripts.is_placeholder(block.text) and not block.box.is_in_landmark for block in page.blocks
    )
    needs_scripts = lacks_results or has_placeholder or scripts.awaits_scripts(shown)
    document = document if document.content else _with_all_text(document)
    return Converted(_unfilled(document) if needs_scripts else document, html)


def _nodes(document: Document) -> Sequence[Node]:
    return document.tree.root.children if document.tree else ()


def _with_all_text(document: Document) -> Document:
    for node in Node("section", children=_nodes(document)).walk():
        node.role = "dialog" if node.role == "dialog" else "main"
    omitted = tuple(one for one in document.omitted if one.url or one.kind not in ("rest", "comments"))
    return replace(rewrite(document, _nodes(document)), omitted=omitted)


def _is_mostly_links(page: ParsedPage) -> bool:
    menus = [aside.content for aside in page.asides if isinstance(aside.content, ParsedPage)]
    runs = [run for part in (page, *menus) for block in part.blocks for run in block.runs]
    return sum(len(text) * (2 if link else -1) for text, _, link in runs) > 0


def _unfilled(document: Document, note: Note = _UNFILLED) -> Document:
    notes, omitted = (*document.notes, note), (*document.omitted, Omission("cut", cause="scripts"))
    return replace(document, notes=notes, omitted=omitted, needs_scripts=True)


def _frameset(tree: LexborHTMLParser, url: str) -> tuple[Omission, ...]:
    sources = (frame.attrs.sget("src") for frame in tree.tags("frame") if "src" in frame.attrs)
    addresses = dict.fromkeys(markdown.absolute(source.strip(), url) for source in sources)
    return tuple(Omission("frame", url=address) for address in addresses if address)[:_MAX_FRAMES]


def _with_addresses(document: Document, whole_page: bool) -> Document:
    """With a list of the frames and files that hold its text. A browser reads frames by itself."""
    holders = [omission for omission in document.omitted if omission.kind in ("frame", "file")]
    addresses = ([(f"<{quote(holder.url or '', safe=_URL_MARKS)}>", LITERAL | KEEP_LINES, "")] for holder in holders)
    items = [Node("item", label=[Node("paragraph", address)]) for address in addresses]
    return replace(
        rewrite(document, [*_nodes(document), Node("list", children=items)], whole_page=whole_page),
        notes=(*document.notes, _IN_FRAMES),
        needs_scripts=any(holder.kind == "frame" for holder in holders),
    )
