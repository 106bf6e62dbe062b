"""A page that has settled, as pictures. One tall picture would be scaled until nobody could read it, so it is cut."""

from __future__ import annotations

import asyncio
import json
from collections import defaultdict
from contextlib import suppress
from importlib.resources import files
from typing import Any

from echolocate.core.document import Document
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.picture import SIDE, STEP, Picture, PictureRequest, pieces_in
from echolocate.core.tree import Node
from echolocate.engines.local._browser.snapshot import PICTURES, Frame, address
from echolocate.engines.local._browser.tab import WINDOW, Tab
from echolocate.excerpt.pictures import NO_MATCH, matching_pages
from echolocate.extraction import pages
from echolocate.process.workers import Workers
from echolocate.text.secrets import without_password

_SCRIPT = files(__package__).joinpath("screenshot.js").read_text("utf-8")
_TALLEST_WINDOW = 16_000
_WIDEST = 2 * SIDE
_MARGIN = 40
_IMAGE_SECONDS = 2.0
_POLL_SECONDS = 0.05
_NO_SECTION = Note(
    "The section that the #fragment names was not found, so this is the page's start.",
    "没有找到 #片段 所指的章节，因此从网页开头显示。",
)
_STILL_LOADING = Note(
    "Some of the page was still loading, and may be blank.", "网页的部分内容仍在加载，可能显示为空白。"
)


async def take(tab: Tab, workers: Workers, request: PictureRequest) -> Document:
    if hidden := await _run(tab, "hiddenHeight"):
        window = min(WINDOW["height"] + int(hidden), _TALLEST_WINDOW)
        await tab.call(
            "Emulation.setDeviceMetricsOverride", width=SIDE, height=window, deviceScaleFactor=1, mobile=False
        )
    is_loaded = await _load_images(tab, 0)
    frame = Frame(await tab.snapshot(), 0)
    if not address(frame.snapshot).startswith("http"):
        raise Failure(Kind.UNREACHABLE, "The page went on to an address that the browser may not or cannot open.")
    texts = {node: box for node, box in frame.boxes.items() if node in frame.visible and frame.value(node).strip()}
    drawn = [*texts.values(), *(box for node, box in frame.boxes.items() if frame.tags[node] in PICTURES)]
    bottom = max((box.top + box.height + _MARGIN for box in drawn), default=SIDE)
    right = max((box.left + box.width for box in texts.values()), default=SIDE)
    height = max(1, min(bottom, frame.document["contentHeight"]))
    width = max(SIDE, min(right, frame.document["contentWidth"], _WIDEST))

    pieces: dict[int, list[str]] = defaultdict(list)
    for node, box in texts.items():
        if 0 <= box.top < height:
            pieces[pieces_in(box.top + min(box.height, _MARGIN))].append(frame.value(node))
    total = pieces_in(height)
    candidates, notes = await _choose(tab, workers, request, pieces, total)
    numbers, way_on = request.take(candidates)

    further_down = [number for number in numbers if number > 1]
    for number in further_down:  # many pages load a picture only once it is in view
        await _load_images(tab, (number - 1) * STEP)
    if further_down or not is_loaded:
        is_loaded = await _load_images(tab, 0)  # at the top, so that a fixed bar covers no text
    if not is_loaded or tab.traffic.awaited:
        notes.append(_STILL_LOADING)
    shots, url = [], without_password(address(frame.snapshot))
    for number in numbers:
        top, scale = (number - 1) * STEP, SIDE / width
        clip = {"x": 0, "y": top, "width": width, "height": min(SIDE, height - top), "scale": scale}
        shot = await tab.call(
            "Page.captureScreenshot", format="jpeg", quality=88, clip=clip, captureBeyondViewport=True
        )
        place = url if "#" in url else f"{url}#page={number}"
        shots.append(
            Picture("screenshot", number, total, place, SIDE, round(clip["height"] * scale), "image/jpeg", shot["data"])
        )
    return Document(
        "", title=frame.text_of(frame.document["title"]), url=url, pictures=tuple(shots), notes=(*notes, *way_on)
    )


async def _choose(
    tab: Tab, workers: Workers, request: PictureRequest, pieces: dict[int, list[str]], total: int
) -> tuple[list[int], list[Note]]:
    every = list(range(1, total + 1))
    if named := request.pages(total):
        return list(named), []
    if request.wordings:
        nodes = [
            node for one in sorted(pieces) for node in (pages.start_of(one), Node("paragraph", " ".join(pieces[one])))
        ]
        found = await workers.run(matching_pages, pages.document(nodes), request.wordings)
        return (found, []) if found else (every, [NO_MATCH])
    if not request.fragment or request.fragment[0] in "/!":  # those are an app's own paths
        return every, []
    top = await _run(tab, "topOf", request.fragment)
    if not isinstance(top, int | float):
        return every, [_NO_SECTION]
    return every[min(max(0, int(top) // STEP), total - 1) :], []


async def _load_images(tab: Tab, top: int) -> bool:
    """Scroll there, and tell whether the images have all come."""
    await _run(tab, "goTo", top)
    with suppress(TimeoutError):
        async with asyncio.timeout(_IMAGE_SECONDS):
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                if await _run(tab, "isLoaded"):
                    return True
    return False


async def _run(tab: Tab, function: str, argument: object = None) -> Any:
    return await tab.evaluate(f"{_SCRIPT}.{function}({json.dumps(argument)})")
