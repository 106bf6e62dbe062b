"""Run the linters and every test, installing what they need. With arguments, run only pytest, and pass them on."""

import os
import re
import shutil
import subprocess
import sys

from environment import ROOT, prepare

CONDA = ROOT / ".tools" / "conda"
ESLINT = "eslint@9.39.1"
# Each program by the names that it goes under, and its Debian package.
DEBIAN = {
    ("chromium", "chromium-browser", "google-chrome"): "chromium",
    ("redis-server", "valkey-server"): "redis-server",
    ("ip",): "iproute2",
    ("git",): "git",
}


def run(*command):
    print("+", *command, flush=True)
    return subprocess.run([str(word) for word in command], cwd=ROOT, stdin=subprocess.DEVNULL).returncode


def install_programs():
    """Tests whose program cannot be installed here are skipped, and say so."""
    missing = [package for names, package in DEBIAN.items() if not any(map(shutil.which, names))]
    if missing and shutil.which("apt-get"):
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        run(*as_root, "apt-get", "update", "-qq")
        run(*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "-qq", *missing)
    if node_version() < 22 and shutil.which("micromamba"):
        run("micromamba", "create", "-q", "-y", "-p", CONDA, "-c", "conda-forge", "nodejs=24")
    if node_version() < 22:
        sys.exit("The tests need Node.js 22 or later. Install it, or install micromamba and this script will.")


def node_version():
    node = shutil.which("node")
    return int(re.search(r"\d+", subprocess.check_output([node, "--version"], text=True))[0]) if node else 0


def main():
    python = prepare(ROOT / ".venv", ROOT / "requirements" / "dev.txt")
    os.environ["PATH"] = os.pathsep.join([str(python.parent), str(CONDA / "bin"), os.environ["PATH"]])
    install_programs()
    if sys.argv[1:]:
        return run(python, "-m", "pytest", *sys.argv[1:])
    fetch = f"from tests.support.tools import npm_tool; print(npm_tool({ESLINT!r}))"
    modules = subprocess.check_output([python, "-c", fetch], cwd=ROOT, text=True).splitlines()[-1]
    codes = [
        run(python, "-m", "ruff", "check", "."),
        run(python, "-m", "ruff", "format", "--check", "."),
        run(python, "-m", "mypy"),
        run(shutil.which("lint-imports")),
        run(shutil.which("node"), f"{modules}/eslint/bin/eslint.js", "--max-warnings=0", "plugin"),
        run(python, "-m", "pytest", "-q"),
    ]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
