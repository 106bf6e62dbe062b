"""The store of one user's processes. It never blocks the event loop on another process's lock."""

from __future__ import annotations

import asyncio
import json
import math
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from echolocate.store import CACHE_BYTES, STORE_TIMEOUT, StoreError, T, patience

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entry (key TEXT PRIMARY KEY, expires REAL NOT NULL, kept INT NOT NULL, value TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_expiry ON entry (expires, kept) WHERE kept > 0;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_SWEEP_BYTES = CACHE_BYTES // 32
_SWEEP_SECONDS = 60


class SqliteStore:
    def __init__(self, path: Path | None, clock: Callable[[], float] = time.time, durable: bool = False) -> None:
        """With no `path` the store lives in this process. A `durable` one also outlasts a power cut."""
        self.path = path
        self._clock = clock
        self._durable = durable
        self._db: sqlite3.Connection | None = None
        self._file: int | None = None
        self._unswept, self._swept = 0, -math.inf

    async def get(self, keys: Sequence[str]) -> list[Any]:
        return await self._run(lambda db: [self._read(db, key) for key in keys])

    async def update(self, key: str, change: Callable[[Any], tuple[Any, T]], ttl: float | None = None) -> T:
        def work(db: sqlite3.Connection) -> T:
            with db:
                db.execute("BEGIN IMMEDIATE")
                old = self._read(db, key)
                new, result = change(old)
                if new is None:
                    db.execute("DELETE FROM entry WHERE key = ?", (key,))
                elif new is not old:
                    self._write(db, key, json.dumps(new), ttl, kept=0)
                self._sweep(db)
            return result

        return await self._run(work)

    async def keep(self, key: str, value: Any, ttl: float) -> None:
        data = json.dumps(value, ensure_ascii=False).encode(errors="replace")

        def work(db: sqlite3.Connection) -> None:
            with db:
                db.execute("BEGIN IMMEDIATE")
                self._write(db, key, data, ttl, kept=len(data))
                self._unswept += len(data)
                self._sweep(db)

        if len(data) <= CACHE_BYTES // 2:
            await self._run(work)

    async def scan(self, prefix: str) -> dict[str, Any]:
        query = "SELECT key, value FROM entry WHERE key >= ?1 AND key < ?1 || x'ff' AND expires > ?2"
        return await self._run(
            lambda db: {key: json.loads(value) for key, value in db.execute(query, (prefix, self._clock()))}
        )

    async def delete(self, prefix: str) -> None:
        await self._run(lambda db: db.execute("DELETE FROM entry WHERE key >= ?1 AND key < ?1 || x'ff'", (prefix,)))

    async def aclose(self) -> None:
        self._close()

    def _read(self, db: sqlite3.Connection, key: str) -> Any:
        row = db.execute("SELECT value FROM entry WHERE key = ? AND expires > ?", (key, self._clock())).fetchone()
        return json.loads(row[0]) if row else None

    def _write(self, db: sqlite3.Connection, key: str, value: str | bytes, ttl: float | None, kept: int) -> None:
        expires = math.inf if ttl is None else self._clock() + ttl
        db.execute("REPLACE INTO entry VALUES (?, ?, ?, ?)", (key, expires, kept, value))

    def _sweep(self, db: sqlite3.Connection) -> None:
        """Now and then, remove the cache entries that have expired, and the oldest of those over the bound."""
        if self._unswept < _SWEEP_BYTES and self._clock() < self._swept + _SWEEP_SECONDS:
            return
        db.execute("DELETE FROM entry WHERE kept > 0 AND expires <= ?", (self._clock(),))
        excess = db.execute("SELECT total(kept) FROM entry WHERE kept > 0").fetchone()[0] - CACHE_BYTES + _SWEEP_BYTES
        while excess > 0:
            row, size = db.execute("SELECT rowid, kept FROM entry WHERE kept > 0 ORDER BY expires LIMIT 1").fetchone()
            db.execute("DELETE FROM entry WHERE rowid = ?", (row,))
            excess -= size
        self._unswept, self._swept = 0, self._clock()

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        pause, deadline = 0.001, time.monotonic() + patience.get()
        while True:
            try:
                return work(self._connect())
            except (sqlite3.Error, OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) or time.monotonic() > deadline:
                    self._close()
                    raise StoreError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from error
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.01)

    def _connect(self) -> sqlite3.Connection:
        if self._db is not None and self._file == self._identify():
            return self._db
        self._close()  # the file was removed or replaced under a resident process
        if self.path and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path or ":memory:", timeout=0, isolation_level=None, check_same_thread=False)
        try:
            db.execute(f"PRAGMA synchronous = {'NORMAL' if self._durable else 'OFF'}")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                db.execute("PRAGMA journal_mode = WAL")
                db.executescript(_SCHEMA)
            elif version != FORMAT:
                raise sqlite3.DatabaseError("it was written by a newer echolocate")
        except BaseException:
            db.close()
            raise
        self._db, self._file = db, self._identify()
        return db

    def _identify(self) -> int | None:
        try:
            return os.stat(self.path).st_ino if self.path else None  # noqa: PTH116 (called for every operation)
        except FileNotFoundError:
            return None

    def _close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None


def is_damaged(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=STORE_TIMEOUT)) as db:
            return bool(db.execute("PRAGMA quick_check").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(path: Path) -> list[Path]:
    """Rename a database and its journals, so that a new one can start."""
    name = f"{path.name}.damaged-{int(time.time())}"
    parts = {path.with_name(path.name + suffix): path.with_name(name + suffix) for suffix in ("", "-wal", "-shm")}
    return [part.replace(renamed) for part, renamed in parts.items() if part.exists()]
