"""The two settings files: `config.json`, and `keys.json` for the keys alone."""

from __future__ import annotations

import errno
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from echolocate.core.errors import SettingsError
from echolocate.core.note import Note, own

CONFIG = "config.json"
KEYS = "keys.json"
LOGINS = "logins"
PRIVATE = "private"
FORMAT = 1
MAX_BYTES = 2**20
_LOCK_SECONDS = 30
_RETRIES = 20 if os.name == "nt" else 0

T = TypeVar("T")


def home_folder(environ: Mapping[str, str]) -> Path:
    return expanded(environ.get("ECHOLOCATE_HOME", "").strip(' "') or "~/.echolocate")


def expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def load(path: Path) -> dict[str, Any]:
    return parse(read(path), path)


def read(path: Path) -> bytes | None:
    """The file's bytes, or None if it is not there."""
    try:
        with _patiently(lambda: path.open("rb", buffering=0)) as file:
            if os.fstat(file.fileno()).st_size <= MAX_BYTES:
                return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    raise SettingsError(f"{path} is over 1 MB, so it is not a settings file. Move it away.")


def parse(data: bytes | None, path: Path) -> dict[str, Any]:
    if data is None:
        return {}
    if not data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        # A crash or a full disk leaves such a file. The defaults could send traffic where the user had ruled it out.
        raise SettingsError(
            Note(
                "{path} is empty, so its settings are lost. Restore the file, or delete it to start from the defaults.",
                "{path} 是空的，其中的设置已丢失。请恢复该文件，或删除它以使用默认设置。",
                path=own(str(path)),
            )
        )
    name, advice = own(str(path)), Note("Fix it by hand; nothing overwrites it.", "请手动修正；该文件不会被覆盖。")
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        where = Note(
            "line {line}, column {column}", "第 {line} 行第 {column} 列", line=error.lineno, column=error.colno
        )
        en, zh = "{name}, {where}: not valid JSON ({why}). {advice}", "{name} {where}：不是有效的 JSON。{advice}"
        raise SettingsError(Note(en, zh, name=name, where=where, why=error.msg, advice=advice)) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        en = "{name}, line {line}: not UTF-8. Save the file again as UTF-8."
        zh = "{name} 第 {line} 行：不是 UTF-8 编码。请以 UTF-8 重新保存该文件。"
        raise SettingsError(Note(en, zh, name=name, line=line)) from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict):
        en = '{name}, line 1: it must hold one JSON object, like {{"mode": "fallback"}}. {advice}'
        zh = '{name} 第 1 行：内容应为一个 JSON 对象，如 {{"mode": "fallback"}}。{advice}'
        raise SettingsError(Note(en, zh, name=name, advice=advice))
    if document.get("version", FORMAT) not in (FORMAT, str(FORMAT)):
        en = "{name} is in a format that this echolocate does not know. Update echolocate."
        raise SettingsError(Note(en, "当前版本不认识 {name} 的格式，请更新 echolocate。", name=name))
    return document


def write(path: Path, document: Mapping[str, Any]) -> None:
    """Only the owner can read the file: even config.json may hold a proxy's password."""
    text = json.dumps({"version": FORMAT, **document}, ensure_ascii=False, indent=2) + "\n"
    replace_file(path, text.encode(), private=True)


def replace_file(path: Path, data: bytes, private: bool = False) -> None:
    """Write a file in one step. It keeps its permissions unless it is `private`; a new one is the owner's alone."""
    import shutil
    import tempfile

    path = path.resolve()  # a link into a dotfiles folder stays a link
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".new", dir=path.parent)
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if path.exists() and not private:
            shutil.copymode(path, draft)
        _patiently(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while another process reads it, and to open one that is being replaced."""
    for _ in range(_RETRIES):
        try:
            return action()
        except PermissionError:
            time.sleep(0.05)
    return action()


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Hold the lock that every writer of this home takes."""
    from filelock import FileLock, Timeout

    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "settings.lock", timeout=_LOCK_SECONDS, mode=0o600):
            for name in (CONFIG, KEYS):
                for leftover in home.glob(f".{name}.*new"):  # of a writer that was killed; it may hold keys
                    leftover.unlink(missing_ok=True)
            yield
    except Timeout:
        raise SettingsError(
            f"Another process has been writing the settings in {home} for too long. Try again."
        ) from None
    except OSError as error:
        raise SettingsError(
            f"The settings in {home} cannot be written: {error.strerror}. "
            "Make the folder writable, or point ECHOLOCATE_HOME at one that is."
        ) from None
