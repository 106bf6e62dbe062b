"""GitHub: a file, a README, a folder or a discussion with its replies, without the menus."""

from __future__ import annotations

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from echolocate.core.document import Link
from echolocate.engines.kit import Document, Failure, Kind, iso_date
from echolocate.engines.sites._declare import site_reader
from echolocate.extraction.convert import extract
from echolocate.net.url import Url, locate
from echolocate.text import markdown

if TYPE_CHECKING:
    from echolocate.engines.local._http.download import Download
    from echolocate.engines.local._http.session import Session

HOSTS = ("github.com",)
_API = "https://api.github.com/repos"
_RAW = "https://raw.githubusercontent.com"
_JSON = "application/vnd.github+json"
_BYTES = "application/vnd.github.raw+json"
_NOT_OWNERS = frozenset(
    """about advisories apps collections enterprise features login marketplace orgs resources security settings
    solutions sponsors topics trending users""".split()
)
_PER_PAGE = 100
_MOST_PAGES = 3  # the API allows an anonymous caller 60 requests an hour
_MOST_ENTRIES = 1000  # of a folder: the API's own cut
_RAW_SHARE = 0.15  # of the attempt's time; in China the raw host often hangs while the API answers
_REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "requested changes"}

Json = dict[str, Any]


async def read(visit: Session, location: Url) -> Document | None:
    parts = location.path.strip("/").split("/")
    if len(parts) < 2 or parts[0] in _NOT_OWNERS:
        return None
    repo = f"{parts[0]}/{parts[1].removesuffix('.git')}"
    match parts[2:]:
        case [] if "tab=" not in location.query or "tab=readme" in location.query:
            return await _file(visit, repo, "HEAD", "README.md", "readme", title=repo)
        case ["blob", ref, *steps] if steps:
            path = "/".join(steps)
            return await _file(visit, repo, ref, path, f"contents/{path}?ref={ref}", title=f"{repo}: {unquote(path)}")
        case ["tree", ref, *steps]:
            return await _folder(visit, repo, ref, "/".join(steps))
        case ["issues" | "pull", number] if number.isdecimal():
            return await _discussion(visit, repo, number)
    return None


async def _file(visit: Session, repo: str, ref: str, path: str, endpoint: str, *, title: str) -> Document:
    """From the raw host, which has no hourly limit; failing that, from the API's `endpoint`."""
    try:
        file = await _get(visit, f"{_RAW}/{repo}/{ref}/{path}", "*/*", visit.timeout * _RAW_SHARE)
    except Failure:
        file = await _get(visit, f"{_API}/{repo}/{endpoint}", _BYTES)
    if file.description:
        return Document(file.description, title)
    page = f"https://github.com/{repo}/blob/{ref}/{path}"  # what the file's relative links start from
    return replace(await visit.workers.run(extract, file.body, page, "text/plain; charset=utf-8"), title=title)


async def _folder(visit: Session, repo: str, ref: str, path: str) -> Document:
    entries = await _json(visit, f"{repo}/contents/{path}".rstrip("/") + f"?ref={ref}")
    title = f"{repo}/{unquote(path)}".rstrip("/")
    lines = [f"# {title}", ""]
    for entry in sorted(entries, key=lambda entry: entry["type"] != "dir"):
        name = re.sub(r"([\\\[\]*_`<])", r"\\\1", entry["name"]) + ("/" if entry["type"] == "dir" else "")
        lines.append(f"- [{name}]({entry['html_url']})" if entry["html_url"] else f"- {name}")
    notes = [f"GitHub lists only a folder's first {_MOST_ENTRIES:,} entries."] if len(entries) >= _MOST_ENTRIES else []
    if readme := next((quote(e["path"]) for e in entries if e["name"].lower().partition(".")[0] == "readme"), ""):
        about = None
        with suppress(Failure):
            about = await _file(visit, repo, ref, readme, f"contents/{readme}?ref={ref}", title="")
        lines += ["", about.content] if about else []
        notes += [] if about else ["The folder's README could not be read."]
    content = "\n".join(lines)
    links = await visit.workers.run(_links, content, f"https://github.com/{repo}/blob/{ref}/{readme}")
    return Document(content, title, links, notes=tuple(notes))


