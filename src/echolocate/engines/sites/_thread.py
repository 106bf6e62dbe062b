"""A discussion as a document in which every passage stands under its author's name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.document import Document, Label
from echolocate.engines.sites._site import from_html

_BODY_LEVEL = 4  # a post's own headings start here, below every byline, so that none can pass for a new post


class ThreadPost(NamedTuple):
    byline: str
    body: Document
    anchor: str = ""
    level: int = 2
    """2, or 3 for a reply that belongs to the post of level 2 before it."""


def thread(title: str, about: str, posts: Sequence[ThreadPost], url: str) -> Document:
    """`about` is a paragraph of Markdown under the title."""
    from echolocate.text import markdown

    heading = f"# {literal(title)}"
    parts = [heading, about]
    position = len(heading) + 2 + len(about)  # the end of what is written so far
    labels: list[Label] = []
    open_posts: list[int] = []  # where in `labels` the posts are that the next one may belong to
    for post in posts:
        while open_posts and labels[open_posts[-1]].level >= post.level:
            open_posts.pop()
        byline = f"{'#' * post.level} {post.byline}"
        start, body = position + 2, position + 2 + len(byline) + 2
        parts.append(f"{byline}\n\n{post.body.content}" if post.body.content else byline)
        position = start + len(parts[-1])
        open_posts.append(len(labels))
        labels.append(Label("post", start, start + len(byline), position, post.level, post.anchor))
        labels += [
            label._replace(start=body + label.start, end=body + label.end, until=body + label.until, anchor="")
            for label in post.body.labels
        ]
        for index in open_posts:
            labels[index] = labels[index]._replace(until=position)
    content = "\n\n".join(parts)
    return Document(
        content,
        title,
        tuple(markdown.links(content, url)),
        anchors={label.anchor: label.start for label in labels if label.anchor},
        labels=(Label("heading", 0, len(heading), len(content), 1), *labels),
    )


def html_body(html: str, url: str) -> Document:
    lowered = re.sub(r"(?i)(</?h)([1-6])\b", lambda tag: f"{tag[1]}{_lowered(int(tag[2]))}", html)
    return from_html(lowered, url) if html.strip() else Document("")


def markdown_body(text: str) -> Document:
    """With its headings lowered, and a listing that its author left open closed."""
    from echolocate.text import markdown

    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    content, end = "", 0
    labels: list[Label] = []
    open_headings: list[int] = []
    for block in markdown.blocks(text):
        content += text[end : block.start]
        start, end, piece = len(content), block.end, text[block.start : block.end]
        if block.kind == "heading":
            level = _lowered(block.level)
            piece = f"{'#' * level} {piece.splitlines()[0].strip().lstrip('#').strip()}"
            while open_headings and labels[open_headings[-1]].level >= level:
                open_headings.pop()
            open_headings.append(len(labels))
            labels.append(Label("heading", start, start + len(piece), 0, level))
        elif block.kind == "table":
            header = text[block.start : block.body].rstrip("\n")
            labels.append(Label("header", start, start + len(header), start + len(piece)))
        elif block.kind == "code" and block.body_end == block.end:
            piece += "\n" + re.findall(r"`{3,}|~{3,}", piece)[0]
        content += piece
        for index in open_headings:
            labels[index] = labels[index]._replace(until=len(content))
    return Document(content, labels=tuple(labels))


def literal(text: str) -> str:
    """A name or a title on one line, safe from being read as Markdown."""
    return re.sub(r"[\\\[\]*`<]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _lowered(level: int) -> int:
    return min(level + _BODY_LEVEL - 1, 6)
