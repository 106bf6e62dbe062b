"""The `local` reader with its real workers, on a made-up internet."""

import contextlib

from echolocate.engine import Options, Target
from echolocate.engines.local import ENGINES
from echolocate.io.handle import Io
from echolocate.io.resources import Resources

PROSE = "Bats find their way in the dark by listening to the echoes of their own calls. " * 20
ARTICLE = f"<html><title>Bats</title><body><article><h1>Bats</h1><p>{PROSE}</p></article></body></html>"


@contextlib.asynccontextmanager
async def reader():
    resources = Resources()

    async def read(url, *, timeout=30, proxy="off", **target):
        io = Io(ENGINES[0], Options(), resources, proxy=proxy, timeout=timeout)
        return await ENGINES[0].read(io, Target(url, **target))

    read.resources = resources
    try:
        yield read
    finally:
        await resources.aclose()
