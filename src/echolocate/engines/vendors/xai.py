"""X search through xAI's Responses API: a model searches, and its citations vouch for the posts."""

from __future__ import annotations

import re
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Fix,
    Found,
    Group,
    Hit,
    Kind,
    ModelAnswer,
    Note,
    Query,
    Reply,
    Text,
    accepted,
    day_after,
    dig,
    kind_in,
    links_in,
    message_in,
    number_of,
    read_answer,
    refusal,
    search_prompt,
    unapplied,
)
from echolocate.text.posts import post_of

_MAX_HANDLES = 10  # the lower of the two limits that xAI has documented
_TICKS_PER_DOLLAR = 10**10
_NOTHING = "NO POSTS"
_REPLY = (
    "First sum up in two or three sentences. Then write one line for each post, in the form\n"
    "https://x.com/HANDLE/status/ID | the post's own words\n"
    f"If the search finds nothing, write only {_NOTHING}."
)
_POST_LINE = r"[-*\d.) <]{0,8}(https://[^\s|>]+)>? *\| *(.*)"
_CITATION_MARK = r"\[\[\d{1,3}\]\]\([^\s()]*\)"
_RETOLD = Note(
    "The links come from xAI's X search, but the posts' authors and words are as a model reported them.",
    "链接来自 xAI 的 X 搜索，但帖子的作者和内容由模型转述。",
)
_OTHER_MODEL = Fix.set("xai.model", "MODEL", Note("name a model that your key can use", "改用你的密钥可用的模型"))


async def search_x(context: EngineContext, query: Query) -> Found:
    too_many = len(query.handles) > _MAX_HANDLES
    tool = {
        "type": "x_search",
        "allowed_x_handles": None if too_many else query.handles,
        "from_date": query.since,
        "to_date": day_after(query.until),  # it ends as that day begins
    }
    request = {
        "model": context.options.model,
        "input": [{"role": "user", "content": search_prompt("Search X with x_search.", query, _REPLY)}],
        "tools": [{name: value for name, value in tool.items() if value}],
        "store": False,
    }
    body = accepted(context, await context.post("/v1/responses", request, context.bearer), _failure)
    ticks = number_of(dig(body, "usage", "cost_in_usd_ticks"))
    cost = ticks / _TICKS_PER_DOLLAR if ticks else None
    return _found(read_answer(body))._replace(unapplied=unapplied(handles=too_many), cost=cost)


def _found(answer: ModelAnswer) -> Found:
    if answer.text.strip(" .*") == _NOTHING:
        if not answer.searched:
            raise Failure(Kind.REQUEST, "the model answered without searching X")
        return Found([])
    cited = {post.id: Hit(post.url) for hit in answer.citations if (post := post_of(hit.url or ""))}
    listed, summary = _split(answer.text)
    linked = {post.id: Hit(post.url) for _, url in links_in(answer.text) if (post := post_of(url))}
    # The citations are all that the search came across, in no order. Those that the model chose go first.
    chosen = listed | {number: hit for number, hit in linked.items() if number not in listed}
    hits = [hit for number, hit in chosen.items() if number in cited]
    hits += [hit for number, hit in cited.items() if number not in chosen]
    doubts = [_RETOLD] if hits else []
    if unvouched := len(chosen.keys() - cited.keys()):
        doubts.append(
            Note(
                "The model named {n} post(s) that its search did not cite; they are not listed.",
                "模型提到的 {n} 条帖子不在搜索的引用中，未予列出。",
                n=unvouched,
            )
        )
    if not (hits or summary):
        raise Failure(Kind.REQUEST, "the model named only posts that its search did not return")
    return Found(hits, summary, uncertainty=doubts, warnings=answer.warnings)


def _split(text: str) -> tuple[dict[str, Hit], str]:
    """The posts that the model listed, by id, and the rest of its text."""
    listed: dict[str, Hit] = {}
    rest = []
    for line in re.sub(_CITATION_MARK, "", text).splitlines():
        parts = re.fullmatch(_POST_LINE, line.strip())
        if parts and (post := post_of(parts[1])):
            listed.setdefault(post.id, Hit(post.url, post.handle and f"@{post.handle}", parts[2]))
        else:
            rest.append(line)
    return listed, "\n".join(rest).strip()


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    # A wrong key comes as 400, and spent credit as 403 or 429.
    message = message_in(body)
    kind = kind_in(f"{dig(body, 'code')} {message}")
    fix = _OTHER_MODEL if reply.status == 404 and "model" in message else None
    return refusal(context, reply, message, kind if kind in (Kind.AUTH, Kind.QUOTA) else None, fix=fix)


ENGINES = (
    Engine(
        id="xai",
        vendor="xAI",
        group=Group.X,
        rank=71,
        x=search_x,
        origin="https://api.x.ai",
        model="grok-4.6",
        filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.HANDLES}),
        description=Description(
            label=Text("xAI", "xAI"),
            about=Text(
                "X search by Grok, with a summary. The links come from the search, but a model reports the posts.",
                "由 Grok 搜索 X 并给出总结。链接来自搜索本身，帖子内容由模型转述。",
            ),
            cost=Text("Tokens, plus $5 for 1,000 posts fetched", "按 token 计费，另按每获取 1000 条帖子 5 美元计费"),
            checked="xAI's SDK and two recorded replies",
        ),
        access=Access(needs="apiKey", chat_key_env=("XAI_API_KEY",), key_url="https://console.x.ai"),
    ),
)
