"""Hacker News: a story or a comment with all of its replies, from the API that Algolia runs for the site."""

from __future__ import annotations

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

from echolocate.engines.kit import (
    Description,
    Document,
    Engine,
    EngineContext,
    Group,
    Note,
    Omission,
    Reply,
    Target,
    Text,
    iso_date,
    refusal,
)
from echolocate.engines.sites._site import FREE, in_worker, shortcut, unknown
from echolocate.engines.sites._thread import ThreadPost, html_body, literal, thread

_ITEM = "https://news.ycombinator.com/item?id={}"
_BY_TIME = Note("Replies are in order of time, not of rank.", "回复按时间排序，而非按排名。")


@shortcut
async def read(context: EngineContext, target: Target) -> Document:
    number = parse_qs(urlsplit(target.url).query).get("id", [""])[0]
    if not (number.isascii() and number.isdecimal()):
        raise unknown("the address names no item")
    reply = await context.get(f"/api/v1/items/{number}")
    if reply.status == 404:  # the newest items are not there yet, so this does not mean that it is missing
        raise unknown("the API does not have this item")
    if not reply.ok:
        raise refusal(context, reply)
    return await in_worker(context, _discussion, reply)


def _discussion(reply: Reply) -> Document:
    item = reply.json()
    url = _ITEM.format(item["id"])
    if not (item["title"] or item["text"]):
        raise unknown("the API has no text for this item")
    if item["title"]:
        title = item["title"]
        points = "" if item.get("points") is None else f", {item['points']} points"
        about = f"Hacker News {item['type']}{points}." + (f" Link: <{item['url']}>" if item.get("url") else "")
    else:
        title = f"Comment by {_author(item)}"
        about = f"Hacker News comment, under [this story]({_ITEM.format(item['story_id'])})."
    posts = [ThreadPost(f"Posted by {_byline(item)}", html_body(item["text"] or "", url), str(item["id"]))]
    waiting = [(child, item) for child in reversed(item["children"])]
    while waiting:
        comment, parent = waiting.pop()
        waiting += [(child, comment) for child in reversed(comment["children"])]
        if not (comment.get("text") or comment["children"]):
            continue
        body = html_body(comment.get("text") or "(deleted)", url)
        if parent is item:
            posts.append(ThreadPost(_byline(comment), body, str(comment["id"])))
        else:
            posts.append(ThreadPost(f"{_byline(comment)}, replying to {_author(parent)}", body, str(comment["id"]), 3))
    return replace(
        thread(title, about, posts, url),
        published_at=iso_date(item["created_at"]),
        notes=(_BY_TIME,) if item["children"] else (),
        omitted=(Omission("cut"),) if item.get("options") else (),  # the API leaves out a poll's choices
    )


def _author(item: dict[str, Any]) -> str:
    return literal(item.get("author") or "a deleted account")


def _byline(item: dict[str, Any]) -> str:
    return ", ".join(filter(None, (_author(item), iso_date(item.get("created_at")))))


ENGINES = (
    Engine(
        id="hackernews",
        vendor="Algolia",
        group=Group.LOCAL,
        rank=1,
        read=read,
        stage="site",
        hosts=("news.ycombinator.com",),
        api_is_elsewhere=True,
        paths="/item$",
        origin="https://hn.algolia.com",
        description=Description(
            label=Text("Hacker News", "Hacker News"),
            about=Text(
                "A story with all of its comments, from the site's API at Algolia, which counts as a cloud reader.",
                "通过该站托管在 Algolia 的 API 读取帖子及全部评论。",
            ),
            cost=FREE,
            checked="a recorded thread",
        ),
    ),
)
