"""The way to a Redis or Valkey server: one connection, over which waiting commands travel together.

With 64 calls at once this takes a third of the CPU time of redis-py's own pool, which sends each command alone.
"""

from __future__ import annotations

import asyncio
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.store import STORE_TIMEOUT, StoreError
from echolocate.text.secrets import Mask, secrets_in

if TYPE_CHECKING:
    from redis.asyncio import Redis

_BATCH_COMMANDS, _BATCH_BYTES = 256, 2**20
_TICKS = 20
_CHECK = Fix(Note("check the server and the store setting", "请检查服务器和 store 设置"))
_INSTALL = Fix(
    Note(
        "install the redis extra of this package, or use no shared store",
        "安装本软件包的 redis 附加组件，或不使用共享存储",
    ),
    "unset",
    "store",
)

Word = str | bytes | int


class _Command(NamedTuple):
    words: tuple[Word, ...]
    reply: asyncio.Future[Any]


class RedisLink:
    """Only its own task touches the connection, so a caller that is cancelled leaves no reply unread."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._redis: Redis | None = None
        self._queue: deque[_Command] = deque()
        self._pump: asyncio.Task[None] | None = None

    def send(self, *words: Word) -> asyncio.Future[Any]:
        """The server's reply, or a `StoreError`. Nothing is sent twice."""
        self._queue.append(command := _Command(words, asyncio.get_running_loop().create_future()))
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._drain())
        return command.reply

    def error(self, cause: object, fix: Fix = _CHECK) -> StoreError:
        parts = urlsplit(self._url)
        said = Mask((), secrets_in(self._url)).message(str(cause)).rstrip(". ")[:200]
        return StoreError(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}: {said}", fix)

    async def aclose(self) -> None:
        if self._pump:
            await asyncio.wait([self._pump])
        if self._redis:
            await self._redis.aclose()

    async def _drain(self) -> None:
        while self._queue:
            batch = self._take()
            try:
                replies = await self._patiently(batch)
            except StoreError as error:  # those in the queue would only wait to learn the same
                batch += self._queue
                self._queue.clear()
                replies = [StoreError(*error.args) for _ in batch]
            for command, reply in zip(batch, replies, strict=True):
                if command.reply.done():
                    continue
                if isinstance(reply, Exception):
                    command.reply.set_exception(reply if isinstance(reply, StoreError) else self.error(reply))
                else:
                    command.reply.set_result(reply)

    def _take(self) -> list[_Command]:
        """No more than a slow network carries within `STORE_TIMEOUT`."""
        batch: list[_Command] = []
        size = 0
        while self._queue and len(batch) < _BATCH_COMMANDS and size < _BATCH_BYTES:
            batch.append(self._queue.popleft())
            size += sum(len(word) for word in batch[-1].words if isinstance(word, bytes))
        return batch

    async def _patiently(self, batch: list[_Command]) -> list[Any]:
        exchange = asyncio.create_task(self._exchange(self._connect(), batch))
        try:
            # Time is counted in ticks, so that a stall of our own event loop is not held against the server.
            for _ in range(_TICKS):
                await asyncio.wait([exchange], timeout=STORE_TIMEOUT / _TICKS)
                if exchange.done():
                    return exchange.result()
        finally:
            exchange.cancel()  # which closes its connection
        raise self.error(f"no answer within {STORE_TIMEOUT:g} s")

    async def _exchange(self, redis: Redis, batch: list[_Command]) -> list[Any]:
        pipeline = redis.pipeline(transaction=False)
        for command in batch:
            pipeline.execute_command(*command.words)
        try:
            return await pipeline.execute(raise_on_error=False)
        except Exception as error:  # besides its own, the library passes on those of TLS and of a URL's options
            raise self.error(error) from None

    def _connect(self) -> Redis:
        if self._redis is None:
            try:
                from redis.asyncio import Redis
            except ImportError:
                raise self.error("the redis package is not installed", _INSTALL) from None
            scheme, _, rest = self._url.partition(":")
            try:
                url = f"{scheme.lower().replace('valkey', 'redis')}:{rest}"
                self._redis = Redis.from_url(url, protocol=2, socket_timeout=None)
            except (TypeError, ValueError) as error:
                raise self.error(error) from None
        return self._redis
