"""What the plugin's JavaScript has to know before Python is running. `plugin/tools.json` is this, written out."""

from __future__ import annotations

from typing import Any

from echolocate.frontends.tools.schemas import TOOLS

OWN_FIX = "Point ECHOLOCATE_PYTHON at a Python that has echolocate's dependencies, or unset it, and restart dsh."

# Patterns, in any case. A vendor's key is not among them: the running process asks for those by name.
_INHERITED = (
    "ECHOLOCATE_.*",
    # The system's.
    "PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TEMP|TMP|TZ|LANG|LANGUAGE|LC_.*|XDG_.*|(DY)?LD_LIBRARY_PATH",
    "SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|OS|PROCESSOR_.*|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH",
    "(LOCAL)?APPDATA|ALLUSERSPROFILE|PROGRAM(DATA|FILES.*|W6432)",
    # The network's.
    "(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|NETRC",
    # Python's, its version managers' and its installers'.
    "PYTHON.*|PYENV_.*|ASDF_.*|MISE_(DATA|CONFIG)_DIR|CONDA_PREFIX|PIP_.*|UV_(?!PUBLISH_).*",
    # For the programs that an engine starts: where they keep their files and their sign-in, and npx's mirror.
    ".*_HOME|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|DOCKER_HOST|NPM_CONFIG_(REGISTRY|CACHE|PREFIX|USERCONFIG)",
)


def manifest() -> dict[str, Any]:
    return {
        "generatedBy": "scripts/generate_dsh_tools.py",
        "python": "3.11",
        "interpreterVariable": "ECHOLOCATE_PYTHON",
        "inherited": _INHERITED,
        "fixes": {
            "own": OWN_FIX,
            "win32": "Install it with `winget install Python.Python.3.13`, or install uv, and try again.",
            "darwin": "Install it with `brew install python`, or install uv, and try again.",
            "linux": "Install it with its venv module (`sudo apt install python3-venv`), or install uv, and try again.",
        },
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in TOOLS.values()
        ],
        "output": {
            "type": "object",
            "properties": {
                "text": {"type": "string", "description": "The whole answer."},
                "meta": {"type": "object", "additionalProperties": True, "description": "Its sources, as data."},
            },
            "required": ["text", "meta"],
            "additionalProperties": False,
        },
    }
