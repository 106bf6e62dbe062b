"""Finding a program by name. `shutil.which` would look in the working directory on Windows: anybody's project."""

from __future__ import annotations

import os
from collections.abc import Mapping

_WINDOWS_ENDINGS = (".exe", ".com", ".cmd", ".bat")


def find_program(name: str, environ: Mapping[str, str]) -> str | None:
    """The absolute path of a program that is given by its path, or that lies in an absolute folder of PATH."""
    name = os.path.expanduser(name)
    listed = (folder.strip('"') for folder in environ.get("PATH", os.defpath).split(os.pathsep))
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, listed)
    endings = _WINDOWS_ENDINGS if os.name == "nt" and not name.lower().endswith(_WINDOWS_ENDINGS) else ("",)
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((os.path.abspath(path) for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
