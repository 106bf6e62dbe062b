"""From the flags of `-q` or `-u` to the printed answer."""

from __future__ import annotations

import asyncio
import json
import os
import re
import sys
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from echolocate.calls.arguments import ReadOptions, SearchOptions, XOptions, request_of
from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError, ReadFailed, SearchFailed, UsageError
from echolocate.core.results import Progress, ReadResult, Result, SearchResult
from echolocate.frontends.cli import LEGACY_PIPE
from echolocate.settings import files
from echolocate.settings.values import engine_id
from echolocate.text import coerce
from echolocate.text.secrets import without_password
from echolocate.text.urls import web_url

# A missed X query costs less than a wrong one: "iPhone X" and "on X server" are for the web.
_NAMES_X = (
    r"(?i:(?<![a-z])(?:twitter|(?:re)?tweet(?:s|ed|ing)?)(?![a-z])|(?<![\w.-])x\.com(?![a-z]))"
    r"|(?i:\bon) [Xx](?=$|[,;:?!]|\.(?:\s|$)| (?i:about|today|this|say|said|saying|are|is|for|regarding|recently)\b)"
    r"|(?:^|(?<=[a-z] )(?<!(?i:phone) )(?<!(?i:model) ))[Xx] (?i:posts?|threads?)\b"
)
_NAMES_X_IN_CHINESE = r"推特|推文|在 ?[Xx] ?上"
_A_PATH = (
    r"(?i)file:|[a-z]:[\\/]|[.~]{1,2}[\\/]|/[^/]"
    r"|[^/?#:]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|ipynb|csv|txt|html?|png|jpe?g)$"
)
_FLAGS = {"sites": "--site", "exclude_sites": "--exclude-site", "handles": "--handle"}
_OWN = {"query", "wordings", "url", "file", "source", "output", "json"}


async def answer(client: AsyncClient, flags: dict[str, Any]) -> int:
    reads = "url" in flags or "file" in flags
    if not reads and "query" not in flags:
        raise UsageError("Give -q TEXT to search, or -u URL to read a page.")
    if not reads and len(flags["wordings"]) > 1:
        raise UsageError("A search takes one -q. Several are for a page, with -u or --file.")
    output = files.expanded(flags["output"]) if "output" in flags else None
    if output and output.is_dir():
        raise UsageError(f"-o names a file, and {output} is a folder.")
    picture = _picture_path(flags) if reads and "picture" in flags else None
    started = time.monotonic()
    with _sign_of_life("Reading" if reads else "Searching") as progress:
        results = await (_read(client, flags, progress) if reads else _search(client, flags))
    entries = [_entry(result) for result in results]
    saved = _save_pictures(results, picture) if picture else []
    for described, path in zip((one for entry in entries for one in entry.get("pictures", ())), saved, strict=True):
        described["file"] = str(path)

    report = {
        "mode": "fetch" if reads else "search",
        "query": flags.get("query"),
        "url": without_password(flags["url"][0].strip()) if "url" in flags else None,
        "results": entries,
        "meta": {
            "generatedAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "durationSeconds": round(time.monotonic() - started, 3),
        },
    }
    text = json.dumps(report, ensure_ascii=False, indent=2)
    try:
        if output:  # first, since a reader such as `head` may leave before the end
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_text(text + "\n", encoding="utf-8", errors="replace")
    except OSError as error:
        raise EcholocateError(f"The answer is printed, but {output} cannot be written: {error.strerror}.") from None
    finally:
        if sys.stdout.isatty() and "json" not in flags:
            from echolocate.frontends.cli.terminal import show

            show(results)
            print(*(f"Saved {path}\n" for path in saved), sep="", end="")
        else:
            print(json.dumps(report, indent=2) if LEGACY_PIPE and not sys.stdout.isatty() else text)
    return 0


def names_x(query: str) -> bool:
    lowered = query.lower()
    if not query.isascii() and re.search(_NAMES_X_IN_CHINESE, query):
        return True
    may_name_it = "tw" in lowered or "x" in re.findall("[a-z]+", lowered)  # which is quicker to compile
    return may_name_it and re.search(_NAMES_X, query) is not None


def _picture_path(flags: dict[str, Any]) -> Path:
    path = files.expanded(flags["picture"])
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg") or path.is_dir():
        raise UsageError("--picture takes the name of a file that ends in .png or .jpg.")
    if any(files.expanded(name.partition("#page=")[0]).resolve() == path.resolve() for name in flags.get("file", ())):
        raise UsageError("--picture names the file that is read, which would be overwritten.")
    return path


def _save_pictures(results: list[Result], first: Path) -> list[Path]:
    from echolocate.extraction.pictures import save

    pictures = [one for result in results if isinstance(result, ReadResult) for one in result.pictures]
    paths = [first, *(first.with_stem(f"{first.stem}-{number}") for number in range(2, len(pictures) + 1))]
    try:
        first.parent.mkdir(parents=True, exist_ok=True)
        for picture, path in zip(pictures, paths, strict=True):
            save(picture, path)
    except OSError as error:
        raise EcholocateError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return paths


def _entry(result: Result) -> dict[str, Any]:
    return {**({"url": result.url} if isinstance(result, ReadResult) else {}), **result.to_json()}


