"""A script: sets up the real Pi, plays one turn with a search in it, removes the set-up, and prints what it saw.

The engine and the model live in this process, so that all of it fits inside one network namespace.
"""

import json
import subprocess
from pathlib import Path

from tests.support.client import cli, tavily_at
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server

SEARCH = {"name": "mcp__echolocate__web_search", "arguments": {"queries": ["蝙蝠 echolocation"]}}


def main():
    agent = Path.home() / ".pi" / "agent"
    with Server() as engine, ScriptedModel([SEARCH]) as model:
        tavily_at(engine)
        provider = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "none", "models": [{"id": "scripted"}]}
        (agent / "models.json").write_text(json.dumps({"providers": {"scripted": provider}}))
        added = cli("setup", "pi", check=0).stdout
        command = ["pi", "--provider", "scripted", "--model", "scripted", "-p", "How do bats hunt?"]
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True, timeout=120)
        removed = cli("setup", "pi", "--remove", check=0).stdout
    seen = {"added": added, "removed": removed, "asked": [request.json["query"] for request in engine.requests]}
    print(json.dumps({**seen, "tools": list(model.tools), "system": model.system, "results": model.results}))


if __name__ == "__main__":
    main()
