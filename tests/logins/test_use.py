"""Who gets a login and who does not, through the real client. Every host is one loopback server."""

import asyncio
import http.cookiejar
import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from echolocate import AsyncClient, Kind, ReadFailed, SearchFailed
from echolocate.core.causes import is_for_caller
from echolocate.logins import manage, store
from echolocate.logins.cookies import from_netscape
from tests.support.client import cli, configure, stored_bytes, tavily_at, tavily_reply
from tests.support.network import PUBLIC, Internet
from tests.support.reader import ARTICLE
from tests.support.server import Response, Server

WIKI = "http://wiki.example.com"
SESSION = "s3ss10n0f4l1c3x9y8z7"
SIGN_IN = Response("<title>Sign in</title><form><input type=password></form>", 401)


def for_members(page, cookie=f"sid={SESSION}"):
    return lambda request: page if cookie in request.headers.get("cookie", "") else SIGN_IN


def go_to(url, **headers):
    return Response("", 302, {"Location": url, **headers})


def cookies_by_host(server):
    return [(request.headers["host"], request.headers.get("cookie")) for request in server.requests]


@pytest.fixture
def wiki(server, monkeypatch, add_login):
    names = {"wiki.example.com": ["10.0.0.5"], "blog.example.com": [PUBLIC], "example.org": [PUBLIC]}
    Internet(monkeypatch, server).names = names
    add_login(WIKI, (".example.com", "sid", SESSION), ("example.org", "other", "site"))
    server.on("/page", for_members(ARTICLE))
    server.on("/open", ARTICLE)
    return server


async def failure_of(reading):
    with pytest.raises(ReadFailed) as caught:
        await reading
    return caught.value


async def test_a_login_opens_its_host_is_named_and_leaves_no_text_on_disk(client, wiki):
    pages = [await client.read(f"{WIKI}/page") for _ in range(2)]
    assert [(page.title, page.cache_age) for page in pages] == [("Bats", None)] * 2
    assert f"Read with the user's login for {WIKI}." in pages[0].warnings
    assert b"echoes" not in stored_bytes() and b"example.org" not in stored_bytes()


async def test_a_picture_is_fetched_with_it_too(client, wiki):
    image = io.BytesIO()
    Image.new("RGB", (80, 60), "red").save(image, "PNG")
    wiki.on("/chart.png", for_members(Response(image.getvalue(), 200, {"Content-Type": "image/png"})))
    page = await client.read(f"{WIKI}/chart.png", picture=True)
    assert page.pictures and f"Read with the user's login for {WIKI}." in page.warnings


async def test_a_sibling_host_and_another_port_get_nothing(client, wiki):
    await client.read("http://blog.example.com/open")
    assert cookies_by_host(wiki) == [("blog.example.com", None)]
    assert (await failure_of(client.read(f"{WIKI}:{wiki.port}/page"))).kind is Kind.FORBIDDEN


async def test_a_redirect_off_the_origin_leaves_the_login_behind_for_good(client, wiki):
    wiki.on("/out", go_to("http://blog.example.com/back", **{"Set-Cookie": "sid=new; Domain=example.com; Path=/"}))
    wiki.on("/back", go_to(f"{WIKI}/open"))
    page = await client.read(f"{WIKI}/out")
    assert [cookie for _, cookie in cookies_by_host(wiki)] == [f"sid={SESSION}", None, None]
    assert any("login was not used from there on" in warning for warning in page.warnings)


async def test_another_site_cannot_lead_to_it(client, wiki):
    Internet.current.names["wiki.example.com"] = [PUBLIC]
    wiki.on("/in", go_to(f"{WIKI}/page"))
    assert (await failure_of(client.read("http://example.org/in"))).kind is Kind.LOGIN
    assert {cookie for _, cookie in cookies_by_host(wiki)} == {None}


async def test_a_search_a_crawl_and_a_team_server_do_not_use_it(client, wiki):
    Internet.current.names["wiki.example.com"] = [PUBLIC]
    tavily_at(wiki, tavily_reply(f"{WIKI}/page"))
    assert "login" in (await client.search("bats", read=1)).items[0].read_error
    crawl = await client.read(f"{WIKI}/open", "echoes", whole_site=True)
    assert any("whole_site does not use" in warning for warning in crawl.warnings)
    async with AsyncClient(serving=True) as team:
        assert "echolocate login" not in str(await failure_of(team.read(f"{WIKI}/page")))
    assert {cookie for _, cookie in cookies_by_host(wiki)} == {None}


async def test_no_cloud_reader_gets_the_address(client, wiki):
    Internet.current.names["wiki.example.com"] = [PUBLIC]
    configure({"readChain": "local,jina", "jina.baseURL": f"{wiki.url}/jina", "cloudRead": "always"})
    wiki.on("/blocked", Response("No", 403))
    for engine in ("", "jina"):
        assert "private" in str(await failure_of(client.read(f"{WIKI}/blocked", engine=engine)))
    assert {request.path for request in wiki.requests} == {"/blocked"}