async def _read(client: AsyncClient, flags: dict[str, Any], progress: Progress | None) -> list[Result]:
    """One entry for each address and file. The call fails only if none of them can be read."""
    # Scripts that share one set of flags between searching and reading pass these along, to no effect.
    _refuse_strays(flags.keys() - {"max_results"}, "-u" if "url" in flags else "--file", ReadOptions)
    urls, paths = (list(dict.fromkeys(flags.get(name, ()))) for name in ("url", "file"))
    for url in urls:  # a wrong one must be refused before another spends anything
        _refuse_a_path(url.strip())
        web_url(coerce.word(url, "The URL"))
    question, options = flags.get("wordings"), _options(flags, ReadOptions) | {"picture": "picture" in flags}
    outcomes = await asyncio.gather(
        *(client.read(url, question, progress=progress, **options) for url in urls),
        *(client.read_file(path, question, **options) for path in paths),
        return_exceptions=True,
    )
    errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
    for error in errors:
        if len(outcomes) == 1 or not isinstance(error, ReadFailed):
            raise error
    if len(errors) == len(outcomes):
        raise EcholocateError("\n\n".join(map(str, errors)))
    return [
        outcome if isinstance(outcome, Result) else _unread(name, outcome)
        for name, outcome in zip([*urls, *paths], outcomes, strict=True)
    ]


def _refuse_a_path(url: str) -> None:
    is_a_name = "://" not in url and ("/" in url or "\\" in url or "." in url)
    if re.match(_A_PATH, url) or (is_a_name and os.path.isfile(url)):  # noqa: PTH113 (which never raises)
        raise UsageError(f"{url[:200]} looks like a file on this computer, and -u takes URLs. Use --file PATH.")


def _unread(name: str, error: BaseException) -> ReadResult:
    url = without_password(name.strip())
    return ReadResult(
        url=url,
        final_url=url,
        engine=None,
        status="unavailable",
        title="",
        content="",
        links=(),
        total_chars=0,
        uncertainty=("The page was not read, so the empty content says nothing about it.",),
        warnings=(str(error),),
        attempts=error.attempts if isinstance(error, ReadFailed) else (),
    )


async def _search(client: AsyncClient, flags: dict[str, Any]) -> list[Result]:
    sources = _sources(client, flags)
    kinds = [SearchOptions if source == "web" else XOptions for source in sources]
    _refuse_strays(flags.keys() - {"allow_private_network"}, f"a search of {' and '.join(sources)}", *kinds)
    query = flags["query"]
    if sources == ["web"]:
        return [await client.search(query, **_options(flags, SearchOptions))]
    if sources == ["x"]:
        return [await client.search_x(query, **_options(flags, XOptions))]

    # A wrong flag for either half must be refused before the other half spends anything.
    asked = request_of(query, {name: value for name, value in flags.items() if value}, 1).filters
    web_only = sorted(name for name in asked if name not in XOptions.__annotations__)
    unfiltered = (f"Filter not applied: {', '.join(web_only)}. X cannot be searched that way.",) if web_only else ()

    async def x_half() -> SearchResult:
        try:
            result = await client.search_x(query, stand_in=False, **_options(flags, XOptions))
        except SearchFailed as failure:
            return _unavailable(query, "x", failure)
        return replace(result, warnings=result.warnings + unfiltered)

    pending = asyncio.create_task(x_half())
    try:
        web = await client.search(query, **_options(flags, SearchOptions))
    except SearchFailed as failure:
        if (await pending).status != "ok":
            raise
        web = _unavailable(query, "web", failure)
    except BaseException:
        pending.cancel()
        await asyncio.gather(pending, return_exceptions=True)
        raise
    halves = {"web": web, "x": await pending}
    return [halves[source] for source in sources]


def _sources(client: AsyncClient, flags: dict[str, Any]) -> list[str]:
    if "source" in flags:
        named = coerce.words(flags["source"].lower().replace("twitter", "x"), "-s") or ["web"]
        return [coerce.choice(source, "-s", ("web", "x")) for source in named]
    if flags.get("engine", "").strip():
        engines = client.settings().engines
        engine = engines.get(engine_id(flags["engine"], engines))
        if engine and engine.can("x") and not engine.can("search"):
            return ["x"]
    web_only = flags.keys() & (
        SearchOptions.__annotations__.keys() - XOptions.__annotations__.keys() - {"allow_private_network"}
    )
    return ["x" if "handles" in flags or (not web_only and names_x(flags["query"])) else "web"]


def _options(flags: dict[str, Any], kind: type) -> Any:
    return {name: value for name, value in flags.items() if name in kind.__annotations__}


def _refuse_strays(names: set[str], what: str, *kinds: type) -> None:
    if strays := names.difference(_OWN, *(kind.__annotations__ for kind in kinds)):
        spelled = sorted(_FLAGS.get(name, "--" + name.replace("_", "-")) for name in strays)
        raise UsageError(f"{', '.join(spelled)} cannot be used with {what}.")


def _unavailable(query: str, source: Any, failure: SearchFailed) -> SearchResult:
    return SearchResult(
        query=query,
        source=source,
        requested_source=source,
        engine=None,
        status="unavailable",
        uncertainty=(
            f"{'X' if source == 'x' else 'The web'} was not searched, so the empty list says nothing about it.",
        ),
        warnings=(str(failure),),
        attempts=failure.attempts,
    )


def _sign_of_life(doing: str) -> AbstractContextManager[Progress | None]:
    if not sys.stderr.isatty():
        return nullcontext()
    from echolocate.frontends.cli.terminal import waiting

    return waiting(doing)
