"""The `local` reader with its real workers, on a made-up internet."""

import contextlib

from echolocate.core.resources import Resources
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.kit.options import Options
from echolocate.engines.local.http import ENGINES

PROSE = "Bats find their way in the dark by listening to the echoes of their own calls. " * 20
ARTICLE = f"<html><title>Bats</title><body><article><h1>Bats</h1><p>{PROSE}</p></article></body></html>"


@contextlib.asynccontextmanager
async def reader():
    resources = Resources()

    async def read(url, *, timeout=30, proxy="off", doh_url="", environ=None, **target):
        context = EngineContext(
            "", Options(), resources, proxy=proxy, timeout=timeout, doh_url=doh_url, environ=environ or {}
        )
        return await ENGINES[0].read(context, Target(url, **target))

    read.resources = resources
    try:
        yield read
    finally:
        await resources.aclose()
