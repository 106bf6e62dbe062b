"""A long or scanned PDF is finished a few pages at a time, and its offsets hold across calls and processes."""

import json
import random
import re

import pytest

from echolocate import AsyncClient, extract
from echolocate.calls.pages import DraftPages
from echolocate.core.document import Document
from echolocate.core.tree import Node
from echolocate.extraction import pages
from echolocate.extraction.convert import read_pages, read_response
from tests.support.client import cli, configure
from tests.support.pdf import PICTURE, lines, pdf, rows, scan, text
from tests.support.server import Response


def drawn(number):
    """A page that grows when it is laid out, or one that shrinks."""
    head = text(50, 780, "The harbour board's long and tedious yearly report on its berths") + text(
        300, 30, str(number)
    )
    if number % 3:
        cells = [(f"Berth {number}x{row}", str(number * row), "dry") for row in range(1, 7)]
        return head + rows((50, 200, 300), 600, ("Name", "Tonnes", "Cargo"), *cells)
    return head + lines(
        50, 600, f"Note {number}x0 is short.", "The walrus weighed 912 kg." if number == 33 else "It ends."
    )


REPORT = pdf(*map(drawn, range(1, 41)))
KEY = re.compile(r"\d+x\d+")


@pytest.fixture
async def client():
    configure({"allowPrivateNetwork": True})
    async with AsyncClient() as client:
        yield client


@pytest.fixture
def finished(monkeypatch):
    """The numbers of the pages that were worked on."""
    numbers = []
    convert = DraftPages._convert

    async def watched(self, asked):
        numbers.extend(asked)
        return await convert(self, asked)

    monkeypatch.setattr(DraftPages, "_convert", watched)
    return numbers


def served(server, body):
    return server.on("/report", Response(body, headers={"content-type": "application/pdf"}))


@pytest.mark.parametrize("size", [230, 1500])
async def test_reading_on_gives_every_row_once_with_one_download(server, client, size):
    url, offset, found = served(server, REPORT), 0, []
    while offset is not None:
        part = await client.read(url, offset=offset, max_chars=size)
        assert len(part.content) <= size and part.offset == offset
        assert "Berth" not in part.content or "| Name | Tonnes | Cargo |" in part.content
        found += KEY.findall(part.content)
        offset = part.next_offset
    assert found == KEY.findall(extract(REPORT).content) and len(server.requests) == 1


async def test_only_the_pages_that_are_shown_are_laid_out(server, client, finished):
    url = served(server, REPORT)
    part = await client.read(f"{url}#page=20", max_chars=300)
    assert part.content.startswith("## Page 20\n\n| Name |") and set(finished) <= {20, 21, 22}
    finished.clear()
    found = await client.read(url, query="walrus", max_chars=300)
    assert found.focused and "## Page 33" in found.content and "912 kg" in found.content and finished == [33, 34]
    assert "| Berth 25x3 | 75 | dry |" in (await client.read(url, query="25x3")).content


async def test_an_offset_holds_in_another_process(server, client):
    url = served(server, REPORT)
    offset = (await client.read(url, max_chars=700)).next_offset
    expected = (await client.read(url, offset=offset, max_chars=700)).content
    done = cli("-u", url, "--offset", str(offset), "--max-chars", "700", check=0)
    assert done.json["results"][0]["content"] == expected and len(server.requests) == 1


def test_a_page_is_the_same_whichever_pages_are_finished_with_it():
    draft = Document.from_json(json.loads(json.dumps(read_response(REPORT, "", 200, {}, False).to_json()))).draft
    alone = [read_pages(draft, "", (number,)) for number in range(1, 41)]
    assert pages.joined(alone).content == extract(REPORT).content


def test_a_heading_does_not_govern_across_pages_that_are_left_out():
    body = pdf(text(50, 700, "Grain", size=20) + text(50, 650, "It is dry."), *map(drawn, range(2, 41)))
    window = read_pages(read_response(body, "", 200, {}, False).draft, "", (1, 9))
    [section] = [node for node in window.tree.root.children if node.kind == "section"]
    assert section.end == window.content.index("\n\n## Page 9")


def test_the_draft_of_a_large_file_leaves_its_pictures_out():
    noise = random.Random(1).randbytes(3_000_000).decode("latin-1")
    image = f"<</Subtype/Image/Width 1000/Height 1000/Length {len(noise)}>>stream\n{noise}\nendstream"
    draft = read_response(pdf(*map(drawn, range(1, 41)), extra=[image]), "", 200, {}, False).draft
    assert len(draft.file) < 100_000 and "| Berth 40x6 | 240 | dry |" in read_pages(draft, "", (40,)).content


async def test_scans_are_recognised_a_few_at_a_time_and_once(server, client, monkeypatch):
    pytest.importorskip("rapidocr")
    asked = []

    async def recognise(self, numbers):
        asked.extend(numbers)
        [n] = numbers
        return pages.document(
            [pages.start_of(n), Node("paragraph", f"Scan {n}x0 says {'walrus' if n == 2 else 'little'}.")]
        )

    monkeypatch.setattr(DraftPages, "_convert", recognise)
    configure({"allowPrivateNetwork": True, "ocr": True})
    url = served(server, pdf(*[PICTURE] * 7))
    found = await client.read(url, query="walrus")
    assert "walrus" in found.content and any("4 scanned pages were not searched" in note for note in found.warnings)
    offset, keys = 0, []
    while offset is not None:
        part = await client.read(url, offset=offset)
        keys += KEY.findall(part.content)
        offset = part.next_offset
    assert keys == [f"{n}x0" for n in range(1, 8)] and asked == [*range(1, 8)]


async def test_a_scanned_page_is_really_recognised_in_the_worker(server, client, finished):
    pytest.importorskip("rapidocr")
    configure({"allowPrivateNetwork": True, "ocr": True})
    url = served(server, scan(text(50, 700, "First sheet", size=14), text(50, 700, "The fee is 480 yuan.", size=14)))
    part = await client.read(f"{url}#page=2", timeout_ms=250_000)
    assert part.content == "## Page 2\n\n(Recognised text)\n\nThe fee is 480 yuan." and finished == [2]
    assert any("(OCR)" in note for note in part.warnings)


async def test_rows_are_counted_on_every_page_and_more_gives_them_all(server, client):
    url, found = served(server, REPORT), []
    reply = await client.read(url, "dry", max_chars=3000)
    total = extract(REPORT).content.count("| dry |")
    assert any(note.endswith(f" of {total} matching rows are shown.") for note in reply.warnings)
    while True:
        found += re.findall(r"Berth (\d+x\d+)", reply.content)
        if not reply.next_more:
            break
        reply = await client.read(url, "dry", max_chars=3000, more=reply.next_more)
    assert len(found) == len(set(found)) == total
