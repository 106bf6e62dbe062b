"""Bundle plugin/page/ into plugin/client.js, the one file that dsh's loader takes. Run it after any change to the page.

The result is committed, because dsh runs no build step when it installs a plugin. It needs Node.
"""

import os
import subprocess
from pathlib import Path

from echolocate.process.launch import command_line

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "plugin" / "page"
CLIENT = ROOT / "plugin" / "client.js"
ESBUILD = "esbuild@0.28.2"

_OPENING = """\
// Generated from plugin/page/ by scripts/generate_dsh_client.py. Edit those files, not this one.
window.__ModuleLoader__.load({ id: 'dsh-echolocate', factory(require) {
'use strict'
const module = { exports: {} };"""
_CLOSING = "return { ...module.exports }\n} })"
_OPTIONS = (
    "--bundle",
    "--format=cjs",
    "--charset=utf8",
    "--external:react",
    "--loader:.css=text",
    "--log-level=warning",
)


def generate(esbuild, environ=None):
    """`esbuild` is the command that runs it."""
    frame = (f"--banner:js={_OPENING}", f"--footer:js={_CLOSING}")
    command = [*esbuild, "plugin/page/main.js", *_OPTIONS, *frame]
    return subprocess.check_output(command, cwd=ROOT, env=environ, encoding="utf-8")


if __name__ == "__main__":
    CLIENT.write_text(generate(command_line(["npx", "--yes", ESBUILD], os.environ)), encoding="utf-8", newline="\n")
