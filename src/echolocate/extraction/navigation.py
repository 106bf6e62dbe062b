"""Where a page leads: every link with the words that describe it, menus included, and the site's search index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from echolocate.core.document import Index, Navigation, Reference
from echolocate.text.urls import parse

MOST_REFERENCES = 40_000
_NAME_CHARS = 200
_CONTEXT_CHARS = 300
_HEADING_CHARS = 80
_MOST_NODES = 60  # looked at for one element's words, so that the work for a link has a bound
_MOST_ANCESTORS = 10
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_ENTRIES = frozenset({"li", "dt", "dd", "p", "tr"})
_LISTS = frozenset({"ul", "ol", "dl", "table", "script", "style"})
_RELATIONS = ("index", "contents", "toc")
_SPHINX_SCRIPTS = 'script[src*="_static/documentation_options.js"], script[src*="_static/doctools.js"]'
_MKDOCS_BASE = re.compile(r"""(?:\bbase_url ?=|"base":) ?["']([^"'<>]{0,200})["']""")


def navigation_of(tree: LexborHTMLParser, html: str, url: str) -> Navigation:
    """`tree` is of `html`, and still has its scripts."""
    if declared := tree.css_first("base[href]"):
        url = _absolute(declared.attrs.get("href"), url) or url
    references = dict.fromkeys(islice(_references(tree, url), MOST_REFERENCES))
    return Navigation(tuple(references), tuple(index for index in _indexes(tree, html, url) if index.url))


def _references(tree: LexborHTMLParser, base: str) -> Iterator[Reference]:
    known: dict[int, str] = {}

    def words(node: LexborNode) -> str:
        if node.mem_id not in known:
            known[node.mem_id] = _words(node)
        return known[node.mem_id]

    heading = ""
    for node in tree.css("h1, h2, h3, h4, a[href], link[rel][href], frame[src], iframe[src]"):
        if node.tag in _HEADINGS:
            heading = words(node)[:_HEADING_CHARS]
            continue
        attributes = node.attributes
        relation, target = attributes.get("rel") or "", attributes.get("href") or attributes.get("src") or ""
        if "nofollow" in relation or (target.startswith("#") and not target.startswith(("#/", "#!"))):
            continue
        if not (url := _absolute(target, base)):
            continue
        if node.tag == "a":
            name = words(node) or attributes.get("aria-label") or ""
            if (title := attributes.get("title")) and title not in name:
                name = f"{name} {title}"
            context = " ".join(map(words, _surroundings(node)))
            context = "" if context == name else context[:_CONTEXT_CHARS]
            yield Reference(url, name[:_NAME_CHARS], f"{context} {heading}".strip())
        elif node.tag != "link" or relation in _RELATIONS:
            yield Reference(url, relation or "contents")


def _surroundings(link: LexborNode) -> Iterator[LexborNode]:
    """The entry that holds a link, its description, and the entries above it in a nested list. Nearest first."""
    node = link.parent
    for _ in range(_MOST_ANCESTORS):
        if node is None:
            return
        if node.tag in _ENTRIES:
            yield node
        if node.tag == "dt" and (description := _sibling(node, "next")) and description.tag == "dd":
            yield description
        if node.tag == "dd" and (term := _sibling(node, "prev")) and term.tag == "dt":
            yield term
        node = node.parent


def _sibling(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    return getattr(other, side) if other is not None and other.tag == "-text" else other


def _words(element: LexborNode) -> str:
    """The start of an element's text, without the lists inside it."""
    pieces = []
    pending = [element.child]
    for _ in range(_MOST_NODES):
        if not pending:
            break
        if (node := pending.pop()) is None:
            continue
        pending.append(node.next)
        if node.tag == "-text":
            pieces.append((node.text_content or "")[: 4 * _CONTEXT_CHARS])
        elif node.tag not in _LISTS:
            pending.append(node.child)
    return " ".join(" ".join(pieces).split())[:_CONTEXT_CHARS]


def _indexes(tree: LexborHTMLParser, html: str, base: str) -> Iterator[Index]:
    if root := _sphinx_root(tree):
        search = tree.css_first('link[rel="search"][href$="/"]')
        yield Index("sphinx-folders" if search else "sphinx", _absolute(f"{root}searchindex.js", base))
    elif declared := _MKDOCS_BASE.search(html):
        root = (declared[1] or ".").removesuffix("/")
        if tree.css_first('meta[name="generator"][content^="zensical"]'):
            yield Index("mkdocs", _absolute(f"{root}/search.json", base))
        elif "mkdocs" in html.lower() or "search/main.js" in html:
            yield Index("mkdocs", _absolute(f"{root}/search/search_index.json", base))
    elif script := tree.css_first('script[id$="search-script"][src*="assets/search.js"]'):
        yield Index("typedoc", _absolute(script.attrs.get("src"), base))
    elif tree.css_first("#local-search") and (theme := tree.css_first('link[href*="/chunks/theme."]')):
        yield Index("vitepress", _absolute(theme.attrs.get("href"), base))
    if described := tree.css_first('link[rel~="describedby"][href$="llms.txt"]'):
        yield Index("llms", _absolute(described.attrs.get("href"), base))


def _sphinx_root(tree: LexborHTMLParser) -> str:
    for name in ("data-content_root", "data-url_root"):
        if (node := tree.css_first(f"[{name}]")) and (root := node.attrs.get(name) or "").endswith("/"):
            return root
    script = tree.css_first(_SPHINX_SCRIPTS)
    return ((script.attrs.get("src") or "").partition("_static/")[0] or "./") if script else ""


def _absolute(target: str | None, base: str) -> str:
    parsed = parse(target or "", base)
    return parsed.href if parsed else ""
