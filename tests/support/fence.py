"""The fence that keeps the tests to loopback. Package installs leave it through `tools.installer_env`."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

_OFFLINE = Path(__file__).parent / "offline"


def fence_this_process():
    runpy.run_path(str(_OFFLINE / "sitecustomize.py"))


def fence_for_children(folder):
    """The variables that fence every Python child, and on Linux with a C compiler every other program too."""
    variables = {"PYTHONPATH": str(_OFFLINE)}
    library = folder / "loopback_only.so"
    if sys.platform == "linux" and shutil.which("cc"):
        command = ["cc", "-shared", "-fPIC", "-o", library, _OFFLINE / "loopback_only.c", "-ldl"]
        if subprocess.run(command, capture_output=True).returncode == 0:
            variables["LD_PRELOAD"] = str(library)
    return variables
