"""One call of a vendor's hosted MCP tool. These servers need no handshake, so it is a plain POST."""

from __future__ import annotations

import json
from typing import Any

from echolocate.core.failure import Kind
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.error_text import kind_in
from echolocate.engines.kit.failures import limit_wait, message_in, refusal
from echolocate.engines.kit.replies import dig, text_of
from echolocate.net.reply import Reply
from echolocate.net.sse import event_data

_LIMIT_NOTICE = "You've hit"
_BAD_CALL = (-32700, -32600, -32601, -32602)


async def call_tool(
    context: EngineContext,
    path: str,
    tool: str,
    arguments: dict[str, Any],
    headers: dict[str, str] | None = None,
    meta: dict[str, Any] | None = None,
) -> tuple[Reply, Any]:
    """The reply and the tool's result. A limit fails here, whether it comes as a status, an error or a result."""
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    reply = await context.post(path, request, {"Accept": "application/json, text/event-stream", **(headers or {})})
    if not reply.ok:
        is_spent = reply.status == 429 and kind_in(reply.text) is Kind.QUOTA
        raise refusal(context, reply, kind=Kind.QUOTA if is_spent else None, wait=limit_wait(reply))
    message = _message(reply)
    error = message.get("error")
    said = message_in(message) if error else tool_text(message["result"])
    # Only at the start: further on, these words would be part of a page.
    if said.replace("’", "'").startswith(_LIMIT_NOTICE):
        raise refusal(context, reply, kind=Kind.RATE)
    if error:
        kind = Kind.REQUEST if dig(error, "code") in _BAD_CALL else kind_in(said) or Kind.SERVER
        raise refusal(context, reply, kind=kind)
    if dig(message, "result", "isError") and said.startswith("MCP error -32602"):
        raise refusal(context, reply, kind=Kind.REQUEST)
    return reply, message["result"]


def tool_text(result: Any) -> str:
    return (text_of(dig(result, "content", 0, "text")) or "").lstrip()


def _message(reply: Reply) -> Any:
    """The JSON-RPC answer, which is the whole body or one event among a stream's notifications."""
    for data in filter(None, event_data(reply.text)):
        message = json.loads(data)
        if "result" in message or "error" in message:
            return message
    return reply.json()
