"""A private Python environment for this checkout, built from pinned requirements and kept until they change."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def prepare(folder, requirements):
    """The interpreter of an environment in `folder` that has `requirements` and this checkout's source."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this is the script that people start with whatever Python they have)
        sys.exit("echolocate needs Python 3.11 or later.")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "pins.sha256"
    wanted = hashlib.sha256(requirements.read_bytes() + os.fsencode(ROOT)).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python

    print(f"Installing the dependencies into {folder} (once)...", file=sys.stderr)
    try:
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        # The list is complete. Left to resolve, an old pip takes the newest release of a package with extras.
        pinned = ["--require-hashes", "--no-deps", "-r", requirements]
        install = ["install", "--quiet", "--disable-pip-version-check", *pinned]
        subprocess.run([python, "-m", "pip", *install], check=True, stdout=sys.stderr)
    except subprocess.CalledProcessError:
        sys.exit("The install failed. Behind a firewall, set PIP_INDEX_URL to a mirror or HTTPS_PROXY to your proxy.")
    packages = next(folder.glob("[Ll]ib/**/site-packages"))
    (packages / "echolocate-source.pth").write_text(f"import sys; sys.path.append({str(ROOT / 'src')!a})\n")
    stamp.write_text(wanted)
    return python
