"""The private environment: for each file of pins, a folder of packages that is either complete or absent.

A folder is named after its pins and the kind of interpreter, and is put on the path of a Python that was started
without site-packages. That needs no `venv`, and survives an update of the interpreter.
"""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import importlib
import os
import shutil
import site
import sqlite3
import sys
import sysconfig
import tempfile
import time
from collections.abc import AsyncIterator
from importlib.util import find_spec
from pathlib import Path

from echolocate.core.note import Note, own
from echolocate.frontends.dsh.bootstrap import installers
from echolocate.frontends.dsh.bootstrap.commands import InstallFailed
from echolocate.frontends.dsh.bootstrap.stages import BASE, LATER, InstallStage
from echolocate.frontends.dsh.manifest import OWN_FIX

_PINS = Path(__file__).parents[5] / "requirements"
_UNUSED_SECONDS = 30 * 86400
_DRAFT = "draft-"


class Packages:
    def __init__(self, root: Path | None) -> None:
        """With no `root`, the interpreter is the user's own choice and brings the packages."""
        self._root = root

    def why_unsuitable(self, retry: bool) -> str:
        """Why another interpreter should be tried, or nothing. `retry` forgets that this one found no wheel."""
        if not self._root:
            return "" if all(map(find_spec, BASE.modules)) else "it lacks echolocate's dependencies"
        if not find_spec("_ssl"):
            return "it was built without ssl"
        if not retry and not self.has(BASE):
            with contextlib.suppress(OSError):
                return self._no_wheel_record(BASE).read_text("utf-8")
        return "" if self.has(BASE) or installers.any_available() else "it has neither pip nor venv"

    def has(self, stage: InstallStage) -> bool:
        return not self._root or os.path.isdir(self._folder(stage))  # noqa: PTH112 (Path.is_dir can raise)

    def activate(self, stage: InstallStage) -> None:
        if self._root:
            folder = self._folder(stage)
            with contextlib.suppress(OSError):
                os.utime(folder)  # still in use
            site.addsitedir(str(folder))
            importlib.invalidate_caches()

    async def install(self, stage: InstallStage, progress: installers.Progress) -> None:
        folder = self._folder(stage)
        assert self._root
        self._root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Each stage has its own lock, so that a small one never waits for a large one.
        async with _locked(self._root / f"{stage.name}.lock"):
            if self.has(stage):  # another dsh was first
                return
            prefix = f"{_DRAFT}{stage.name}."
            await asyncio.to_thread(_sweep, folder.parent, prefix, set(map(self._folder, (BASE, *LATER))))
            with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent, ignore_cleanup_errors=True) as draft:
                try:
                    built = await installers.install(_PINS / f"{stage.name}.txt", Path(draft), progress)
                except installers.NoWheel as failure:
                    self._no_wheel_record(stage).write_text(str(failure), "utf-8")
                    raise
                await asyncio.to_thread(_rename, built, folder)

    def explain(self, error: Exception) -> InstallFailed:
        """An error that no installer reported, with its likeliest cure."""
        folder = own(str(self._root))
        if not self._root:
            fix = OWN_FIX
        elif isinstance(error, OSError | sqlite3.Error):
            fix = Note(
                "Make {folder} writable, or point ECHOLOCATE_HOME at a folder that is.",
                "请让 {folder} 可写，或把 ECHOLOCATE_HOME 设为可写的文件夹。",
                folder=folder,
            )
        else:
            fix = Note("Delete {folder} and restart dsh.", "请删除 {folder}，然后重启 dsh。", folder=folder)
        return InstallFailed(f"{type(error).__name__}: {error}.", fix)

    def _no_wheel_record(self, stage: InstallStage) -> Path:
        folder = self._folder(stage)
        return folder.parent.with_name(f"{folder.name}.no-wheel")

    def _folder(self, stage: InstallStage) -> Path:
        assert self._root
        kind = f"{sys.implementation.cache_tag} {sysconfig.get_platform()} {sysconfig.get_config_var('EXT_SUFFIX')}"
        digest = hashlib.sha256(kind.encode() + (_PINS / f"{stage.name}.txt").read_bytes()).hexdigest()
        return self._root / "packages" / f"{stage.name}-{digest[:12]}"


@contextlib.asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    """SQLite has the standard library's only portable file lock, and the system frees it when its holder dies."""
    with contextlib.closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as lock:
        while True:
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                await asyncio.sleep(0.1)
        yield


def _sweep(parent: Path, draft_prefix: str, ours: set[Path]) -> None:
    """Remove what an interrupted install of one stage left, and other versions' packages after a month without use."""
    for folder in parent.iterdir():
        with contextlib.suppress(OSError):
            if folder.name.startswith(draft_prefix):
                shutil.rmtree(folder, ignore_errors=True)
            elif folder not in ours and time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                # Renamed first, so that half a folder never passes for a whole one.
                shutil.rmtree(folder.rename(parent / f"{_DRAFT}{folder.name}"))


def _rename(built: Path, folder: Path) -> None:
    for _ in range(40):
        with contextlib.suppress(PermissionError):  # Windows refuses while a virus scanner reads the new files
            built.rename(folder)
            return
        time.sleep(0.25)
    built.rename(folder)
