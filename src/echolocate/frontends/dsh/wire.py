"""Messages to and from the plugin's JavaScript, as JSON lines."""

from __future__ import annotations

import json
from typing import Any

from echolocate.frontends.pipes import Pipes

Message = dict[str, Any]


class Wire(Pipes):
    async def receive(self) -> Message | None:
        """None once dsh has gone."""
        while line := await self.read_line():
            if (message := parse(line)) is not None:
                return message
        return None

    def send(self, message: Message) -> None:
        # The first newline ends whatever a start-up script may have printed before we began.
        self.write(f"\n{json.dumps(message, ensure_ascii=False, allow_nan=False)}\n")

    def log(self, text: str) -> None:
        self.send({"event": "log", "text": text})


def parse(line: bytes) -> Message | None:
    """None for a line that is no message."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
