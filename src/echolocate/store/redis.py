"""The store of a team's servers, in Redis or Valkey."""

from __future__ import annotations

import asyncio
import json
import math
import os
import re
from collections.abc import AsyncIterator, Callable, Sequence
from hashlib import sha1
from typing import Any, NamedTuple

from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.tasks import Tasks
from echolocate.store import CACHE_BYTES, StoreError, T
from echolocate.store.redis_link import RedisLink

PREFIX = "echolocate:"
_DATA = f"{PREFIX}data:"
_REMEMBERED = 1024
_TURN_MS = 200
_TURN_POLL_SECONDS = 0.002

# Writes only over the value that the caller expects. A caller that loses gets the next turn, so that a busier
# server cannot starve it. Turns are for fairness alone: one that expires breaks nothing.
_SWAP = """
local expected, action, value, ttl, caller, turn_ms = unpack(ARGV)
local current, turn = redis.call('GET', KEYS[1]) or '', redis.call('GET', KEYS[2])
if turn and turn ~= caller then return {'wait', current} end
if redis.sha1hex(current) ~= expected then
  redis.call('SET', KEYS[2], caller, 'PX', turn_ms)
  return {'stale', current}
end
if turn then redis.call('DEL', KEYS[2]) end
if action == 'write' then
  if value == '' then redis.call('DEL', KEYS[1])
  elseif ttl == '' then redis.call('SET', KEYS[1], value)
  else redis.call('SET', KEYS[1], value, 'PX', ttl) end
end
return {'done', ''}
"""

# Lists each cache entry by expiry and by size, and drops the first to expire until the total fits.
_KEEP = """
local key, expiries, sizes = unpack(KEYS)
local value, ttl, most = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local total = (redis.call('HGET', sizes, 'total') or 0) - (redis.call('HGET', sizes, key) or 0) + #key + #value
redis.call('SET', key, value, 'PX', ttl)
redis.call('ZADD', expiries, now + ttl, key)
redis.call('HSET', sizes, key, #key + #value)
for dropped = 0, math.huge do
  local oldest, expiry = unpack(redis.call('ZRANGE', expiries, 0, 0, 'WITHSCORES'))
  if not oldest then total = 0 break end
  if total <= most and (tonumber(expiry) > now or dropped >= 64) then break end
  total = total - (redis.call('HGET', sizes, oldest) or 0)
  redis.call('DEL', oldest)
  redis.call('ZREM', expiries, oldest)
  redis.call('HDEL', sizes, oldest)
end
redis.call('HSET', sizes, 'total', total)
"""


class _Update(NamedTuple):
    change: Callable[[Any], tuple[Any, Any]]
    ttl: float | None
    result: asyncio.Future[Any]


class RedisStore:
    """Updates that wait for one key are applied together, so a hot key costs a round trip a batch, not a call."""

    def __init__(self, url: str) -> None:
        self._link = RedisLink(url)
        self._name = os.urandom(8).hex()
        self._waiting: dict[str, list[_Update]] = {}
        self._writers = Tasks()
        self._last_seen: dict[str, bytes] = {}  # a right guess at a key's value saves reading it first

    async def get(self, keys: Sequence[str]) -> list[Any]:
        values = await self._link.send("MGET", *(_DATA + key for key in keys)) if keys else []
        return [self._decoded(key, data) for key, data in zip(keys, values, strict=True)]

    async def update(self, key: str, change: Callable[[Any], tuple[Any, T]], ttl: float | None = None) -> T:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        if key not in self._waiting:
            self._waiting[key] = []
            self._writers.start(self._write(key))
        self._waiting[key].append(_Update(change, ttl, result))
        return await result

    async def keep(self, key: str, value: Any, ttl: float) -> None:
        data = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        if len(data) <= CACHE_BYTES // 2:
            keys = (_DATA + key, f"{PREFIX}cache:expiries", f"{PREFIX}cache:sizes")
            await self._link.send("EVAL", _KEEP, len(keys), *keys, data, _milliseconds(ttl), CACHE_BYTES)

    async def scan(self, prefix: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        async for keys in self._keys(prefix):
            found.update(zip(keys, await self.get(keys), strict=True))
        return {key: value for key, value in found.items() if value is not None}

    async def delete(self, prefix: str) -> None:
        async for keys in self._keys(prefix):
            await self._link.send("UNLINK", *(_DATA + key for key in keys))

    async def forgets_on_restart(self) -> bool:
        """Whether the server runs without `appendonly`. A hosted one that will not say is trusted."""
        try:
            return (await self._link.send("INFO", "persistence")).get("aof_enabled") in (0, "0")
        except StoreError:
            return False

    async def aclose(self) -> None:
        await self._writers.wait()
        await self._link.aclose()

    async def _keys(self, prefix: str) -> AsyncIterator[list[str]]:
        pattern, cursor = re.sub(r"[\\*?\[\]]", r"\\\g<0>", _DATA + prefix) + "*", None
        while cursor != 0:
            cursor, keys = await self._link.send("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 2000)
            if keys:
                yield [key.decode().removeprefix(_DATA) for key in keys]

    async def _write(self, key: str) -> None:
        """Serve everyone who waits for this key."""
        data = self._last_seen.pop(key, b"")
        try:
            while batch := [update for update in self._waiting[key] if not update.result.done()]:
                self._waiting[key] = list(batch)
                data = await self._swap(key, data, batch)
        except StoreError as error:
            for update in self._waiting[key]:
                _settle(update.result, StoreError(*error.args))
        else:
            if data:
                self._last_seen[key] = data
            if len(self._last_seen) > _REMEMBERED:
                del self._last_seen[next(iter(self._last_seen))]
        finally:
            del self._waiting[key]

    async def _swap(self, key: str, expected: bytes, batch: list[_Update]) -> bytes:
        """Apply the batch if the key still holds `expected`. Returns what it holds afterwards."""
        data, action, ttl = expected, "compare", None
        outcomes = []
        for update in batch:
            old = self._decoded(key, data)
            try:
                new, outcome = update.change(old)
                if new is not old:
                    data, action, ttl = b"" if new is None else json.dumps(new).encode(), "write", update.ttl
            except Exception as error:  # one caller's fault, which the others must not share
                outcome = error
            outcomes.append(outcome)
        verdict, current = await self._link.send(
            *("EVAL", _SWAP, 2, _DATA + key, f"{PREFIX}turn:{key}"),
            sha1(expected, usedforsecurity=False).hexdigest(),
            *(action, data if action == "write" else b"", "" if ttl is None else _milliseconds(ttl)),
            *(self._name, _TURN_MS),
        )
        if verdict == b"done":
            for update, outcome in zip(batch, outcomes, strict=True):
                _settle(update.result, outcome)
            return data
        if verdict == b"wait":
            await asyncio.sleep(_TURN_POLL_SECONDS)
        return bytes(current)

    def _decoded(self, key: str, data: bytes | None) -> Any:
        try:
            return json.loads(data) if data else None
        except ValueError:
            fix = Fix(Note("delete that key", "请删除该键"))
            raise self._link.error(f"{_DATA}{key} was not written by echolocate", fix) from None


def _settle(result: asyncio.Future[Any], outcome: object) -> None:
    if result.done():  # its caller was cancelled
        return
    if isinstance(outcome, Exception):
        result.set_exception(outcome)
    else:
        result.set_result(outcome)


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))
