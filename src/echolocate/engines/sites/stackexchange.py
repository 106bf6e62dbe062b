"""Stack Overflow and its sister sites, from the API: search, and a question with its answers and comments.

The API's terms ask that the source be named, and the posts' licence asks for each author and a link.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from echolocate.core.tree import Node
from echolocate.engines.kit import (
    Description,
    Document,
    Engine,
    EngineContext,
    Failure,
    Found,
    Group,
    Hit,
    Kind,
    Limits,
    Omission,
    Query,
    Rate,
    SiteSearch,
    Target,
    Text,
    body_of,
    counted,
    dig,
    host_of,
    iso_date,
    number_of,
    refusal,
    unix_range,
)
from echolocate.engines.sites._site import in_worker, shortcut
from echolocate.engines.sites._thread import html_body, post, thread

_API = "https://api.stackexchange.com"
_DOMAINS = (
    "stackoverflow.com",
    "stackexchange.com",
    "serverfault.com",
    "superuser.com",
    "askubuntu.com",
    "mathoverflow.net",
    "stackapps.com",
)
_HOSTS = (*_DOMAINS, *(f"*.{domain}" for domain in _DOMAINS))
_PATH = r"/(questions|q|answers|a)/([0-9]{1,12})(?:/|$)"
_SEARCH_PATHS = r"(?i)questions(?:/tagged/[^/]+)?"
_BETWEEN_TAGS = r" |(?<!\+)\+(?=[a-z.])|(?<=\+\+)\+"  # but not inside c++11
_WITH_ANSWERS = "!FuhdYD2u)f5mDpD_DQuCpPkOML"  # a stored filter, which saves one of the day's 300 requests
_PER_PAGE = 100  # also the most ids in a request
_MOST_PAGES = 3
_THROTTLED = 502

Json = dict[str, Any]


async def search(context: EngineContext, query: Query) -> Found:
    first, last = unix_range(query)
    params = {"q": query.text, "sort": "relevance", "order": "desc", "pagesize": query.count, "filter": "withbody"}
    host, _, path = query.sites[0].partition("/")
    tags = re.split(_BETWEEN_TAGS, path.lower().partition("/tagged/")[2])
    body = await _get(
        context, _site(host), "search/advanced", **params, tagged=";".join(tags), fromdate=first, todate=last
    )
    # The site's own page for several tags lists the questions that have them all. The API promises only one.
    return Found([_hit(question) for question in body["items"] if len(tags) == 1 or {*tags} <= {*question["tags"]}])


def _hit(question: Json) -> Hit:
    verdict = "none accepted" if question["answer_count"] else ""
    facts = (
        counted(answer=question["answer_count"]),
        "one accepted" if "accepted_answer_id" in question else verdict,
        counted(vote=question["score"]),
        f"closed ({question.get('closed_reason') or 'no reason given'})" if "closed_date" in question else "",
    )
    state = ", ".join(filter(None, facts))
    return Hit(question["link"], question["title"], question.get("body"), question["creation_date"], state)


def _site(host: str) -> str:
    """The API calls unix.stackexchange.com "unix", and ru.stackoverflow.com "ru.stackoverflow"."""
    return host.removeprefix("www.").removesuffix(".com").removesuffix(".stackexchange")


@shortcut
async def read(context: EngineContext, target: Target) -> Document:
    site = _site(host_of(target.url))
    [(view, number)] = re.findall(f"^{_PATH}", urlsplit(target.url).path)
    linked_answer = ""
    if view.startswith("a"):
        linked_answer, number = number, _only(await _get(context, site, f"answers/{number}"))["question_id"]

    question = await _question(context, site, number)
    answers = question.get("answers", [])
    if question["answer_count"] and not answers:
        path = f"questions/{number}/answers"
        answers = (await _get(context, site, path, filter="withbody", sort="votes", pagesize=_PER_PAGE))["items"]
    answers = sorted(answers, key=lambda answer: (not answer["is_accepted"], -answer["score"]))
    ids = [question["question_id"], *(answer["answer_id"] for answer in answers)]
    comments, omitted = await _comments(context, site, ids[:_PER_PAGE])
    if ids[_PER_PAGE:]:
        omitted.append(Omission("comments", url=_comments_url(site, ids[_PER_PAGE : 2 * _PER_PAGE], 1)))
    if (unread := question["answer_count"] - len(answers)) > 0:
        rest = urlencode({"site": site, "filter": "withbody", "sort": "votes", "pagesize": _PER_PAGE, "page": 2})
        omitted.append(Omission("comments", unread, f"{_API}/2.3/questions/{number}/answers?{rest}"))

    document = await in_worker(context, _questions_and_answers, question, answers, comments)
    url = question["link"] + (f"#{linked_answer}" if linked_answer else "")
    return replace(document, url=url, omitted=tuple(omitted))


async def _question(context: EngineContext, site: str, number: str) -> Json:
    try:
        return _only(await _get(context, site, f"questions/{number}", filter=_WITH_ANSWERS))
    except Failure as failure:
        if failure.kind is not Kind.REQUEST:
            raise
    return _only(await _get(context, site, f"questions/{number}", filter="withbody"))


def _only(body: Json) -> Json:
    if body["items"] == []:
        raise Failure(Kind.MISSING, "the post does not exist, was deleted, or was moved to another site")
    return dict(body["items"][0])


async def _comments(context: EngineContext, site: str, ids: list[int]) -> tuple[list[Json], list[Omission]]:
    """The comments on these posts, and where the rest are. The answers are worth having without them."""
    comments: list[Json] = []
    page = 1
    while page <= _MOST_PAGES:
        try:
            body = await _call(context, _comments_url(site, ids, page).removeprefix(_API))
        except Failure:
            break
        comments += body["items"]
        if not body.get("has_more"):
            return comments, []
        page += 1
        if body.get("backoff"):
            break
    return comments, [Omission("comments", url=_comments_url(site, ids, page))]


def _comments_url(site: str, ids: list[int], page: int) -> str:
    # The best first, so that a cut loses the least.
    params = {"site": site, "filter": "withbody", "sort": "votes", "pagesize": _PER_PAGE, "page": page}
    return f"{_API}/2.3/posts/{';'.join(map(str, ids))}/comments?{urlencode(params)}"


async def _get(context: EngineContext, site: str, path: str, **params: object) -> Json:
    return await _call(context, f"/2.3/{path}", {"site": site, **params})


async def _call(context: EngineContext, path: str, params: Json | None = None) -> Json:
    reply = await context.get(path, params)
    body = body_of(reply)
    if backoff := number_of(dig(body, "backoff")):
        context.asked_wait = backoff  # any reply can name one, and an address that ignores it is banned
    if dig(body, "error_id") == _THROTTLED:
        stated = re.search(r"(\d{1,9}) seconds", str(body.get("error_message")))
        raise refusal(context, reply, kind=Kind.RATE, wait=stated and int(stated[1]))
    if not reply.ok or dig(body, "error_id"):
        raise refusal(context, reply)
    return dict(body)


def _questions_and_answers(question: Json, answers: list[Json], comments: list[Json]) -> Document:
    from html import unescape

    url = question["link"]
    comments_on: dict[int, list[Json]] = {}
    for comment in sorted(comments, key=lambda comment: comment["creation_date"]):
        comments_on.setdefault(comment["post_id"], []).append(comment)

    def byline(role: str, one: Json) -> str:
        author = unescape(dig(one, "owner", "display_name") or "a deleted account")
        edited = f", edited {iso_date(one['last_edit_date'])}" if "last_edit_date" in one else ""
        return f"{role} by {author}, {iso_date(one['creation_date'])}{edited}, score {one['score']}"

    def with_comments(role: str, one: Json, number: int, anchor: str, footer: str = "") -> Node:
        blocks = html_body(one["body"] + footer)
        for comment in comments_on.get(number, ()):
            place = f"comment{comment['comment_id']}_{number}"
            blocks.append(post(byline("Comment", comment), html_body(comment["body"]), place, is_reply=True))
        return post(byline(role, one), blocks, anchor)

    posts = [with_comments("Question", question, question["question_id"], "question")]
    for answer in answers:
        number, role = answer["answer_id"], "Accepted answer" if answer["is_accepted"] else "Answer"
        footer = f'<p><a href="/a/{number}">Link to this answer</a>'
        posts.append(with_comments(role, answer, number, str(number), footer))
    facts = (
        f", Stack Exchange Network, {question.get('content_license', 'CC BY-SA')}.",
        f"Answers: {question['answer_count']}.",
        question.get("tags") and f"Tags: {', '.join(question['tags'])}.",
        question.get("closed_reason") and f"Closed: {unescape(question['closed_reason'])}.",
    )
    about = [("Source: ", 0, ""), (host_of(url), 0, url), (" ".join(filter(None, facts)), 0, "")]
    return thread(unescape(question["title"]), about, posts, url, published_at=iso_date(question["creation_date"]))


ENGINES = (
    Engine(
        id="stackexchange",
        vendor="Stack Exchange",
        group=Group.LOCAL,
        rank=1,
        read=read,
        stage="site",
        hosts=_HOSTS,
        # The API searches one site at a time, and stackexchange.com itself is none.
        site_search=SiteSearch(search, tuple(host for host in _HOSTS if host != "stackexchange.com"), _SEARCH_PATHS),
        html_text=True,
        paths=_PATH,
        origin=_API,
        description=Description(
            label=Text("Stack Exchange", "Stack Exchange"),
            about=Text(
                "Searches Stack Overflow or a sister site, and reads a question with its answers and comments.",
                "搜索 Stack Overflow 等站点，并读取问题及其回答和评论。",
            ),
            cost=Text(
                "Free, 300 requests a day for each IP address: one for a search, two for a question",
                "免费，每个 IP 每天 300 次请求：搜索用 1 次，读取问题用 2 次",
            ),
            checked="recorded questions and errors; the comments and the search are synthetic",
        ),
        limits=Limits(max_count=_PER_PAGE, max_query=240, rate=Rate(5)),
    ),
)
