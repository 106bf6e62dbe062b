"""Every private address here is a port that the test itself listens on, or exists only in the made-up DNS."""

import asyncio
import contextlib
import json
import os
import socket

import certifi
import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.core.resources import Resources
from echolocate.engines.local._browser import gateway, process, tab
from echolocate.engines.local._browser.gateway import Gateway
from echolocate.net import doh
from tests.support.network import PUBLIC, Proxy, TlsServer, certificate, raw_server
from tests.support.reader import ARTICLE, PROSE
from tests.support.server import Response, Server
from tests.support.web_apps import FACT, serve_app

pytestmark = pytest.mark.asyncio(loop_scope="module")

JAVASCRIPT = {"Content-Type": "text/javascript"}
EVERY_WAY = """
const hosts = %s;
const end = (source, ...events) => new Promise(done => events.forEach(event => source.addEventListener(event, done)));
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
const element = (tag, fields) => end(add(tag, fields), "load", "error");
const inWorker = code => end(new Worker(URL.createObjectURL(new Blob([code]))), "message");
const ways = hosts.flatMap(host => [
  fetch(`http://${host}/fetch`, {method: "POST", mode: "no-cors", body: "sent"}),
  fetch(`/away?to=http://${host}/redirect`, {mode: "no-cors"}),
  element("iframe", {src: `http://${host}/frame`}),
  element("script", {src: `http://${host}/script`}),
  end(new WebSocket(`ws://${host}/socket`), "close"),
  end(new EventSource(`http://${host}/events`), "error"),
  inWorker(`fetch("http://${host}/worker").finally(() => postMessage(1))`),
]);
Promise.allSettled(ways).then(() => document.body.innerHTML = `<p>%s</p>`);
"""
WAYS = {"/fetch", "/redirect", "/frame", "/script", "/socket", "/events", "/worker"}


def every_way(server, *hosts):
    server.on("/away", lambda request: Response("", 302, {"Location": request.params["to"]}))
    server.on("/app", f"<body><script>{EVERY_WAY % (json.dumps(hosts), PROSE)}</script>")


@pytest.fixture
def private():
    with Server() as running:
        yield running


async def test_no_request_reaches_a_private_address(read, server, internet, private):
    every_way(server, f"127.0.0.1:{private.port}", f"localhost:{private.port}", "inside.example.com")
    document = await read("/app")
    assert "refused" in document.notes[-1]
    assert private.connections == 0
    assert set(internet.dialled) == {PUBLIC}


async def test_nor_does_a_request_from_another_sites_frame(read, server, internet, private):
    every_way(server, f"127.0.0.1:{private.port}", "inside.example.com")
    server.on("/outer", "<iframe src=http://example.org/app></iframe>")
    assert PROSE.strip() in (await read("/outer")).content
    assert private.connections == 0
    assert set(internet.dialled) == {PUBLIC}


async def test_the_same_requests_arrive_when_the_user_allows_it(read, server, private):
    every_way(server, f"127.0.0.1:{private.port}")
    await read("/app", allow_private=True)
    assert {request.path for request in private.requests} == WAYS
    assert private.seen("/fetch")[0].body == b"sent"
    assert not any("proxy-authorization" in request.headers for request in private.requests)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_every_request_takes_the_users_proxy(read, server, internet, scheme):
    every_way(server, "example.org")
    proxy = Proxy(server.port, "me:secret")
    async with raw_server(proxy) as port:
        await read("/app", proxy=f"{scheme}://me:secret@127.0.0.1:{port}")
    assert {request.path for request in server.requests} >= WAYS
    assert len(proxy.asked) >= server.connections
    assert set(internet.dialled) == {"127.0.0.1"}


async def test_unguarded_plain_http_asks_the_users_proxy_for_no_tunnel(read, server):
    """A stock Squid allows a tunnel only to port 443."""
    server.on("/page", ARTICLE)
    proxy = Proxy(server.port, "me:secret")
    async with raw_server(proxy) as port:
        assert (await read("/page", proxy=f"http://me:secret@127.0.0.1:{port}", allow_private=True)).title == "Bats"
        with pytest.raises(Failure, match="user name and password"):
            await read("/page", proxy=f"http://me:wrong@127.0.0.1:{port}", allow_private=True)
    assert "http://example.com/page" in proxy.asked and "example.com:80" not in proxy.asked


@pytest.mark.parametrize("by_script", [False, True])
async def test_a_page_that_goes_on_to_a_private_address_is_refused(read, server, private, by_script):
    moving = Response("", 302, {"Location": private.url})
    server.on("/app", f"<script>location = '{private.url}'</script>" if by_script else moving)
    with pytest.raises(Failure) as failure:
        await read("/app")
    assert failure.value.kind is Kind.FORBIDDEN
    assert private.connections == 0


async def test_certificates_are_checked(read, tmp_path):
    with TlsServer(certificate(tmp_path)[1]) as site:
        with pytest.raises(Failure, match="CERT_AUTHORITY_INVALID"):
            await read(site.on("/page", ARTICLE), allow_private=True)
        assert not site.requests


