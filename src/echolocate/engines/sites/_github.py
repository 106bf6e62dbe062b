"""GitHub's API: a request to it, and its search of issues, pull requests and repositories."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode, urlsplit

from echolocate.engines.kit import (
    EngineContext,
    Failure,
    Fix,
    Found,
    Hit,
    Kind,
    Note,
    Query,
    Reply,
    body_of,
    counted,
    dig,
    limit_wait,
    message_in,
    period_or_range,
    refusal,
)
from echolocate.engines.sites._site import unknown

JSON = "application/vnd.github+json"
NOT_OWNERS = (
    "about|advisories|apps|collections|enterprise|features|login|marketplace|orgs|resources|security|settings"
    "|solutions|sponsors|topics|trending|users"
)
SCOPE = rf"(?a)(?!(?:{NOT_OWNERS})(?:/|$))[\w-]+(?:/[\w.-]+(?:/(?:issues|pulls?))?)?"
"""The paths that a search can be narrowed to."""

_WITH_MATCHES = "application/vnd.github.text-match+json"
_TYPES = {"issues": "is:issue", "pull": "is:pull-request", "pulls": "is:pull-request"}
_QUALIFIER = r"""(?ix) -? (?: is:(?:open|closed|merged|unmerged|draft|issue|pr|pull-request)
    | (?:repo|org|user|label|milestone|author|assignee|state|in|language):(?:[\w./,:-]+|"[^"]+")
    | (?:created|updated|closed|comments):[<>=*.\d-]+ )"""
_WORD = r"(?i)(?!(?:and|or|not)$)-?\w[\w./-]*"
_MOST_REPOSITORIES = 3
_ADD_TOKEN = Fix.set("github.apiKey", advice=Note("a token lifts GitHub's limits", "设置令牌可提高 GitHub 的限额"))
_NO_CODE = Note(
    "GitHub's search does not cover code, documents or Discussions.", "GitHub 的搜索不包括代码、文档和 Discussions。"
)
_INCOMPLETE = Note("GitHub's search ran out of time, so it may have more.", "GitHub 的搜索超时，可能还有更多结果。")

Json = dict[str, Any]


async def call(context: EngineContext, path: str, accept: str = JSON) -> Reply:
    """A success, a 404 or, for a search that is not valid, a 422."""
    headers = {"Accept": accept, **context.bearer}
    reply = await context.get(path, headers=headers)
    # A renamed repository is known by its number. Only that path is followed, so the token stays with the API.
    moved = urlsplit(reply.headers.get("location", ""))
    if 300 <= reply.status < 400 and moved.path.startswith("/repositories/"):
        reply = await context.get(f"{moved.path}?{moved.query}".rstrip("?"), headers=headers)
    if reply.ok or reply.status == 404 or (reply.status == 422 and path.startswith("/search/")):
        return reply
    message = message_in(body_of(reply))
    if reply.status in (403, 429) and reply.headers.get("x-ratelimit-remaining") == "0":
        wait = limit_wait(reply._replace(status=429))
        raise refusal(context, reply, message, Kind.QUOTA, wait, None if context.key else _ADD_TOKEN)
    if reply.status == 403:  # about this repository or our pace; a bad token is a 401
        raise refusal(context, reply, message, Kind.RATE if "rate limit" in message else Kind.REQUEST)
    if 300 <= reply.status < 400:
        raise unknown("the page has moved to another repository")
    raise refusal(context, reply, message)


async def search(context: EngineContext, query: Query) -> Found:
    _, owner, name, view = (*query.sites[0].split("/"), "", "", "")[:4]
    scope = f"repo:{owner}/{name.removesuffix('.git')}" if name else owner and f"user:{owner}"
    dates = period_or_range(query._replace(period=""), {}, "created:{first}..{last}")
    words = _words(query.text)
    # A token may see private repositories. Nothing in `words` can undo this first qualifier.
    terms = list(filter(None, ("is:public", scope, dates, _TYPES.get(view), *words)))

    bodies = await _discussions(context, terms, query.count)
    rankings = [[_discussion(issue) for issue in body["items"]] for body in bodies]
    if not name and not any(re.fullmatch(_QUALIFIER, word) for word in words):  # the words may describe a project
        bodies.append(_found(await _ask(context, "repositories", terms, _MOST_REPOSITORIES)))
        rankings.append([_repository(one) for one in bodies[-1]["items"] if not one.get("private")])
    hits = [hit for same_rank in zip_longest(*rankings) for hit in same_rank if hit]
    is_incomplete = any(body.get("incomplete_results") for body in bodies)
    return Found(hits, warnings=[_NO_CODE, *([_INCOMPLETE] if is_incomplete else [])])


def _words(text: str) -> list[str]:
    """An error message is full of what GitHub would read as syntax, so that is put in quotes."""
    words = re.findall(r'(?:-?\w+:)?"[^"]+"|[^\s"]+', text.replace("\\", " "))
    if "OR" in words:
        raise Failure(Kind.REQUEST, "a query with OR is not sent to it, since its filters would hold for one side only")
    return list(map(_term, words))


def _term(word: str) -> str:
    if re.fullmatch(_QUALIFIER, word):
        return word.lower()
    return word if re.fullmatch(_WORD, word) else '"' + word.replace('"', " ").strip() + '"'


async def _discussions(context: EngineContext, terms: list[str], count: int) -> list[Json]:
    """GitHub makes a caller with a token, and at times any caller, ask for issues and for pull requests apart."""
    has_type = bool({"is:issue", "is:pr", "is:pull-request"}.intersection(terms))
    if has_type or not context.key:
        reply = await _ask(context, "issues", terms, count)
        if has_type or reply.status != 422 or "is:issue" not in message_in(body_of(reply)):
            return [_found(reply)]
    return [_found(await _ask(context, "issues", [one, *terms], count)) for one in ("is:issue", "is:pull-request")]


async def _ask(context: EngineContext, what: str, terms: list[str], count: int) -> Reply:
    return await call(context, f"/search/{what}?{urlencode({'q': ' '.join(terms), 'per_page': count})}", _WITH_MATCHES)


def _found(reply: Reply) -> Json:
    if reply.status == 422:
        raise Failure(Kind.REQUEST, "HTTP 422: there is no such public repository or owner, or the query is not valid")
    if not reply.ok:
        raise reply.failure()
    return dict(reply.json())


def state_of(issue: Json) -> str:
    """Such as "merged pull request" or "closed issue (not planned)"."""
    if pull := issue.get("pull_request"):
        state = "merged" if pull.get("merged_at") else issue["state"]
        return f"{state} pull request" + (" (not merged)" if state == "closed" and "merged_at" in pull else "")
    reason = issue.get("state_reason") if issue["state"] == "closed" else ""
    return f"{issue['state']} issue" + (f" ({reason.replace('_', ' ')})" if reason else "")


def _discussion(issue: Json) -> Hit:
    matches = [one["fragment"] for one in issue.get("text_matches") or () if one.get("property") == "body"]
    counts = counted(comment=issue.get("comments"), upvote=dig(issue, "reactions", "+1") or None)
    state = ", ".join(filter(None, (state_of(issue), counts)))
    return Hit(issue["html_url"], issue["title"], " … ".join(matches) or issue.get("body"), issue["created_at"], state)


def _repository(one: Json) -> Hit:
    kind = "archived repository" if one.get("archived") else "repository"
    state = ", ".join(filter(None, (kind, counted(star=one.get("stargazers_count")))))
    return Hit(one["html_url"], one["full_name"], one.get("description"), one.get("created_at"), state)
