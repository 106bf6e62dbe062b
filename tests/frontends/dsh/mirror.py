"""A package mirror on loopback with the plugin's own wheels, and a computer that has only chosen programs."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from filelock import FileLock

from echolocate.frontends.dsh.bootstrap import stages
from tests.support.server import Response
from tests.support.shared import ROOT
from tests.support.tools import TOOLS, installer_env, program

BASE_PYTHON = Path(sys._base_executable).resolve()


def wheels():
    """The folder with the wheels of every stage but the large one for OCR, downloaded once for each set of pins."""
    if ready := installer_env().get("ECHOLOCATE_TEST_WHEELS"):  # under Wine, which installs nothing itself
        return Path(ready)
    pins = sorted(path for path in (ROOT / "requirements").glob("plugin*.txt") if path.stem != stages.OCR.name)
    wanted = b"".join(path.read_bytes() for path in pins)
    folder = TOOLS / "wheels" / sys.implementation.cache_tag
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "pins").exists() or (folder / "pins").read_bytes() != wanted:
            for stale in folder.glob("*.whl"):
                stale.unlink()
            pip = [uv(), "tool", "run", "--python", sys.executable, "pip", "download", "-qq", "--no-deps"]
            for path in pins:
                subprocess.run(
                    [*pip, "--only-binary", ":all:", "-d", folder, "-r", path], env=installer_env(), check=True
                )
            (folder / "pins").write_bytes(wanted)
    return folder


def uv():
    beside = Path(sys.executable).with_name("uv")
    return beside if beside.exists() else program("uv")


class Mirror:
    """While `open` is clear, downloads of wheels wait."""

    def __init__(self, server):
        self.url = server.on("/simple", self._listing)
        self.open = threading.Event()
        self.open.set()
        self.tampered = False
        self._server = server
        self._wheels = {path.name: path for path in wheels().glob("*.whl")}
        server.on("/wheels/", self._wheel)

    def downloads(self):
        return [request.path.rpartition("/")[2] for request in self._server.seen("/wheels/")]

    def megabytes(self):
        return sum(self._wheels[name].stat().st_size for name in self.downloads()) / 1e6

    def agents(self):
        """Which installers came."""
        return {request.headers["user-agent"].partition("/")[0] for request in self._server.seen("/simple")}

    def _listing(self, request):
        project = request.path.strip("/").rpartition("/")[2].replace("-", "_")
        names = [name for name in self._wheels if name.lower().startswith(f"{project}-")]
        return "".join(f'<a href="/wheels/{name}">{name}</a>' for name in names)

    def _wheel(self, request):
        self.open.wait(60)
        data = self._wheels[request.path.rpartition("/")[2]].read_bytes()
        return Response(data[:10] + b"\xff\xff" + data[12:] if self.tampered else data)  # the first entry's time


def bare_computer(dsh, **programs):
    """Give dsh an empty home and a PATH of only these programs: a path to link to, or the text of a shell script."""
    home, folder = dsh.home / "user", dsh.home / "bin"
    home.mkdir(exist_ok=True)
    folder.mkdir(exist_ok=True)
    for name, target in programs.items():
        if str(target).startswith("#!"):
            (folder / name).write_text(target)
            (folder / name).chmod(0o755)
        else:
            (folder / name).symlink_to(target)
    dsh.env |= {name: None for name in os.environ if name.startswith(("PIP_", "UV_", "XDG_"))}
    dsh.env |= {"ECHOLOCATE_PYTHON": None, "HOME": home, "PATH": folder, "UV_PYTHON_DOWNLOADS": "never"}
    dsh.env["HTTPS_PROXY"] = "http://127.0.0.1:9"  # an installer that misses the mirror gets nowhere
    return home
