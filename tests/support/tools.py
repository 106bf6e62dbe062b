"""Real programs for the tests. `scripts/check.py` installs the system's share; npm packages come on first use."""

import functools
import os
import re
import shutil
import subprocess

import pytest
from filelock import FileLock

from tests.support.shared import ROOT

TOOLS = ROOT / ".tools"
_ENVIRON = dict(os.environ)  # installs need the developer's own proxy and mirror, which tests otherwise lose


def node_env():
    """A PATH that leads to Node 22 or later."""
    return {"PATH": os.pathsep.join([str(TOOLS / "conda" / "bin"), _ENVIRON["PATH"]])}


def installer_env():
    """The environment for a package install, the one thing that may use the network."""
    return dict(_ENVIRON)


def program(*names):
    """The first of these programs that is installed. Without one the test skips, or in our own CI fails."""
    for name in names:
        if found := shutil.which(name, path=node_env()["PATH"]):
            return found
    return (pytest.fail if _ENVIRON.get("ECHOLOCATE_TEST_STRICT") else pytest.skip)(f"{names[0]} is not installed")


def npm_tool(package):
    """The node_modules folder that holds `name@version`, installed once and with no install scripts."""
    folder = TOOLS / "npm" / re.sub(r"[^\w.]+", "-", package).strip("-")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"]
            command = [program("npm"), "install", "--prefix", str(folder), *flags, package]
            subprocess.run(command, env=_ENVIRON | node_env(), check=True, stdin=subprocess.DEVNULL)
            (folder / "done").touch()
    return folder / "node_modules"


def offline(argv):
    """`argv` in a network namespace that has only a loopback of its own, where the system allows one."""
    return [*_namespace(), *argv]


@functools.cache
def _namespace():
    wrapper = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and subprocess.run([*wrapper, "true"], capture_output=True).returncode == 0
    return wrapper if works else []
