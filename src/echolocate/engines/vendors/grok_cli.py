"""X search through Grok Build (`grok`), on the user's own sign-in, with `x_search` as its only tool."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from echolocate.engines.kit import (
    SEARCH_SCHEMA,
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Fix,
    Found,
    Group,
    Kind,
    Note,
    Options,
    Query,
    Text,
    cause_in,
    day_after,
    dig,
    failure_in,
    found_in,
    number_of,
    objects_in,
    search_prompt,
    text_of,
)

if TYPE_CHECKING:
    from echolocate.process.run import Output

_BIN = "grok"
_SIGN_IN = Fix(Note("run `grok login`", "运行 `grok login`"))
_REPLY = (
    "Answer in the JSON schema. Each item is one post: its URL (https://x.com/HANDLE/status/ID), its author's handle"
    " as the title, and its own words as the snippet. If the search finds nothing, leave items and summary empty."
)
_CLAIMED = Note(
    "Grok reported these posts: their links and words are a model's claim, and were not checked against X.",
    "这些帖子由 Grok 转述：链接和内容出自模型，未与 X 核对。",
)
_UNSEARCHED = Note(
    "Grok's run showed no X search, so it may have answered from memory.",
    "Grok 没有执行 X 搜索，回答可能来自它的记忆。",
)

# `--tools x_search` would leave the shell in. What works is an agent with one harmless tool (it may not have
# none), which a flag then removes. `x_search` runs at xAI, so nothing is left to approve.
_AGENT = {
    "name": "echolocate",
    "description": "X search only",
    "promptMode": "full",
    "injectDefaultTools": False,
    "discoverSkills": False,
    "agentsMd": False,
    "toolConfig": {"tools": [{"id": "GrokBuild:todo_write"}]},
}
_RESTRICTIONS = (
    *("--disallowed-tools", "todo_write,search_tool,use_tool,Agent", "--permission-mode", "dontAsk"),
    *(f"--deny={tool}" for tool in ("Bash", "Edit", "Write", "Read", "Grep", "WebFetch", "MCPTool")),
    *("--no-subagents", "--disable-web-search", "--max-turns", "4"),
)
# Left alone, it starts the servers and hooks that the user set up for other agents.
_SWITCHES = {
    **{f"GROK_{agent}_{part}_ENABLED": "0" for agent in ("CLAUDE", "CURSOR", "CODEX") for part in ("MCPS", "HOOKS")},
    "GROK_MEMORY": "0",
    "GROK_DISABLE_AUTOUPDATER": "1",
}


async def search_x(context: EngineContext, query: Query) -> Found:
    from echolocate.process.launch import child_environment
    from echolocate.process.run import fresh_folder, run

    files = {"agent.md": _agent(query), "prompt.txt": search_prompt("Search X with x_search.", query, _REPLY)}
    env = child_environment(context.environ, context.proxy, "https://api.x.ai") | _SWITCHES
    if key := context.key or _lent_key(context.options, context.environ):
        env["XAI_API_KEY"] = key
    with fresh_folder(context.options.workdir, files) as folder:
        command = [
            context.options.bin,
            *("--prompt-file", str(folder / "prompt.txt"), "--verbatim", "--agent", str(folder / "agent.md")),
            *("--json-schema", json.dumps(SEARCH_SCHEMA), "--output-format", "streaming-json"),
            *_RESTRICTIONS,
            *(("--model", context.options.model) if context.options.model else ()),
        ]
        output = await run(command, folder, env, _is_last)
    return _found(output)


def _agent(query: Query) -> str:
    ends = {"fromDate": query.since, "toDate": day_after(query.until)}
    bound = {name: str(day) for name, day in ends.items() if day}
    header = _AGENT | ({"toolOverrides": {"xSearch": {"dateBound": bound}}} if bound else {})
    return f"---\n{json.dumps(header)}\n---\nYou search X and report the posts that you find.\n"  # JSON is YAML


def _is_last(line: str) -> bool:
    event = next(objects_in(line), {})
    # An agent file that grok does not take gives it every tool, with no error. This event comes before any use.
    if event.get("type") == "available_commands" and event.get("tools"):
        fix = Fix(Note("update echolocate and grok, or use the xai engine", "更新 echolocate 和 grok，或改用 xai 引擎"))
        raise Failure(Kind.SETUP, "grok could not be held to X search, so it was stopped", fix=fix)
    return event.get("type") in ("end", "error")


def _found(output: Output) -> Found:
    events = list(objects_in(output.stdout))
    last = events[-1] if events else {}
    if last.get("type") == "error":
        raise failure_in(str(last["message"]), Kind.SERVER, _SIGN_IN)
    if output.status:
        raise failure_in(cause_in(output.stderr) or f"grok exited with status {output.status}", Kind.SERVER, _SIGN_IN)
    answer = last.get("structuredOutput") or _last_answer(events)
    if not isinstance(dig(answer, "items"), list):
        raise Failure(Kind.UNREADABLE, "grok gave no answer in the form asked for", sample=output.stdout[-2000:])
    found = found_in(answer, _CLAIMED)
    searched = any(event.get("type") == "tool_call" for event in events)
    doubts = [*found.uncertainty, *([] if searched else [_UNSEARCHED])]
    return found._replace(uncertainty=doubts, cost=number_of(last.get("total_cost_usd")))


def _last_answer(events: list[dict[str, Any]]) -> dict[str, Any] | None:
    # The model may write an interim object before each search, which fails grok's own check of the schema.
    pieces = (event.get("data") if event.get("type") == "text" else text_of(event.get("text")) for event in events)
    answers = list(objects_in("".join(filter(None, pieces))))
    return answers[-1] if answers else None


def _lent_key(options: Options, environ: Mapping[str, str]) -> str:
    """XAI_API_KEY pays for chat models too. It is not spent merely because grok happens to be on the PATH."""
    return environ.get("XAI_API_KEY", "").strip() if options.bin != _BIN else ""


def _why_not_ready(options: Options, environ: Mapping[str, str]) -> Failure | None:
    from pathlib import Path

    home = environ.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home()
    sign_in = Path(environ.get("GROK_HOME") or Path(home, ".grok"), "auth.json")
    if options.keys or _lent_key(options, environ) or sign_in.exists():
        return None
    fix = Fix.set(
        "grok-cli.apiKey", advice=Note("run `grok login`, or give it a key", "运行 `grok login`，或为它设置密钥")
    )
    return Failure(Kind.SETUP, Note("grok is not signed in", "grok 尚未登录"), fix=fix)


ENGINES = (
    Engine(
        id="grok-cli",
        aliases=("grok",),
        vendor="xAI",
        group=Group.PROGRAM,
        rank=70,
        x=search_x,
        bin=_BIN,
        model="",
        filters=frozenset({Filter.SINCE, Filter.UNTIL}),
        description=Description(
            label=Text("Grok Build", "Grok Build"),
            about=Text(
                "X search through your signed-in grok program. A model reports the posts, so it is"
                " slow and may change their words.",
                "通过已登录的 grok 程序搜索 X。帖子由模型转述，速度较慢，且可能有出入。",
            ),
            cost=Text("Uses your Grok plan's quota", "消耗你的 Grok 套餐额度"),
            checked="the real grok 1.0.41 with a mock model, never signed in",
        ),
        access=Access(
            needs="bin",
            key_optional=True,
            key_url="https://github.com/xai-org/grok-build",
            unready=_why_not_ready,
        ),
    ),
)
