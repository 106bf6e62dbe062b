"""The two settings files: `config.json`, and `keys.json` for the keys alone."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from echolocate.core.errors import SettingsError

CONFIG = "config.json"
KEYS = "keys.json"
FORMAT = 1
MAX_BYTES = 2**20
_LOCK_SECONDS = 30


def home_folder(environ: Mapping[str, str]) -> Path:
    return expanded(environ.get("ECHOLOCATE_HOME", "").strip(' "') or "~/.echolocate")


def expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def read(path: Path) -> bytes:
    """The file's bytes; none if it is not there."""
    try:
        with path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size <= MAX_BYTES:
                return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    raise SettingsError(f"{path} is over 1 MB, so it is not a settings file. Move it away.")


def parse(data: bytes, path: Path) -> dict[str, Any]:
    advice = "Fix it by hand; nothing overwrites it."
    try:
        document = json.loads(data) if data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe") else {}
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise SettingsError(f"{path}, {where}: not valid JSON ({error.msg}). {advice}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}, line {line}: not UTF-8. Save the file again as UTF-8.") from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict):
        raise SettingsError(f'{path}, line 1: it must hold one JSON object, like {{"mode": "fallback"}}. {advice}')
    if document.get("version", FORMAT) not in (FORMAT, str(FORMAT)):
        raise SettingsError(f"{path} is in a format that this echolocate does not know. Update echolocate.")
    return document


def write(path: Path, document: Mapping[str, Any]) -> None:
    """Replace the file in one step. Only the owner can read it: even config.json may hold a proxy's password."""
    path = path.resolve()  # a link into a dotfiles folder stays a link
    draft = path.with_name(f".{path.name}.new")
    text = json.dumps({"version": FORMAT, **document}, ensure_ascii=False, indent=2) + "\n"
    draft.unlink(missing_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    for patience in range(20, -1, -1):
        try:
            draft.replace(path)
            return
        except PermissionError:  # Windows refuses while another process is reading the file
            if not patience:
                raise
            time.sleep(0.05)


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Hold the lock that every writer of this home takes."""
    from filelock import FileLock, Timeout

    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "settings.lock", timeout=_LOCK_SECONDS, mode=0o600):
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
