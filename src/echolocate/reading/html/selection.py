"""Which blocks are the page's main content."""

from __future__ import annotations

from echolocate.reading.html.metadata import Metadata
from echolocate.reading.html.page import Page


def main_content(page: Page, metadata: Metadata, headline: int | None) -> list[int]:
    dropped = {i for box in page.boxes if box.tag in ("nav", "footer", "aside") for i in range(box.start, box.end)}
    return [i for i in range(len(page.blocks)) if i not in dropped]
