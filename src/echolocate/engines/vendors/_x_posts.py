"""Posts on X as FxTwitter and oEmbed describe them, written out as Markdown."""

from __future__ import annotations

import re
from typing import Any

from echolocate.engines.kit import Note, Page, dig, iso_date, number_of, text_of
from echolocate.text.posts import XPost

_COUNTS = ("likes", "reposts", "replies", "views")
_BLOCK_MARKS = {
    "header-one": "### ",
    "header-two": "#### ",
    "unordered-list-item": "- ",
    "ordered-list-item": "1. ",
    "blockquote": "> ",
}
_EMBED_NOTE = Note(
    "Read from X's embed, which has no thread and may cut a long post short.",
    "读取自 X 的嵌入版本：不含串文，长帖可能被截断。",
)


def author_of(post: Any) -> str:
    name, handle = (text_of(dig(post, "author", field)) for field in ("name", "screen_name"))
    return " ".join(filter(None, (name, handle and f"(@{handle})")))


def is_readable(post: object) -> bool:
    """False for the tombstone of a post that was deleted or withheld."""
    return isinstance(dig(post, "text"), str)


def thread_page(wanted: XPost, post: dict[str, Any], thread: object) -> Page:
    """The post that was asked for comes first, so that no cut can lose it; then its thread in order."""
    parts = [_written(post)]
    others = thread if isinstance(thread, list) and len(thread) > 1 else []
    for place, other in enumerate(others, 1):
        body = "The post above." if str(dig(other, "id")) == wanted.id else _written(other)
        parts.append(f"## Thread, {place} of {len(others)}\n\n{body}")
    title = text_of(dig(post, "article", "title")) or f"{author_of(post)} on X"
    url = text_of(post.get("url")) or wanted.url
    return Page("\n\n".join(parts), title, url, published=post.get("created_timestamp") or wanted.date)


def embed_page(wanted: XPost, embed: dict[str, Any]) -> Page:
    from html import unescape  # its table of entities is slow to load

    paragraph = embed["html"].partition("<p")[2].partition(">")[2].partition("</p>")[0]
    text = unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br ?/?>", "\n", paragraph))).strip()
    if not text:
        raise ValueError("the embed holds no post")
    author = {"name": embed.get("author_name"), "screen_name": embed["author_url"].rstrip("/").rpartition("/")[2]}
    post = {"author": author, "text": text, "url": wanted.url, "created_timestamp": wanted.date}
    return thread_page(wanted, post, None)._replace(notes=[_EMBED_NOTE])


def _written(post: Any) -> str:
    if not is_readable(post):
        return "This post is unavailable."
    quote, note = post.get("quote"), text_of(dig(post, "community_note", "text"))
    replied = text_of(dig(post, "replying_to", "screen_name")) or text_of(post.get("replying_to"))
    parts = (
        " · ".join(filter(None, (author_of(post), iso_date(post.get("created_timestamp")), text_of(post.get("url"))))),
        replied and f"Replying to @{replied}",
        post["text"].strip(),
        *_article(post.get("article")),
        "\n".join(f"- {choice['label']}: {choice['percentage']}%" for choice in dig(post, "poll", "choices") or ()),
        "\n".join(map(_medium, dig(post, "media", "all") or ())),
        quote and "Quoting:\n\n" + "\n".join(f"> {line}".rstrip() for line in _written(quote).splitlines()),
        note and f"Community note: {note}",
        ", ".join(f"{post[name]:,} {name}" for name in _COUNTS if number_of(post.get(name)) is not None),
    )
    return "\n\n".join(filter(None, parts))


def _article(article: object) -> list[str]:
    blocks = [block for block in dig(article, "content", "blocks") or () if text_of(dig(block, "text"))]
    paragraphs = [_BLOCK_MARKS.get(block.get("type"), "") + block["text"] for block in blocks]
    title = text_of(dig(article, "title"))
    return [f"## {title}" if title else "", *(paragraphs or [text_of(dig(article, "preview_text")) or ""])]


def _medium(medium: dict[str, Any]) -> str:
    description = " ".join((text_of(medium.get("altText")) or "").split())
    return f"- [{medium.get('type', 'media')}]({medium['url']}) {description}".rstrip()
