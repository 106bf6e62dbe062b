"""Declaring a site's own reader."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from echolocate.core.document import Document
from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Description, Engine, Group, Target, Text
from echolocate.net.url import Url, locate

if TYPE_CHECKING:
    from echolocate.engines.local._http.session import Session

_SHARE = 0.4  # of the attempt's time, so that the ordinary read has enough left


def site_reader(
    name: str, hosts: tuple[str, ...], paths: str, read_site: Callable[[Session, Url], Awaitable[Document | None]]
) -> Engine:
    async def read(context: EngineContext, target: Target) -> Document:
        from echolocate.engines.local._http.session import Session

        url, session = locate(target.url), Session(context, target)
        session.workers.warm()
        async with asyncio.timeout(context.timeout * _SHARE):
            document = await read_site(session, url)
        if not (document and document.content.strip()):
            raise Failure(Kind.UNUSABLE, "it found no content that it knows")
        return replace(document, url=url.origin + url.target)

    about = Text(f"Reads {name}'s pages on this machine.", f"在本机读取 {name} 的页面。")
    description = Description(Text(name, name), about, Text("Free", "免费"), "Synthetic replies")
    return Engine(
        id=name.lower(),
        vendor=name,
        group=Group.LOCAL,
        rank=1,
        description=description,
        read=read,
        stage="site",
        hosts=hosts,
        paths=paths,
    )
