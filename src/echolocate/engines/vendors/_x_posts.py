"""Posts on X as FxTwitter and oEmbed describe them, written out as Markdown."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from echolocate.engines.kit import Document, Note, Omission, dig, iso_date, number_of, text_of
from echolocate.engines.sites._thread import ThreadPost, literal, markdown_body, thread
from echolocate.text.posts import XPost

_COUNTS = ("likes", "reposts", "replies", "views")
_BLOCK_MARKS = {
    "header-one": "## ",
    "header-two": "### ",
    "unordered-list-item": "- ",
    "ordered-list-item": "1. ",
    "blockquote": "> ",
}
_THREAD_NOTE = Note(
    "Read by FxTwitter, which gives a post and its thread but no other replies.",
    "由 FxTwitter 读取：包含帖子及其串文，不含其他回复。",
)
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


def thread_page(wanted: XPost, post: dict[str, Any], others: object) -> Document:
    """The post that was asked for comes first, so that no cut can lose it; then its thread in order."""
    posts = [ThreadPost(_byline(post), markdown_body(_written(post)))]
    in_thread = others if isinstance(others, list) and len(others) > 1 else []
    for place, other in enumerate(in_thread, 1):
        body = "The post above." if str(dig(other, "id")) == wanted.id else _written(other)
        byline = f"Thread, {place} of {len(in_thread)}: {_byline(other)}".removesuffix(": ")
        posts.append(ThreadPost(byline, markdown_body(body)))
    title = text_of(dig(post, "article", "title")) or f"{author_of(post)} on X"
    url = text_of(post.get("url")) or wanted.url
    has_video = any(dig(medium, "type") == "video" for medium in dig(post, "media", "all") or ())
    return replace(
        thread(title, "A post on X.", posts, url),
        url=url,
        published_at=iso_date(post.get("created_timestamp")) or wanted.date,
        notes=(_THREAD_NOTE,),
        omitted=(Omission("video"),) if has_video else (),
    )


def _byline(post: Any) -> str:
    return " · ".join(filter(None, (literal(author_of(post)), iso_date(dig(post, "created_timestamp")))))


def embed_page(wanted: XPost, embed: dict[str, Any]) -> Document:
    from html import unescape  # its table of entities is slow to load

    paragraph = embed["html"].partition("<p")[2].partition(">")[2].partition("</p>")[0]
    text = unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br ?/?>", "\n", paragraph))).strip()
    if not text:
        raise ValueError("the embed holds no post")
    author = {"name": embed.get("author_name"), "screen_name": embed["author_url"].rstrip("/").rpartition("/")[2]}
    post = {"author": author, "text": text, "url": wanted.url, "created_timestamp": wanted.date}
    return replace(thread_page(wanted, post, None), notes=(_EMBED_NOTE,))


def _written(post: Any) -> str:
    if not is_readable(post):
        return "This post is unavailable."
    quote, note = post.get("quote"), text_of(dig(post, "community_note", "text"))
    replied = text_of(dig(post, "replying_to", "screen_name")) or text_of(post.get("replying_to"))
    parts = (
        replied and f"Replying to @{replied}",
        post["text"].strip(),
        *_article(post.get("article")),
        "\n".join(f"- {choice['label']}: {choice['percentage']}%" for choice in dig(post, "poll", "choices") or ()),
        "\n".join(map(_medium, dig(post, "media", "all") or ())),
        quote and _quoted(quote),
        note and f"Community note: {note}",
        ", ".join(f"{post[name]:,} {name}" for name in _COUNTS if number_of(post.get(name)) is not None),
        text_of(post.get("url")),
    )
    return "\n\n".join(filter(None, parts))


def _quoted(post: Any) -> str:
    lines = (f"> {line}".rstrip() for line in _written(post).splitlines())
    return f"Quoting {_byline(post) or 'another post'}:\n\n" + "\n".join(lines)


def _article(article: object) -> list[str]:
    blocks = [block for block in dig(article, "content", "blocks") or () if text_of(dig(block, "text"))]
    paragraphs = [_BLOCK_MARKS.get(block.get("type"), "") + block["text"] for block in blocks]
    title = text_of(dig(article, "title"))
    return [f"# {title}" if title else "", *(paragraphs or [text_of(dig(article, "preview_text")) or ""])]


def _medium(medium: dict[str, Any]) -> str:
    description = " ".join((text_of(medium.get("altText")) or "").split())
    return f"- [{medium.get('type', 'media')}]({medium['url']}) {description}".rstrip()
