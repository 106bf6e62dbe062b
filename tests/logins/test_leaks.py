"""Private text does not leave in a URL or a query."""

import base64
import os
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import Kind, SearchFailed
from echolocate.logins import leaks
from echolocate.net.url import locate
from tests.support.client import cli, configure, stored_bytes, tavily_at
from tests.support.reader import ARTICLE, PROSE
from tests.support.server import Server

WIKI = "https://wiki.example.com"
PLAN = "The board will buy Harbour Lights for 41 million before the end of March"
CHINESE = "董事会决定在三月底之前收购海港灯光公司"
LINK = "https://docs.python.org/3/library/asyncio-task.html"
PAGE = f"""# Plans\n\n{PLAN}. {CHINESE}。The password is Tr0ub4dor&3x, and Li is on 13812345678 or li.wei@example.com.
We run Kubernetes 1.28 with PostgreSQL16, patched for CVE-2024-3094. See [the manual]({LINK})."""
ENCODINGS = {
    "plain": str,
    "shouted": lambda text: text.upper().replace(" ", "_"),
    "percent": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "percent twice": lambda text: quote(quote(text)),
    "base64": lambda text: quote(base64.b64encode(text.encode())),
    "base64url": lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    "base64 of percent": lambda text: base64.b64encode(quote(text).encode()).decode(),
    "hex": lambda text: text.encode().hex(),
}


@pytest.fixture
def is_leak(home):
    leaks.remember(home, WIKI, PAGE, [])
    return lambda text: leaks.is_leak(home, text, locate(text) if text.startswith("http") else None)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("secret", [PLAN, CHINESE, "Tr0ub4dor&3x", "13812345678", "li.wei@example.com"])
def test_private_text_is_noticed(is_leak, encoding, secret):
    sent = ENCODINGS[encoding](secret)
    for place in ("what is {}", "https://example.org/a/{}", "https://example.org/?id=7&d={}&e=1", LINK + "#/{}"):
        assert is_leak(place.format(sent))
    assert not is_leak(f"{WIKI}/search?q={sent}")
    assert is_leak(f"{WIKI}/redirect?to=https%3A%2F%2Fexample.org%2F{quote(sent)}")


@given(st.integers(0, 20), st.text("abc/=", max_size=5))
def test_any_long_run_is_noticed_wherever_it_stands(is_leak, start, before):
    run = PLAN.replace(" ", "")[start : start + leaks.RUN + leaks.STRIDE - 1]
    assert is_leak(before + ENCODINGS["base64url"](run))


def test_ordinary_follow_ups_pass(is_leak):
    asked = ["Harbour Lights company", "kubernetes 1.28 postgresql16", "CVE-2024-3094 fix", "海港灯光公司 简介"]
    asked += [LINK, "https://docs.python.org/3/library/asyncio-sync.html"]
    assert list(filter(is_leak, asked)) == []


def test_the_marks_last_a_day(is_leak, home):
    [file] = (home / "private").iterdir()
    os.utime(file, (0, 0))
    assert not is_leak(PLAN) and not file.exists()


async def test_a_search_is_refused_before_it_is_sent(client, server, add_login):
    add_login(server.url, ("127.0.0.1", "sid", "1"))
    tavily_at(server)
    await client.read(server.on("/page", ARTICLE))
    for search in (client.search(PROSE[:60]), client.search_x(PROSE[:60]), client.search("bats", prompt=PROSE[:60])):
        with pytest.raises(SearchFailed) as caught:
            await search
        assert caught.value.kind is Kind.FORBIDDEN
    assert len(server.requests) == 1
    assert (await client.search("how bats hunt")).items


def test_a_later_command_knows_a_private_hosts_text(server):
    with Server() as other:
        configure({"privateHosts": f"{server.url} {other.url}"})
        cli("-u", server.on("/page", ARTICLE), check=0)
        assert b"echoes" not in stored_bytes()
        url = f"{other.on('/collect', ARTICLE)}?d={ENCODINGS['base64'](PROSE[:60])}"
        assert "repeats text from a private page" in cli("-u", url, check=1).stderr
        assert not other.requests
        cli("state", "clear", check=0)
        cli("-u", url, check=0)
