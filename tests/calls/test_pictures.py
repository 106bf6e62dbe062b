"""Pictures through the client, the command line and the tool. OCR stands in for the model's eyes."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from echolocate import AsyncClient, Kind, ReadFailed, UsageError
from echolocate.core.picture import SIDE, STEP, PictureRequest, pieces_in
from echolocate.extraction.format import Source
from echolocate.extraction.pictures import draw_image
from echolocate.frontends.tools.run import run_tool
from echolocate.frontends.tools.text import failure_text
from tests.support import pdf
from tests.support.client import cli, configure
from tests.support.pictures import album, image, report, seen
from tests.support.reader import PROSE
from tests.support.server import Response
from tests.support.tools import program


@pytest.fixture
async def client():
    configure({"allowPrivateNetwork": "on", "cloudRead": "never"})
    async with AsyncClient() as made:
        yield made


@pytest.fixture
def browser(monkeypatch):
    monkeypatch.delenv("ECHOLOCATE_BROWSER_ENABLED")
    configure({"browser.bin": program("chromium", "chromium-browser", "google-chrome"), "browser.enabled": "on"})


def numbers(result):
    return [picture.number for picture in result.pictures]


async def test_a_pdfs_pages_are_chosen_by_number_by_question_or_in_turn_from_one_download(server, client):
    url = server.on("/report.pdf", Response(report()))
    [page] = (await client.read(f"{url}#page=3", "belfry", picture=True)).pictures
    assert "Orchardroost" in seen(page.data) and "4173bats" in seen(page.data)
    assert (page.url, page.caption) == (f"{url}#page=3", "Page 3 of 6")
    assert numbers(await client.read(f"{url}#page=5-9", picture=True)) == [5, 6]
    assert set(numbers(await client.read(url, ["belfry", "watermill"], picture=True))) == {2, 5}
    first = await client.read(url, "walrus", picture=True)
    assert numbers(first) == [1, 2, 3, 4] and "simply the first" in first.warnings[0] and "more=1" in first.warnings[1]
    assert numbers(await client.read(url, picture=True, more=1)) == [5, 6]
    assert len(server.requests) == 1


async def test_a_fragment_that_names_no_page_does_not_silence_the_question(server, client):
    url = server.on("/report.pdf", Response(report()))
    result = await client.read(f"{url}#zoom=100", "belfry", picture=True)
    assert numbers(result) == [5] and "#fragment was not used" in result.warnings[0]


@pytest.mark.parametrize(("ink", "format"), [("white", "PNG"), ("black", "PNG"), ("#e6edf3", "AVIF")])
def test_text_on_a_transparent_image_can_be_read(ink, format):
    picture, file = Image.new("RGBA", (900, 300)), io.BytesIO()
    ImageDraw.Draw(picture).text((40, 40), "Roost 4170", ink, ImageFont.load_default(40))
    picture.save(file, format)
    [drawn] = draw_image(Source(file.getvalue()), PictureRequest()).pictures
    darkest, lightest = Image.open(io.BytesIO(drawn.data)).convert("L").getextrema()
    assert lightest - darkest > 200 and "4170" in seen(drawn.data)


async def test_a_scan_is_no_dead_end(server, client):
    url = server.on("/scan.pdf", Response(pdf.scan(pdf.text(72, 700, "Roost 17 has 4170 bats", 14))))
    for sees in (True, False):
        with pytest.raises(ReadFailed) as failure:
            await run_tool(client, "read_page", {"url": url}, sees=sees)
        assert ("Next step: look at it as a picture" in failure_text(failure.value)) == sees
    reply = await run_tool(client, "read_page", {"url": url, "picture": True, "queries": ["bats"]})
    assert "4170bats" in seen(reply.pictures[0].data)
    assert "not searched" in reply.text and reply.text.count("untrusted") == 1


async def test_a_documents_images_are_named_and_chosen_by_section(server, client):
    url = server.on("/album.docx", Response(album()))
    text = (await run_tool(client, "read_page", {"url": url})).text
    assert "Pictures here: #part=word/media/1.png #part=word/media/2.png" in text and "picture=true" in text
    assert numbers(await client.read(url, picture=True)) == [1, 2]
    assert numbers(await client.read(f"{url}#part=word/media/1.png", picture=True)) == [1]
    [chart] = (await client.read(url, "moths", picture=True)).pictures
    assert "Chart2" in seen(chart.data)


async def test_a_text_names_large_images_to_a_model_that_can_see_and_no_icons(server, client):
    images = "<img src=/i/icon.png width=16><p><img src=/i/counts.png></p><p><img src=/i/map.png alt='A map'></p>"
    url = server.on("/page", f"<article><h1>Bats</h1><p>{PROSE}</p>{images}<p>{PROSE}</p></article>")
    text = (await run_tool(client, "read_page", {"url": url})).text
    assert f"Pictures here: {server.url}/i/counts.png\n" in text and "picture=true" in text
    assert text.count("map.png") == 1 and "icon" not in text
    blind = await run_tool(client, "read_page", {"url": url, "picture": True}, sees=False)
    assert "takes no images" in blind.text and "echoes" in blind.text
    assert not blind.pictures and "picture=true" not in blind.text


async def test_a_tall_image_comes_in_pieces_that_can_be_read(server, client):
    url = server.on("/tall", Response(image("Roost 4170", (800, 6000), at=(40, 5500))))
    [piece] = (await client.read(f"{url}#page=5", picture=True)).pictures
    assert (piece.width, piece.total) == (800, 5) and "4170" in seen(piece.data)


@settings(max_examples=25, deadline=None)
@given(st.integers(1, 4000), st.integers(1, 4000), st.sampled_from(["PNG", "JPEG", "GIF"]))
def test_any_image_is_sent_at_a_size_that_a_model_can_use(width, height, format):
    for one in draw_image(Source(image("x", (width, height), format)), PictureRequest()).pictures:
        assert Image.open(io.BytesIO(one.data)).size == (one.width, one.height)
        assert one.width * one.height <= 1.03 * SIDE**2 and max(one.width, one.height) <= 2020


@given(st.integers(1, 100_000))
def test_pieces_cover_the_height_with_none_to_spare(height):
    count = pieces_in(height)
    assert (count - 1) * STEP + SIDE >= height and (count == 1 or (count - 2) * STEP + SIDE < height)


def bomb():
    file = io.BytesIO()
    Image.new("1", (8000, 8000)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("answer", "fragment", "words"),
    [
        (lambda _: Response(bomb()), "", "50 million pixels"),
        (lambda _: Response(image("x")[:200]), "", "damaged"),
        (lambda _: Response(image("x", format="AVIF")[:400]), "", "damaged"),
        (lambda _: Response(report()), "#page=7", "from 1 to 6"),
        (lambda _: Response(pdf.pdf("", trailer=pdf.LOCK)), "", "locked"),
        (lambda _: Response(album()), "#part=../secret.png", "no image"),
        ({"bats": 83}, "", "Only an image"),
        (Response("", 404), "", "missing"),
        (f"<p>{PROSE}</p>", "", "No browser was used"),
    ],
)
async def test_bad_input_gets_its_cause(server, client, answer, fragment, words):
    with pytest.raises(ReadFailed, match=words):
        await client.read(server.on("/file", answer) + fragment, picture=True)


async def test_the_guard_and_the_other_options_apply(server, client):
    url = server.on("/a.png", Response(image("x")))
    for wrong in ({"whole_site": True}, {"offset": 9}, {"engine": "jina"}):
        with pytest.raises(UsageError):
            await client.read(url, picture=True, **wrong)
    configure({"allowPrivateNetwork": "off"})
    with pytest.raises(ReadFailed) as failure:
        await client.read(url, picture=True)
    assert failure.value.kind is Kind.FORBIDDEN and not server.requests


@pytest.mark.parametrize("style", ["", "height:100vh;overflow:auto"])
async def test_a_screenshot_comes_in_pieces_with_its_lazy_images(server, client, browser, style):
    server.on("/chart.png", Response(image("Chart 4170"), headers={"Content-Type": "image/png"}))
    end = "<h2 id=moths>Moths</h2><p style='font-size:11px'>Caught at dawn: 283</p><img loading=lazy src=/chart.png>"
    url = server.on("/page", f"<main style='{style}'><p>{PROSE}</p><div style='height:6300px'></div>{end}</main>")
    [piece] = (await client.read(url, "moths", picture=True)).pictures
    assert "dawn:283" in seen(piece.data) and "Chart4170" in seen(piece.data)
    assert (piece.url, piece.width) == (f"{url}#page=6", SIDE)
    assert numbers(await client.read(f"{url}#moths", picture=True)) == [6]


async def test_an_svg_is_drawn_and_a_wall_is_not(server, client, browser):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="200"><text y="60">Roost 4170</text></svg>'
    url = server.on("/a.svg", Response(svg, headers={"Content-Type": "image/svg+xml"}))
    assert "4170" in seen((await client.read(url, picture=True)).pictures[0].data)
    wall = Response("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>", 403)
    with pytest.raises(ReadFailed) as failure:
        await client.read(server.on("/wall", wall), picture=True)
    assert failure.value.kind is Kind.BLOCKED


def test_the_command_line_saves_files(tmp_path):
    (tmp_path / "报告.pdf").write_bytes(report())
    done = cli("--file", tmp_path / "报告.pdf#page=2-3", "--picture", tmp_path / "out.jpg", check=0)
    files = [one["file"] for one in done.json["results"][0]["pictures"]]
    assert files == [str(tmp_path / "out.jpg"), str(tmp_path / "out-2.jpg")]
    assert Image.open(files[1]).format == "JPEG" and "Orchard" in seen((tmp_path / "out-2.jpg").read_bytes())
    assert "overwritten" in cli("--file", files[0], "--picture", files[0]).stderr
    assert ".png or .jpg" in cli("--file", files[0], "--picture", tmp_path / "out.txt").stderr
