"""Where Edge, Chrome and Chromium are installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from echolocate.process.programs import find_program

_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS = (
    r"Microsoft\Edge\Application\msedge.exe",
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
)
_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_LINUX = ("google-chrome-stable", "google-chrome", "microsoft-edge", "chromium", "chromium-browser")


def find_browser(environ: Mapping[str, str]) -> str | None:
    found = (find_program(name, environ) for name in usual_places(sys.platform, environ))
    return next(filter(None, found), None)


def usual_places(platform: str, environ: Mapping[str, str]) -> list[str]:
    """Paths, or names to look for on PATH, best first."""
    if platform == "win32":
        variables = {name.upper(): value for name, value in environ.items()}
        roots = [variables[name] for name in _WINDOWS_ROOTS if variables.get(name)]
        return [f"{root}\\{path}" for path in _WINDOWS for root in roots]
    if platform == "darwin":
        folders = ("/Applications", "~/Applications")
        return [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MACOS for folder in folders]
    return list(_LINUX)


def is_root() -> bool:
    """Chromium has no sandbox for root."""
    return sys.platform == "linux" and os.geteuid() == 0
