"""`echolocate setup`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from echolocate.core.errors import EcholocateError, UsageError
from echolocate.frontends.setup import dsh, register
from echolocate.frontends.setup.clients import clients
from echolocate.text import coerce

_ALIASES = {"claudecode": "claude", "deepseekharness": "dsh"}


def main(argv: list[str]) -> int:
    names = [*clients(), "dsh"]
    description = "Register the MCP server and the skill with a client; for dsh, the plugin. Safe to repeat."
    parser = argparse.ArgumentParser(prog="echolocate setup", description=description)
    parser.add_argument("client", metavar="|".join(names))
    parser.add_argument("--remove", action="store_true", help="undo it; your settings and keys stay")
    parser.add_argument("--profile", help="dsh's profile (web)")
    parser.add_argument("--from", dest="source", help="the plugin's git URL, folder or tarball (this installation's)")
    flags = parser.parse_args(argv)
    name = coerce.choice(_ALIASES.get(coerce.loose(flags.client), flags.client), "The client", names)
    try:
        for done in _steps(name, flags):
            print(done, flush=True)
    except OSError as error:
        if not error.filename:
            raise
        raise EcholocateError(f"{error.filename}: {error.strerror}. Fix that and run this again.") from None
    return 0


def _steps(name: str, flags: argparse.Namespace) -> Iterator[str]:
    if name == "dsh":
        profile = flags.profile or "web"
        return dsh.remove(profile) if flags.remove else dsh.add(profile, coerce.word(flags.source or "", "--from"))
    if flags.profile or flags.source:
        raise UsageError("--profile and --from are for dsh only.")
    return (register.remove if flags.remove else register.add)(clients()[name])