async def test_a_page_that_repeats_the_login_does_not_show_it(client, wiki, add_login):
    renewed = "r3n3w3d%7Ct0k3n9876543210"
    add_login(WIKI, ("wiki.example.com", "sid", SESSION), ("wiki.example.com", "zone", "America/Los_Angeles"))
    echo = f"<p>{SESSION} {renewed} in America/Los_Angeles <a href='/out?sid={SESSION}'>Leave</a></p></article>"
    headers = {"Set-Cookie": f"sid={renewed}", "Content-Type": "text/html"}
    wiki.on("/echo", Response(ARTICLE.replace("</article>", echo), 200, headers))
    shown = repr(await client.read(f"{WIKI}/echo"))
    assert SESSION not in shown and "t0k3n" not in shown and "America/Los_Angeles" in shown.replace("\\", "")
    assert (await failure_of(client.read(f"{WIKI}/page"))).kind is Kind.LOGIN
    assert f"sid={renewed}" in wiki.requests[-1].headers["cookie"]


async def test_a_wall_and_an_expired_login_name_the_command(client, wiki):
    assert "echolocate login http://example.org" in str(await failure_of(client.read("http://example.org/page")))
    wiki.on("/bye", go_to("/page", **{"Set-Cookie": "sid=; Domain=example.com; Path=/; Max-Age=0"}))
    said = str(await failure_of(client.read(f"{WIKI}/bye")))
    assert "has expired" in said and f"echolocate login {WIKI}" in said
    assert any("has expired" in warning for warning in (await client.read(f"{WIKI}/open")).warnings)


async def test_a_crawl_that_meets_the_wall_says_how_to_use_the_login(client, wiki):
    said = str(await failure_of(client.read(f"{WIKI}/page", whole_site=True)))
    assert "Read single pages to use it" in said and "echolocate login" not in said


async def test_another_spelling_of_the_site_is_told_of_the_login_and_does_not_get_it(client, wiki):
    Internet.current.names["www.wiki.example.com"] = [PUBLIC]
    said = str(await failure_of(client.read("http://www.wiki.example.com/page")))
    assert f"it is for {WIKI}." in said and "echolocate login" not in said
    assert f"it is for {WIKI}." in str((await client.read("http://www.wiki.example.com/open")).warnings)
    assert {cookie for _, cookie in cookies_by_host(wiki)} == {None}
    assert f"it is for {WIKI}." in str(await failure_of(client.read("wiki.example.com/page")))


async def test_a_wrong_address_or_a_rate_limit_is_not_blamed_on_the_login(client, wiki):
    wiki.on("/typo", Response("", 404))
    wiki.on("/busy", Response("", 429, {"Retry-After": "100"}))
    assert "check the address" in (await failure_of(client.read(f"{WIKI}/typo"))).fixes[0].advice
    assert "echolocate login" not in str(await failure_of(client.read(f"{WIKI}/busy")))
    [wait] = (await failure_of(client.read(f"{WIKI}/page"))).fixes
    assert "wait that long" in wait.advice and is_for_caller(wait)


async def test_a_refused_leak_is_the_models_to_mend(client, wiki):
    page = await client.read(f"{WIKI}/page")
    with pytest.raises(SearchFailed) as caught:
        await client.search(page.content[:100])
    assert list(map(is_for_caller, caught.value.fixes)) == [True]


async def test_a_session_cookie_that_python_saved_is_kept(client, tmp_path):
    jar = http.cookiejar.MozillaCookieJar(tmp_path / "cookies.txt")
    place = {"domain": "wiki.example.com", "domain_specified": False, "domain_initial_dot": False}
    place |= {"port": None, "port_specified": False, "path": "/", "path_specified": True, "secure": False}
    jar.set_cookie(
        http.cookiejar.Cookie(
            0, "sid", SESSION, **place, expires=None, discard=True, comment=None, comment_url=None, rest={}
        )
    )
    jar.save(ignore_discard=True)
    login = manage.import_cookies(client.settings(), WIKI, (tmp_path / "cookies.txt").read_text())
    assert [(cookie.value, cookie.expires) for cookie in login.cookies] == [(SESSION, None)]


async def test_a_plain_http_host_typed_with_no_scheme_is_told_to_use_http(client, server):
    configure({"privateHosts": f"127.0.0.1:{server.port}"})
    [fix] = (await failure_of(client.read(f"127.0.0.1:{server.port}/page"))).fixes
    assert "http://" in fix.advice


async def test_a_logout_during_a_read_lasts(client, wiki):
    def log_out(_request):
        store.delete(client.settings().home, WIKI)
        return ARTICLE

    wiki.on("/slow", log_out)
    await client.read(f"{WIKI}/slow")
    assert manage.saved(client.settings()) == []


