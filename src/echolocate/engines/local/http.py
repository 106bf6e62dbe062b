"""The reader that fetches and converts a page on this machine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from echolocate.engines.kit.declaration import Description, Engine, Group, Target, Text

if TYPE_CHECKING:
    from echolocate.core.document import Document
    from echolocate.engines.kit.context import EngineContext
    from echolocate.engines.local._http.download import Download


async def read(context: EngineContext, target: Target) -> Document:
    from echolocate.engines.local._http import reader

    return await reader.read(context, target)


async def download(context: EngineContext, target: Target) -> Download:
    """A file as it is, whatever its status. Raises `Failure`."""
    from echolocate.engines.local._http.session import Session
    from echolocate.net.url import locate

    with Session(context, target) as session:
        return (await session.get(locate(target.url), "*/*"))[1]


ENGINES = [
    Engine(
        id="local",
        aliases=("http", "direct"),
        vendor="the page's own site",
        group=Group.LOCAL,
        rank=0,
        stage="local",
        read=read,
        description=Description(
            label=Text("Local reader", "本地读取"),
            about=Text(
                "Reads pages, PDFs and feeds on this computer, with no third party. It runs no JavaScript.",
                "在本机读取网页、PDF 和订阅源，不经过第三方；不执行脚本。",
            ),
            cost=Text("Free", "免费"),
            checked="Loopback servers and saved pages",
        ),
    )
]
