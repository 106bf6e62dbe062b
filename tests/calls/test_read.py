"""What a read says was left out, and where it looks when the page itself has no answer."""

import pytest

from echolocate import AsyncClient, ReadFailed
from echolocate.frontends.tools.run import run_tool
from tests.support.client import cli, configure, tavily_at, tavily_reply
from tests.support.server import Response

PROSE = "".join(
    f"<p>The harbour was dredged again in week {week}, and the work went as planned.</p>" for week in range(30)
)


@pytest.fixture
async def read():
    configure({"allowPrivateNetwork": True})
    async with AsyncClient() as client:

        async def read(url, **arguments):
            return (await run_tool(client, "read_page", {"url": url, **arguments})).text

        read.client = client
        yield read


def paged(server, count):
    def answer(request):
        number = int(request.params.get("page", 1))
        links = " ".join(f'<a href="/story?page={one}">{one}</a>' for one in range(1, count + 1) if one != number)
        links += f' <a rel="next" href="/story?page={number + 1}">Next page</a>' if number < count else ""
        fact = "<p>The walrus weighed 912 kg.</p>" if number == 3 else ""
        return f'<article><h1>Harbour</h1>{PROSE}{fact}</article><nav class="pagination">{links}</nav>'

    return server.on("/story", answer)


async def test_a_whole_page_is_called_whole(server, read):
    assert "This is the whole text." in await read(server.on("/a", f"<article>{PROSE}</article>"))


async def test_the_first_of_three_pages_names_the_second(server, read):
    text = await read(paged(server, 3))
    assert "whole text" not in text and "Not included: further pages" in text and "/story?page=2" in text
    assert len(server.requests) == 1


async def test_a_question_follows_a_few_pages_and_says_where_it_stopped(server, read):
    text = await read(paged(server, 9), query="walrus weight")
    assert text.index("/story?page=3>") < text.index("912 kg")
    assert "covers 5 pages" in text and "/story?page=6" in text


async def test_a_question_that_the_article_cannot_answer_looks_in_the_rest(server, read):
    url = server.on("/a", f"<article><h1>Harbour</h1>{PROSE * 2}</article><footer>Telephone: 555 0199</footer>")
    text = await read(url, query="telephone")
    assert "555 0199" in text and "from the whole page" in text
    assert "Nothing on the page matches" in await read(url, query="walrus")
    assert "555 0199" not in await read(url, query="harbour dredged")


async def test_near_misses_are_not_called_matches(server, read):
    text = await read(server.on("/a", f"<article>{PROSE * 3}</article>"), query='"dredged harbour"', max_chars=900)
    assert (
        '"dredged harbour" does not occur' in text and "not exact matches" in text and "Passages that match" not in text
    )


async def test_a_search_keeps_the_warnings_of_the_pages_that_it_reads(server, read):
    garbled = Response(("bats " + "\ufffd x " * 99).encode(), headers={"content-type": "text/plain; charset=utf-8"})
    tavily_at(server, tavily_reply(server.on("/a", garbled)))
    assert "garbled" in (await run_tool(read.client, "web_search", {"query": "bats", "read": 1})).text


async def test_hidden_characters_and_a_key_with_one_inside_never_arrive(server, read):
    tavily_at(server)
    body = "Bats\U000e0041\U000e0042 call\ufe00\ufe01\U000e0100 ❤️\rtvly-test-\u200bkey-0123456789"
    result = await read.client.read(server.on("/a", Response(body.encode(), headers={"content-type": "text/plain"})))
    assert result.content == "Bats call ❤️\n" + "*" * 24


async def test_a_file_that_is_not_text_is_a_failure(server, read):
    with pytest.raises(ReadFailed, match="ZIP archive"):
        await read(server.on("/a", Response(b"PK\3\4" + bytes(99))))


def test_each_address_and_file_gets_an_entry(server, tmp_path):
    path = tmp_path / "潮汐 表.csv"
    path.write_bytes("港口,潮高,说明\r\n青岛,4.2,今天的潮水比较高，请注意安全\r\n".encode("gb18030"))
    words = [
        "-u",
        server.on("/a", f"<p>{PROSE}"),
        "-u",
        f"{server.url}/gone",
        "--file",
        path,
        "--allow-private-network",
    ]
    page, gone, file = cli(*words, check=0).json["results"]
    assert "dredged" in page["content"] and "青岛,4.2" in file["content"]
    assert (gone["status"], gone["url"], gone["content"]) == ("unavailable", f"{server.url}/gone", "")
    assert (
        cli("-u", f"{server.url}/x", "-u", f"{server.url}/y", "--allow-private-network", check=1).stderr.count(
            "missing"
        )
        >= 2
    )


@pytest.mark.parametrize("path", ["report.pdf", "./notes", r"C:\Users\a.docx", "file:///tmp/a.pdf"])
def test_a_path_given_as_an_address_points_to_the_right_flag(path):
    assert "--file" in cli("-u", path, check=2).stderr


def test_words_after_search_are_the_query_and_json_survives_a_legacy_code_page(server):
    tavily_at(server)
    done = cli("search", "蝙蝠", "--max-results", "1", "sonar", env={"PYTHONIOENCODING": "cp936"}, check=0)
    assert done.stdout.isascii() and done.json["query"] == "蝙蝠 sonar"


async def test_a_further_page_that_fails_is_not_taken_for_the_first(server, read):
    url = paged(server, 3)
    pages = server._routes["/story"]
    server.on("/story", lambda request: Response("Not found", 404) if request.params else pages(request))
    text = await read(url, query="walrus weight")
    assert "A further page could not be read" in text and "did not answer" not in text
