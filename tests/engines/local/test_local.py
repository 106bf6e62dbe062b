import gzip

import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.net.http import Http
from tests.support.network import PUBLIC, PUBLIC_V6, Internet, Proxy, raw_server
from tests.support.reader import ARTICLE, PROSE, reader
from tests.support.server import DRIP, HANG, Response

SITE = "http://example.com"
MB = 1024**2


@pytest.fixture
def internet(monkeypatch, server):
    made = Internet(monkeypatch, server)
    made.names = {name: [PUBLIC] for name in ("example.com", "sub.example.com", "example.org")}
    server.on("/page", ARTICLE)
    return made


@pytest.fixture
async def read(internet):
    async with reader() as made:
        yield made


def to(location, **headers):
    return Response("Moved", 302, {"Location": location, **headers})


async def failure_of(call):
    with pytest.raises(Failure) as caught:
        await call
    return caught.value


async def test_a_page_is_read_from_the_address_that_was_judged(read, internet, server):
    document = await read(f"{SITE}/page#top")
    assert (document.title, document.url) == ("Bats", f"{SITE}/page")
    assert PROSE.strip() in document.content
    assert (internet.looked_up, internet.dialled) == (["example.com"], [PUBLIC])
    assert server.requests[0].headers["user-agent"].startswith("Mozilla/5.0")


async def test_markdown_is_asked_for_unless_the_whole_page_is(read, server):
    markdown = Response(b"# Own words", headers={"Content-Type": "text/markdown"})
    server.on("/", lambda request: markdown if request.headers["accept"].startswith("text/markdown") else ARTICLE)
    assert (await read(SITE)).content == "# Own words"
    assert (await read(SITE, whole_page=True)).title == "Bats"


async def test_redirects_of_every_kind_over_one_connection(read, server):
    server.on("/a", to("b/中 文".encode().decode("latin-1")))
    server.on("/b/%E4%B8%AD%20%E6%96%87", '<meta http-equiv="refresh" content="0; url=/c">')
    server.on("/c", to("\\page?x=1#part"))
    assert (await read(f"{SITE}/a")).url == f"{SITE}/page?x=1#part"
    assert server.connections == 1


async def test_cookies_last_for_one_read_and_stay_with_their_host(read, server):
    def gate(request):
        return to("//sub.example.com/page") if "cookie" in request.headers else to("/", **{"Set-Cookie": "seen=1"})

    server.on("/", gate)
    for _ in range(2):
        await read(SITE)
    assert [request.headers.get("cookie") for request in server.requests] == [None, "seen=1", None] * 2


async def test_credentials_stay_with_their_host(read, server):
    server.on("/a", to("/b"))
    server.on("/b", to("http://example.org/page"))
    document = await read("http://me:pw@example.com/a")
    assert ["authorization" in request.headers for request in server.requests] == [True, True, False]
    assert document.url == "http://example.org/page"


@pytest.mark.parametrize(("where", "cause"), [("/", "loop"), ("file:///notes", "no http"), ("http://[", "no http")])
async def test_redirects_that_lead_nowhere(read, server, where, cause):
    server.on("/", to(where))
    failure = await failure_of(read(SITE))
    assert failure.kind is Kind.UNREACHABLE
    assert cause in failure.message


@pytest.mark.parametrize("where", ["http://10.0.0.1/", "//0x7f.1/", "http://inner.example.com/", "\\\\localhost/"])
@pytest.mark.parametrize("by_refresh", [False, True])
async def test_every_redirect_is_judged(read, internet, server, where, by_refresh):
    internet.names["inner.example.com"] = [PUBLIC, "192.168.0.2"]
    refresh = f'<meta http-equiv="refresh" content="0; url={where.replace(chr(92), "/")}">'
    server.on("/", refresh if by_refresh else to(where))
    assert (await failure_of(read(SITE))).kind is Kind.FORBIDDEN
    assert internet.dialled == [PUBLIC]


