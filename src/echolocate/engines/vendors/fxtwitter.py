"""FxTwitter: X search and the reading of posts, with no key. X's own oEmbed is the second way to read."""

from __future__ import annotations

from typing import Any

from echolocate.engines.kit import (
    Description,
    Document,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Found,
    Group,
    Hit,
    Kind,
    Limits,
    Note,
    Query,
    Rate,
    Target,
    Text,
    day_after,
    dig,
    opened,
    refusal,
    text_of,
)
from echolocate.text.posts import PATH, SITES, XPost, post_of

_ALWAYS_FOUND = "the"
_UNSURE = Note(
    "FxTwitter found no posts. It is not X's own search and answers alike when it fails, so some may exist.",
    "FxTwitter 没有找到帖子。它不是 X 官方的搜索，出错时也返回空结果，因此帖子仍可能存在。",
)


async def search_x(context: EngineContext, query: Query) -> Found:
    feed = "latest" if query.handles else "top"  # an account's posts are seldom among the top ones
    posts = await _search(context, _with_operators(query), feed, query.count)
    # 404 means no results, or that its search is down. A search that cannot miss tells which.
    if posts is None and not await _search(context, _ALWAYS_FOUND, feed, 1):
        raise Failure(Kind.SERVER, "its search is unavailable: even the commonest word finds no post", status=404)
    if not posts:
        return Found([], uncertainty=[_UNSURE])
    hits = [_hit(post) for post in posts if text_of(dig(post, "url")) and "text" in post]
    if not hits:
        raise ValueError("no result is a post")
    return Found(hits)


async def read(context: EngineContext, target: Target) -> Document:
    wanted = post_of(target.url)
    if not wanted:
        raise Failure(Kind.REQUEST, "it reads only posts on X, such as https://x.com/HANDLE/status/ID")
    try:
        return await _read_thread(context, wanted)
    except Failure as failure:
        try:
            return await _read_embed(context, wanted)
        except (Failure, LookupError, TypeError, AttributeError, ValueError):
            raise failure from None  # FxTwitter says why; the embed does not


def _with_operators(query: Query) -> str:
    authors = " OR ".join(f"from:{handle}" for handle in query.handles)
    terms = (
        query.text,
        f"({authors})" if len(query.handles) > 1 else authors,
        f"since:{query.since}" if query.since else "",
        f"until:{day_after(query.until)}" if query.until else "",
    )
    return " ".join(filter(None, terms))


async def _search(context: EngineContext, text: str, feed: str, count: int) -> list[Any] | None:
    """The posts; None for FxTwitter's own 404."""
    reply, body = opened(await context.get("/2/search", {"q": text, "feed": feed, "count": count}))
    if dig(body, "code") == 404:
        return None
    if not reply.ok:
        raise refusal(context, reply)
    if not isinstance(body["results"], list):
        raise TypeError("the results are not a list")
    return body["results"]


def _hit(post: dict[str, Any]) -> Hit:
    from echolocate.engines.sites._x_posts import author_of

    text = text_of([post["text"], dig(post, "article", "title"), dig(post, "article", "preview_text")])
    return Hit(post["url"], author_of(post), text, post.get("created_timestamp"))


async def _read_thread(context: EngineContext, wanted: XPost) -> Document:
    from echolocate.engines.sites._x_posts import is_readable, thread_page

    reply, body = opened(await context.get(f"/2/thread/{wanted.id}"))
    post, code = dig(body, "status"), dig(body, "code")
    if reply.ok and is_readable(post):
        return thread_page(wanted, post, body.get("thread"))
    reason = text_of(dig(post, "reason"))
    if code == 401 or reason in ("private", "protected"):
        raise Failure(Kind.LOGIN, "the post is private", status=401)
    if code == 404 or reason:
        raise Failure(Kind.MISSING, "the post does not exist, or was deleted or withheld", status=404)
    raise refusal(context, reply)


async def _read_embed(context: EngineContext, wanted: XPost) -> Document:
    from echolocate.engines.sites._x_posts import embed_page

    reply = await context.get("/oembed", {"url": wanted.url, "omit_script": "true"}, origin="https://publish.x.com")
    return embed_page(wanted, reply.json())


ENGINES = (
    Engine(
        id="fxtwitter",
        vendor="FxTwitter",
        group=Group.X,
        rank=72,
        x=search_x,
        read=read,
        stage="site",
        hosts=SITES,
        paths=PATH,
        origin="https://api.fxtwitter.com",
        filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.HANDLES}),
        description=Description(
            label=Text("FxTwitter", "FxTwitter"),
            about=Text(
                "Searches X and reads a post with its thread, with no key. A community service"
                " whose search often fails.",
                "无需密钥即可搜索 X、读取帖子及其串文。社区运营的服务，搜索经常失败。",
            ),
            cost=Text("Free", "免费"),
            checked="FxEmbed's specification and source, and a recorded oEmbed reply",
        ),
        limits=Limits(max_count=100, max_query=400, rate=Rate(1000, 60)),
    ),
)
