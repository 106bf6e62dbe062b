"""The variables that a child is started with. This needs no package, so that the installer can use it too."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

_SECRET_NAME = re.compile(
    r"(?i)^ECHOLOCATE_|(?:KEYS?|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_|$)|_(?:AK|SK|PAT)$"
)
_URL_WITH_PASSWORD = re.compile(r"://[^/:@\s]*:[^/@\s]+@")
_PROXY_NAMES = ("http_proxy", "https_proxy", "all_proxy")
_LOOPBACK = "localhost,127.0.0.1,::1"
_NEEDED_BY_PYTHON = (
    *("PATH", "SYSTEMROOT", "WINDIR", "TEMP", "TMP", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE"),
)


def only_for_python(environ: Mapping[str, str]) -> dict[str, str]:
    """For our own workers, whose needs we know: what Python and its libraries need to start."""
    return {name: environ[name] for name in _NEEDED_BY_PYTHON if name in environ}


def without_secrets(environ: Mapping[str, str]) -> dict[str, str]:
    """For other people's programs, which may need anything. A proxy keeps its password."""
    return {
        name: value
        for name, value in environ.items()
        if name.lower() in _PROXY_NAMES or not (_SECRET_NAME.search(name) or _URL_WITH_PASSWORD.search(value))
    }


def with_proxy(environ: Mapping[str, str], proxy: str) -> dict[str, str]:
    """`proxy` is a URL, or "off" for direct connections, or empty to change nothing."""
    if not proxy:
        return dict(environ)
    if proxy == "off":
        settings = {"no_proxy": "*"}
    else:
        direct = environ.get("no_proxy") or environ.get("NO_PROXY")
        settings = dict.fromkeys(_PROXY_NAMES, proxy) | {"no_proxy": f"{direct},{_LOOPBACK}" if direct else _LOOPBACK}
    changed = {name: value for name, value in environ.items() if name.lower() not in (*_PROXY_NAMES, "no_proxy")}
    # Programs differ in the case that they read, except on Windows, where names have none.
    for spell in (str.upper,) if os.name == "nt" else (str.upper, str.lower):
        changed |= {spell(name): value for name, value in settings.items()}
    if proxy.startswith("http"):
        changed["NODE_USE_ENV_PROXY"] = "1"  # Node's fetch ignores the variables otherwise
    return changed