async def test_a_name_that_changes_its_address_is_judged_again(read, internet, server):
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    internet.names["example.com"] = lambda: next(answers)
    server.on("/", to("/page", Connection="close"))
    assert (await failure_of(read(SITE))).kind is Kind.FORBIDDEN
    assert internet.dialled == [PUBLIC]


async def test_an_unguarded_connection_never_serves_a_guarded_read(read, server):
    url = f"{server.url}/page"
    assert (await read(url, allow_private=True)).title == "Bats"
    assert (await read.resources.get(Http).send("GET", url, {}, proxy="off", environ={})).ok
    assert (await failure_of(read(url))).kind is Kind.FORBIDDEN
    assert len(server.requests) == 2


@pytest.mark.parametrize("answer", [[PUBLIC_V6, PUBLIC], ["fdfe:dcba:9876::5", "198.18.0.5"]])
async def test_dead_ipv6_and_fake_ip(read, internet, answer):
    internet.names["example.com"], internet.dead = answer, {answer[0]}
    assert (await read(f"{SITE}/page")).title == "Bats"


async def test_the_proxy_resolves_public_names_and_sees_no_others(read, internet, server):
    proxy = Proxy(server.port)
    async with raw_server(proxy) as port:
        setting = f"socks5://127.0.0.1:{port}"
        assert (await read("http://unknown.example.net/page", proxy=setting)).title == "Bats"
        for url in ("http://wiki/page", "http://10.0.0.1/page", f"{server.url}/page"):
            assert (await failure_of(read(url, proxy=setting))).kind is Kind.FORBIDDEN
    assert (proxy.asked, internet.looked_up) == (["unknown.example.net:80"], [])
    failure = await failure_of(read(SITE, proxy=setting))
    assert failure.kind is Kind.NETWORK
    assert setting in str(failure.fix)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://gone.example.com/", "not found in DNS"),
        ("https://example.com/", "refused the connection"),
        (f"{SITE}/hang", "did not answer in time"),
        (f"{SITE}/drip", "did not finish sending"),
        ("http://999.0.0.1/", "malformed"),
    ],
)
async def test_the_sites_own_trouble(read, server, url, cause):
    server.on("/hang", HANG)
    server.on("/drip", DRIP)
    failure = await failure_of(read(url, timeout=1))
    assert failure.kind is Kind.UNREACHABLE
    assert cause in failure.message


async def test_a_missing_page_keeps_its_status(read):
    failure = await failure_of(read(f"{SITE}/nothing"))
    assert (failure.kind, failure.status) == (Kind.MISSING, 404)


@pytest.mark.parametrize(("label", "limit"), [("text/html", "20 MB"), ("application/pdf", "50 MB")])
async def test_an_announced_excess_is_refused_before_its_body(read, server, label, limit):
    server.on("/", Response(drip=True, headers={"Content-Type": label, "Content-Length": 60 * MB}))
    failure = await failure_of(read(SITE))
    assert failure.kind is Kind.UNUSABLE
    assert limit in failure.message


async def test_a_bomb_is_refused(read, server):
    server.on("/", Response(gzip.compress(b"a" * 30 * MB, 1), headers={"Content-Encoding": "gzip"}))
    assert "larger than 20 MB" in (await failure_of(read(SITE))).message


@pytest.mark.parametrize(
    ("label", "start"), [("video/mp4", b""), ("application/octet-stream", b"PK\3\4" + bytes(4000))]
)
async def test_a_large_binary_file_is_described_without_downloading_it(read, server, label, start):
    server.on("/", Response(start, drip=True, headers={"Content-Type": label, "Content-Length": 700 * MB}))
    assert f"({label}, 700.0 MB)" in (await read(SITE)).content


async def test_large_text_with_a_vague_label_is_read(read, server):
    server.on("/", (PROSE * 300).encode())
    assert (await read(SITE)).content == PROSE * 300


async def test_a_large_typescript_file_is_not_taken_for_video(read, server):
    source = "export const 名 = 1;\n" * 20_000
    server.on("/a.ts", Response(source.encode(), headers={"Content-Type": "video/mp2t"}))
    assert (await read(f"{SITE}/a.ts")).content == source
