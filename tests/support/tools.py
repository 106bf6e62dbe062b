"""Real programs for the tests. The system's are listed in `scripts/check.py`; npm packages come on first use."""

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


def lacking(reason):
    """Skip a test for something that this machine lacks. In our own CI, nothing may be lacking."""
    __tracebackhide__ = True
    (pytest.fail if _ENVIRON.get("ECHOLOCATE_TEST_STRICT") else pytest.skip)(reason)


def program(*names):
    """The first of these programs that is installed."""
    for name in names:
        if found := shutil.which(name, path=node_env()["PATH"]):
            return found
    return lacking(f"{names[0]} is not installed")


def npm_tool(package):
    """The node_modules folder that holds `name@version`, installed once and with no install scripts."""
    folder = TOOLS / "npm" / re.sub(r"[^\w.]+", "-", package).strip("-")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            _npm_install(package, folder)
            (folder / "done").touch()
    return folder / "node_modules"


def _npm_install(package, folder):
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"]
    node = subprocess.check_output([program("node"), "--version"], text=True).strip()
    if int(re.search(r"\d+", node)[0]) < 22:
        flags.append("--engine-strict")  # each package says whether it can run on so old a Node
    command = [program("npm"), "install", "--prefix", folder, "--cache", TOOLS / "npm-cache", *flags, package]
    done = subprocess.run(command, env=_ENVIRON | node_env(), stdin=subprocess.DEVNULL, capture_output=True)
    said = done.stderr.decode(errors="replace")
    if done.returncode and "EBADENGINE" in said:
        lacking(f"{package} needs a newer Node.js than {node}")
    assert done.returncode == 0, f"{package} could not be installed:\n{said}"


def offline(argv):
    """`argv` in a network namespace that has only a loopback of its own, where the system allows one."""
    return [*_namespace(), *argv]


@functools.cache
def _namespace():
    wrapper = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and subprocess.run([*wrapper, "true"], capture_output=True).returncode == 0
    return wrapper if works else []
