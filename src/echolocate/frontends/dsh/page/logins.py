"""The page's list of logins, and adding or removing one. No cookie or token goes to the browser."""

from __future__ import annotations

import asyncio
import time
from typing import Any

from echolocate.core.errors import SettingsError
from echolocate.core.note import Note
from echolocate.logins import manage
from echolocate.routing.advice import in_force
from echolocate.routing.readiness import why_not_ready
from echolocate.settings.current import Settings

Json = dict[str, Any]


def describe(settings: Settings) -> Json:
    saved = [
        {"origin": one.origin, "added": one.added, "hasExpired": one.expires is not None and one.expires <= time.time()}
        for one in manage.saved(settings)
    ]
    return {"saved": saved, "limits": manage.LIMITS}


async def add(settings: Settings, url: str, cookies: str | None, signed_in: asyncio.Event) -> Json:
    """Without `cookies`, this waits until the user closes the window or says that they are `signed_in`."""
    if cookies is not None:
        return {"origin": (await asyncio.to_thread(manage.import_cookies, settings, url, cookies)).origin}
    if obstacle := why_not_ready(settings, settings.engines["browser"], "read"):
        why = Note("The browser cannot be opened: {why}", "无法打开浏览器：{why}", why=obstacle.cause)
        raise SettingsError(why, [in_force(settings, obstacle.fix)] if obstacle.fix else [])
    return {"origin": (await manage.sign_in(settings, url, signed_in)).origin}