async def test_a_logout_forgets_the_sites_cached_pages_and_no_others(client, wiki, add_login):
    pages = ["http://example.org/open", "http://blog.example.com/open"]
    for url in pages:
        await client.read(url)
    add_login("http://example.org", ("example.org", "sid", SESSION))
    assert await manage.logout(client.settings(), client.shared_state(client.settings()), "example.org")
    assert [(await client.read(url)).cache_age is None for url in pages] == [True, False]


@pytest.mark.parametrize("sign_in", ["/page", "/login", "/door?back=http%3A%2F%2Fblog.example.com%2Fopen"])
async def test_a_wall_behind_a_redirect_names_the_site_that_needs_the_login(client, wiki, sign_in):
    wiki.on("/short", go_to("http://blog.example.com/members"))
    wiki.on("/members", go_to("/page" if sign_in == "/page" else f"http://example.org{sign_in}"))
    for path in ("/login", "/door"):
        wiki.on(path, SIGN_IN)
    for start in ("http://example.org", WIKI):
        failure = await failure_of(client.read(f"{start}/short"))
        assert "leads to http://blog.example.com/members" in str(failure)
        assert [fix.command for fix in failure.fixes if fix.command] == ["echolocate login URL"]
    assert "echolocate login http://blog.example.com" in str(
        await failure_of(client.read("http://blog.example.com/members"))
    )


async def test_a_long_queue_is_not_the_sites_fault(client, wiki, home):
    with FileLock(store.path_of(home, WIKI).with_suffix(".lock")):
        assert (await failure_of(asyncio.wait_for(client.read(f"{WIKI}/page", timeout_ms=200), 9))).kind is Kind.BUSY


def test_processes_take_turns_and_share_a_cookie_that_works_once(tmp_path, home):
    (tmp_path / "cookies.txt").write_text("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tturn\t0\r\n", "utf-16")
    with Server() as site:

        def once(request):
            turn = len(site.requests)
            headers = {"Set-Cookie": f"turn={turn}; Path=/", "Content-Type": "text/html"}
            return for_members(Response(ARTICLE, 200, headers), f"turn={turn - 1}")(request)

        assert "cannot stop" in cli("login", site.url, "--cookies", tmp_path / "cookies.txt", check=0).stdout
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda url: cli("-u", url, check=0), [site.on("/page", once)] * 3))
        assert all(later.at - earlier.at > 0.5 for earlier, later in pairwise(site.requests))
    assert cli("login", "--list", check=0).stdout.startswith(f"{site.url}  added 20")
    assert sys.platform == "win32" or store.path_of(home, site.url).stat().st_mode & 0o077 == 0
    cli("logout", site.url, check=0)
    assert [*(home / "logins").iterdir(), *(home / "private").iterdir()] == []
    assert str(site.port).encode() not in stored_bytes()
    cli("logout", site.url, check=1)


async def test_a_login_in_format_1_opens(client, wiki, home):
    cookie = {"name": "sid", "value": "stored", "domain": "wiki.example.com", "path": "/", "expires": 4102444800.0}
    stored = {
        "version": 1,
        "origin": WIKI,
        "cookies": [cookie | {"secure": False, "http_only": True}],
        "storage": {"token": "t"},
        "added": 1799000000.0,
        "used": 0.0,
    }
    (home / "logins" / "215e6d75bec6bc95be884d21158923eb.json").write_text(json.dumps(stored))
    wiki.on("/old", for_members(ARTICLE, "sid=stored"))
    assert (await client.read(f"{WIKI}/old")).title == "Bats"
    assert [login.storage for login in manage.saved(client.settings())] == [{"token": "t"}]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[{"name": "sid", "value": "SECRET"}]', "Netscape format"),
        ("other.example\tFALSE\t/\tFALSE\t0\tsid\tSECRET", "no cookie for wiki.example.com"),
        (".example.com TRUE / FALSE 5 sid SECRET", "only expired"),
    ],
)
def test_a_cookie_file_that_does_not_serve(tmp_path, text, said):
    (tmp_path / "cookies.txt").write_text(text)
    error = cli("login", "wiki.example.com", "--cookies", tmp_path / "cookies.txt", check=2).stderr
    assert said in error and "SECRET" not in error


@given(st.lists(st.lists(st.sampled_from(["", "TRUE", "/", "0", "-1", "--1", "1.5", "²", "a b", "#"]), max_size=9)))
def test_any_cookie_file_is_read_without_an_error(lines):
    assert len(from_netscape("\n".join(map("\t".join, lines)))) <= len(lines)


async def test_reading_on_in_a_private_page_warns_only_if_it_has_changed(client, server):
    configure({"privateHosts": f"127.0.0.1:{server.port}"})
    texts = iter(["The gate is open.", "The gate is open.", "The gate is shut."])
    url = server.on("/gate", lambda _: Response(next(texts).encode(), headers={"content-type": "text/plain"}))
    await client.read(url)
    assert not (await client.read(url, offset=4)).warnings
    assert "downloaded anew" in (await client.read(url, offset=4)).warnings[0]
