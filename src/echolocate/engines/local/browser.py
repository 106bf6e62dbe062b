"""The reader that runs a page's scripts in the user's own Edge, Chrome or Chromium."""

from __future__ import annotations

from typing import TYPE_CHECKING

from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Access, Description, Engine, Group, Target, Text
from echolocate.engines.local._browser.installed import find_browser, is_root

if TYPE_CHECKING:
    from echolocate.core.document import Document
    from echolocate.engines.kit.context import EngineContext


async def read(context: EngineContext, target: Target) -> Document:
    from echolocate.engines.local._browser import reader

    return await reader.read(context, target)


def why_opt_in(serving: bool) -> str:
    if is_root():
        return Note("as root, the browser has no sandbox", "以 root 运行时浏览器没有沙箱")
    if serving:
        return Note("on a server, it would run pages for other people", "在服务器上，它会替他人运行网页脚本")
    return ""


ENGINES = [
    Engine(
        id="browser",
        vendor="the page's own site",
        group=Group.LOCAL,
        rank=1,
        stage="browser",
        read=read,
        access=Access(needs="bin", find=find_browser, why_opt_in=why_opt_in),
        description=Description(
            label=Text("Browser", "浏览器"),
            about=Text(
                "Reads pages that need JavaScript in your Edge, Chrome or Chromium, hidden and without your logins.",
                "用本机的 Edge、Chrome 或 Chromium 在后台读取需要脚本的网页，不使用你的登录状态。",
            ),
            cost=Text("Free", "免费"),
            checked="Chromium, on Swagger UI, Redoc, docsify, React and Vue",
        ),
    )
]
