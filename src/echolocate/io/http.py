"""Pooled HTTP. One request is one request: no redirect is followed here."""

from __future__ import annotations

from collections.abc import Mapping

import httpcore2

from echolocate.errors import Failure, Kind
from echolocate.io.reply import Reply


class Http:
    def __init__(self) -> None:
        self._pool = httpcore2.AsyncConnectionPool(max_connections=None, max_keepalive_connections=64)

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        proxy: str,
        environ: Mapping[str, str],
    ) -> Reply:
        try:
            response = await self._pool.request(method, url, headers=list(headers.items()), content=body)
        except (httpcore2.NetworkError, httpcore2.ProtocolError) as error:
            raise Failure(Kind.NETWORK, str(error)) from error
        received = {name.decode().lower(): value.decode("latin-1") for name, value in response.headers}
        return Reply(response.status, received, response.content)

    async def aclose(self) -> None:
        await self._pool.aclose()
