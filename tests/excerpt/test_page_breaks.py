"""What runs over the pages of a file comes whole, or the reply says where it goes on."""

import re

import pytest

from echolocate import AsyncClient, extract
from echolocate.core.note import Note
from echolocate.core.tree import Node
from echolocate.excerpt.quoting import Counts, quote
from echolocate.excerpt.segments import Segments, Source
from echolocate.extraction import pages
from tests.excerpt.test_labels import FILLER
from tests.support.client import configure
from tests.support.excerpt import view
from tests.support.pdf import lines, pdf, rows, text
from tests.support.server import Response


@pytest.fixture
async def ask(server):
    """Asks a file of 40 pages, of which these start at page 20."""
    configure({"allowPrivateNetwork": True})
    async with AsyncClient() as client:

        def read(drawn, question, **options):
            others = [text(50, 700, f"Part {n}", size=20) + text(50, 650, f"{'Dry ' * n}."[:80]) for n in range(40)]
            body = pdf(*others[:19], *drawn, *others[19 + len(drawn) :])
            url = server.on("/file", Response(body, headers={"content-type": "application/pdf"}))
            return client.read(url, question, **options)

        yield read


def pilots(page):
    cells = [(f"Sailor s{page}{row}x", str(30 + row), "walrus" if (page, row) == (3, 5) else "tug") for row in range(6)]
    return rows((50, 200, 300), 600, ("Name", "Age", "Boat"), *cells)


def steps(page):
    return lines(50, 600, *(f"{page * 5 + n}. Turn the valve s{page}{n}x by hand." for n in range(1, 6)))


TITLE = text(50, 700, "Harbour pilots", size=20)


@pytest.mark.parametrize("question", ["harbour pilots", "walrus"])
async def test_a_table_comes_with_all_of_its_pages_whichever_matches(ask, question):
    reply = await ask([TITLE + pilots(0), *map(pilots, (1, 2, 3))], question)
    assert len(re.findall(r"s\d\dx", reply.content)) == 24


async def test_a_list_comes_with_all_of_its_pages(ask):
    reply = await ask([TITLE + steps(0), *map(steps, (1, 2, 3))], "harbour pilots")
    assert len(re.findall(r"s\d\dx", reply.content)) == 20


async def test_a_list_that_does_not_fit_gives_an_offset_from_which_the_rest_comes(ask):
    drawn = [TITLE + steps(0), *map(steps, range(1, 9))]
    cut = (await ask(drawn, "harbour pilots", max_chars=900)).content
    rest = await ask(drawn, None, offset=int(re.findall(r"at offset (\d+)", cut)[-1]))
    assert len(set(re.findall(r"s\d\dx", cut + rest.content))) == 45


async def test_a_sentence_that_a_page_cuts_comes_with_its_start(ask):
    drawn = [text(50, 700, "The method that Roe calls Gannet"), text(50, 700, "weighs a walrus at sea.")]
    assert "Gannet" in (await ask(drawn, "walrus")).content


def test_the_doubt_of_a_page_is_not_given_for_its_heading_alone():
    first = pages.start_of(1)
    first.doubt = Note("Page 1 lost words.", "")
    prose = [Node("paragraph", f"{FILLER * 9}{'A narwhal.' * (not n)}") for n in range(30)]
    title, answer = Node("heading", "Fees", level=3), Node("paragraph", "A walrus.")
    document = pages.document([first, title, *prose, pages.start_of(2), answer])
    assert "## Page 1" in view(document, "walrus").content and first.doubt not in view(document, "walrus").notes
    assert first.doubt in view(document, "narwhal").notes


def test_the_offset_before_a_missing_page_skips_nothing_of_the_page_that_is_shown():
    document = extract(pdf(text(50, 700, "The walrus chooses the mode.") + text(50, 600, "The first mode is fast.")))
    segments = Segments([Source(document, page_offsets={1: 5000, 2: 6000})])
    assert quote(segments, [0, 1], counts=Counts((), ())).endswith("mode.\n\n[… it may go on at offset 5000]")
    assert quote(segments, [0, 1, 2], counts=Counts((), ())).endswith("fast.\n\n[… it may go on at offset 6000]")