async def _discussion(visit: Session, repo: str, number: str) -> Document:
    issue = await _json(visit, f"{repo}/issues/{number}")
    lists = [f"issues/{number}/comments"] if issue["comments"] else []
    if "pull_request" in issue:
        lists += [f"pulls/{number}/reviews", f"pulls/{number}/comments"]
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(_all(visit, f"{repo}/{endpoint}")) for endpoint in lists]
    return await visit.workers.run(_thread, issue, [task.result() for task in tasks])


def _thread(issue: Json, lists: list[list[Json]]) -> Document:
    title = f"{issue['title']} #{issue['number']}"
    pull = issue.get("pull_request")
    state = "merged" if pull and pull.get("merged_at") else issue["state"]
    labels = ", ".join(label["name"] for label in issue.get("labels", ()))
    facts = f"{'Pull request' if pull else 'Issue'}, {state}. Opened by {_byline(issue)}."
    parts = [f"# {title}", f"{facts} Labels: {labels}." if labels else facts, *filter(None, [_body(issue)])]
    offset, anchors = sum(len(part) + 2 for part in parts), {}
    for reply in sorted((reply for replies in lists for reply in replies), key=_time):
        verdict = _REVIEWS.get(reply.get("state", ""), "")
        if _body(reply) or verdict:
            remark = f"on `{reply['path']}`" if reply.get("path") else verdict
            parts.append(f"## {_byline(reply)}{remark and ', ' + remark}\n\n{_body(reply)}".rstrip())
            anchors[reply.get("html_url", "").partition("#")[2]] = offset
            offset += len(parts[-1]) + 2
    most = _PER_PAGE * _MOST_PAGES
    is_cut = any(len(replies) >= most for replies in lists)
    notes = (f"Only the first {most} replies were read; there may be later ones.",) if is_cut else ()
    content = "\n\n".join(parts)
    links = _links(content, issue.get("html_url", ""))
    return Document(content, title, links, iso_date(issue["created_at"]), anchors=anchors, notes=notes)


def _time(post: Json) -> str:
    return post.get("created_at") or post.get("submitted_at") or ""


def _byline(post: Json) -> str:
    author = post["user"]["login"] if post.get("user") else "ghost"  # GitHub's name for a deleted account
    role = post.get("author_association", "")
    return f"{author}{f' ({role.lower()})' if role in ('OWNER', 'MEMBER', 'COLLABORATOR') else ''}, {_time(post)[:10]}"


def _body(post: Json) -> str:
    return (post.get("body") or "").replace("\r\n", "\n").strip()


def _links(content: str, base: str) -> tuple[Link, ...]:
    return tuple(markdown.links(content, base))


async def _all(visit: Session, endpoint: str) -> list[Json]:
    items: list[Json] = []
    for page in range(1, _MOST_PAGES + 1):
        items += await _json(visit, f"{endpoint}?per_page={_PER_PAGE}&page={page}")
        if len(items) < page * _PER_PAGE:
            break
    return items


async def _json(visit: Session, endpoint: str) -> Any:
    return json.loads((await _get(visit, f"{_API}/{endpoint}", _JSON)).body)


async def _get(visit: Session, url: str, accept: str, patience: float = 0) -> Download:
    _, download = await visit.get(locate(url), accept, patience)
    if download.status != 200:
        raise Failure(Kind.UNREACHABLE, f"GitHub answered with HTTP {download.status}.")
    return download


ENGINES = (site_reader("GitHub", HOSTS, r"/[^/]+/[^/]+(?:/?$|/(?:blob|tree|issues|pull)/.)", read),)