@pytest.mark.parametrize("proxied", [False, True])
async def test_an_https_app_is_read(read, internet, tmp_path, monkeypatch, proxied):
    monkeypatch.setattr(process, "_FLAGS", (*process._FLAGS, "--ignore-certificate-errors"))  # it is self-signed
    path, context = certificate(tmp_path, "example.com")
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    monkeypatch.setattr(certifi, "where", lambda: str(path))  # as if its authority were a public one
    monkeypatch.setattr(doh, "SERVERS", ())
    with TlsServer(context) as site:
        internet._ports[443] = site.port
        proxy = Proxy(site.port)
        proxy.tunnels_to = 443  # as Squid does, so plain http moves to https
        async with raw_server(proxy) as port, contextlib.aclosing(Resources()) as own:
            url = f"https://example.com{serve_app(site, 'vue')}"
            asked, setting = (url.replace("https", "http"), f"http://127.0.0.1:{port}") if proxied else (url, "off")
            document = await read(asked, resources=own, proxy=setting)
    assert (FACT in document.content, document.url) == (True, url)
    assert set(proxy.asked) == ({f"{PUBLIC}:80", "example.com:443"} if proxied else set())


async def test_a_service_worker_has_the_same_way_out(read, server, internet):
    """Only a secure page may have one, and loopback counts as secure."""
    code = b"fetch('http://example.org/from-worker').finally(() => new BroadcastChannel('c').postMessage(1))"
    server.on("/worker.js", Response(code, headers=JAVASCRIPT))
    script = f"""new BroadcastChannel('c').onmessage = () => document.body.innerHTML = '<p>{PROSE}</p>';
        navigator.serviceWorker.register('/worker.js'); setInterval(() => {{}}, 100)"""
    await read(server.on("/app", f"<body><script>{script}</script>"), allow_private=True)
    assert server.seen("/from-worker")
    assert "example.org" in internet.looked_up


async def test_webrtc_sends_nothing_even_if_a_page_gets_hold_of_it(read, server, monkeypatch):
    monkeypatch.setattr(tab, "_PRELUDE", f"window.Peer = RTCPeerConnection; {tab._PRELUDE}")
    monkeypatch.setattr(process, "_FLAGS", (*process._FLAGS, "--allow-loopback-in-peer-connection"))
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        script = f"""
            const peer = new Peer({{iceServers: [{{urls: "stun:127.0.0.1:{stun.getsockname()[1]}"}}]}});
            peer.createDataChannel("x");
            peer.onicecandidate = event => document.body.append(event.candidate?.candidate ?? " No more. ");
            peer.setLocalDescription();
            setTimeout(() => document.body.append(typeof RTCPeerConnection), 700);"""
        server.on("/app", f"{ARTICLE}<script>{script}</script>")
        async with contextlib.aclosing(Resources()) as own:
            content = (await read("/app", resources=own, whole_page=True)).content
        assert "undefined" in content
        assert "candidate" not in content
        with pytest.raises(BlockingIOError):
            stun.recv(100)


async def test_pictures_media_and_fonts_are_not_fetched(read, server):
    style = "@font-face {font-family: f; src: url(/x/font)} p {font-family: f; background: url(/x/back)}"
    server.on("/frame", f"{ARTICLE}<style>{style}</style><img src=/x/img><video src=/x/video autoplay></video>")
    server.on("/app", f"{ARTICLE}<img src=/x/img><iframe src=http://example.org/frame></iframe>")
    await read("/app")
    assert [request.path for request in server.requests] == ["/app", "/frame"]


async def test_a_page_gets_no_dialog_window_download_file_or_other_program(read, server, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    for name in ("xdg-open", "xdg-email"):
        (tmp_path / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/opened\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    server.on("/setup.exe", Response(b"MZ" * 100, headers={"Content-Disposition": "attachment"}))
    steps = [
        "location = 'mailto:a@example.com'",
        "alert(1); confirm(2); prompt(3); open('/popup')",
        "location = '/setup.exe'",
        "Object.assign(document.createElement('a'), {href: 'data:,x', download: 'saved.exe'}).click()",
        f"location = '{secret.as_uri()}'",
    ]
    script = "".join(f"setTimeout(() => {{ {step} }}, {150 * number});" for number, step in enumerate(steps, 1))
    server.on("/app", f"{ARTICLE}<iframe src='{secret.as_uri()}'></iframe><script>{script}</script>")
    server.on("/mail", Response("", 302, {"Location": "mailto:a@example.com"}))
    own = Resources()
    try:
        document = await read("/app", resources=own, whole_page=True)
        with pytest.raises(Failure):
            await read("/mail", resources=own)
        with pytest.raises(Failure, match="only http"):
            await read(secret.as_uri(), resources=own)
    finally:
        await own.aclose()
    assert "listening to the echoes" in document.content
    assert "SECRET" not in document.content
    assert not server.seen("/popup")
    assert not [*tmp_path.glob("opened"), *tmp_path.rglob("*.exe*"), *tmp_path.rglob("*.crdownload")]


async def test_a_page_may_load_only_so_much(read, server, monkeypatch):
    monkeypatch.setattr(gateway, "MAX_BYTES", 100_000)
    server.on("/big", Response(b" " * 500_000, headers=JAVASCRIPT))
    server.on("/app", f"{ARTICLE}<script src=/big></script>")
    assert "requests failed" in (await read("/app")).notes[-1]


@pytest.mark.parametrize("login", [b"", b"Proxy-Authorization: Basic ZWNob2xvY2F0ZTo=\r\n"])
async def test_the_gateway_serves_no_other_program(login):
    async with contextlib.aclosing(Gateway()) as way_out:
        reader, writer = await asyncio.open_connection("127.0.0.1", await way_out.port())
        writer.write(b"GET http://example.com/ HTTP/1.1\r\n" + login + b"\r\n")
        assert (await reader.read()).startswith(b"HTTP/1.1 407")
        writer.close()
