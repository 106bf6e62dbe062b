"""A person signs in through the real window, under Xvfb: to Debian's DokuWiki, and to an app with a token."""

import hashlib
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from echolocate.logins.cookies import Cookie
from echolocate.logins.window import _Window
from echolocate.net.url import locate
from tests.support.client import cli, configure, stored_bytes
from tests.support.network import PUBLIC, Internet
from tests.support.programs import block_until
from tests.support.reader import PROSE
from tests.support.server import Response
from tests.support.tools import lacking, program

DOKUWIKI = Path("/usr/share/dokuwiki")
PLAN = "The board will buy Harbour Lights for 41 million."
TOKEN = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbGljZSJ9.4f9a1c"
APP = """<title>Notes</title><main id=app></main><script>
async function show() {
  const reply = await fetch("/api", {headers: {authorization: JSON.parse(localStorage.auth ?? "{}").token}})
  if (reply.ok) {
    const {text, token} = await reply.json()
    localStorage.auth = JSON.stringify({token})
    localStorage.cache = text
    document.title = "Plans"
    app.innerHTML = `<h1>Plans</h1><p>${text}</p><p>Your token is ${token}</p>`
  } else {
    document.title = "Sign in"
    app.innerHTML = "<form><input type=password></form>"
    app.querySelector("input").focus()
    app.firstChild.onsubmit = event => {
      event.preventDefault()
      fetch("/token?" + event.target[0].value).then(r => r.text()).then(t => { localStorage.auth = t; show() })
    }
  }
}
show()
</script>"""


@pytest.fixture
def browser(monkeypatch):
    monkeypatch.delenv("ECHOLOCATE_BROWSER_ENABLED")
    configure({"browser.bin": program("chromium", "chromium-browser", "google-chrome"), "browser.enabled": "on"})


@pytest.fixture
def person(browser):
    """Runs `login`, types into the window once its title is `first`, and ends once it is `then`."""
    # It would reset whenever xdotool, its only client, leaves, and refuse a browser that starts just then.
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}

        def xdotool(*words):
            return subprocess.run([program("xdotool"), *words], env=env, capture_output=True, text=True).stdout

        def focus(title):
            window = block_until(lambda: xdotool("search", "--onlyvisible", "--name", title)).split()[0]
            xdotool("windowfocus", "--sync", window, "sleep", "1")

        def sign_in(url, first, typed, then, closes_window, has_loaded=lambda: True):
            command = [sys.executable, "-m", "echolocate", "login", url]
            with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as login:
                try:
                    block_until(has_loaded)
                    focus(first)
                    xdotool("type", typed)
                    focus(then)
                    if closes_window:
                        xdotool("key", "ctrl+w")
                    return login.communicate("" if closes_window else "\n", timeout=60)[0]
                finally:
                    login.terminate()

        yield sign_in
        screen.terminate()


@pytest.fixture
def wiki(tmp_path):
    """Only Alice may read it."""
    if not DOKUWIKI.exists():
        lacking("dokuwiki is not installed")
    data = tmp_path / "wiki"
    for name in "attic cache index locks log media media_attic media_meta meta pages tmp".split():
        (data / name).mkdir(parents=True)
    files = {
        "prepend.php": f"<?php define('DOKU_CONF', '{data}/');",
        "local.php": f"<?php $conf['useacl'] = 1; $conf['savedir'] = '{data}';",
        "acl.auth.php": "* @ALL 0\n* @user 1\n",
        "users.auth.php": f"alice:{hashlib.md5(b'sonar').hexdigest()}:Alice:alice@example.com:user\n",
        "pages/plans.txt": f"====== Takeover ======\n\n{PLAN} {PROSE}",
        "media/budget.csv": "item,cost\nlamps,4170\n",
        "mime.local.conf": "csv text/csv\n",
    }
    for name, text in files.items():
        (data / name).write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        place = f"127.0.0.1:{probe.getsockname()[1]}"
    options = ["-d", f"auto_prepend_file={data}/prepend.php", "-d", f"session.save_path={data}/tmp"]
    command = [program("php"), *options, "-S", place, "-t", DOKUWIKI]
    with (data / "php.log").open("w") as log, subprocess.Popen(command, stderr=log) as php:
        block_until(lambda: "started" in (data / "php.log").read_text())
        yield f"http://{place}"
        php.terminate()


def test_a_real_wiki(person, wiki, tmp_path):
    def has_loaded():
        return "favicon" in (tmp_path / "wiki" / "php.log").read_text()

    page, file = f"{wiki}/doku.php?id=plans", f"{wiki}/lib/exe/fetch.php?media=budget.csv"
    assert "privateHosts" in cli("-u", page, check=1).stderr
    assert f"echolocate login {wiki}" in cli("-u", page, "--allow-private-network", check=1).stderr

    said = person(f"{page}&do=login", "Log In", "alice\tsonar\n", "^plans", closes_window=True, has_loaded=has_loaded)
    assert f"Saved the login for {wiki}" in said
    for engine in ("local", "browser"):
        read = cli("-u", page, "-e", engine, check=0).stdout
        assert PLAN in read and "Read with the user's login" in read
    assert "4170" in cli("-u", file, check=0).stdout
    assert b"Harbour" not in stored_bytes()

    cli("logout", wiki, check=0)
    assert b"DokuWiki" not in stored_bytes()
    assert "privateHosts" in cli("-u", page, check=1).stderr


def test_an_app_whose_token_is_in_local_storage_and_works_once(person, server):
    tokens = [f"{TOKEN}0"]

    def api(request):
        if request.headers["authorization"] != tokens[-1]:
            return Response("", 401)
        tokens.append(f"{TOKEN}{len(tokens)}")
        return {"text": f"{PLAN} {PROSE}" if len(tokens) > 2 else "Welcome", "token": tokens[-1]}

    server.on("/api", api)
    server.on("/token", lambda request: {"token": tokens[-1] if "sonar" in request.target else ""})
    url = server.on("/notes", APP)
    assert "Saved the login" in person(url, "Sign in", "sonar\n", "Plans", closes_window=False)
    for _ in range(2):
        read = cli("-u", url, check=0).stdout
        assert PLAN in read and TOKEN not in read
    assert b"Harbour" not in stored_bytes()
    tokens.append("revoked")
    assert "has expired" in cli("-u", url, check=1).stderr


async def test_in_the_browser_no_other_origin_gets_or_uses_the_login(browser, client, add_login, server, monkeypatch):
    names = ("wiki.example.com", "api.example.com", "blog.example.com", "example.org")
    Internet(monkeypatch, server).names = {name: [PUBLIC] for name in names}
    add_login("http://wiki.example.com", (".example.com", "sid", "1"))
    frames = "<iframe src=//blog.example.com/frame></iframe><iframe src=//example.org/frame></iframe>"
    script = "<script>fetch('//api.example.com/api', {credentials: 'include', mode: 'no-cors'})</script>"
    server.on("/page", f"<p>{PROSE}</p>{frames}<iframe src=/moved></iframe>{script}")
    server.on("/moved", Response("", 302, {"Location": "http://blog.example.com/post"}))
    server.on("/scripted", "<script>location = '//blog.example.com/post'</script>")
    server.on("/post", f"<p>{PROSE}</p><iframe src=//wiki.example.com/lure></iframe>")

    assert any(
        "3 are missing" in note
        for note in (await client.read("http://wiki.example.com/page", engine="browser")).warnings
    )
    for path in ("moved", "scripted"):
        page = await client.read(f"http://wiki.example.com/{path}", engine="browser")
        assert page.final_url == "http://blog.example.com/post"
        assert any("not used from there on" in note for note in page.warnings)
    with_login = {request.path for request in server.requests if "cookie" in request.headers} - {"/favicon.ico"}
    assert with_login == {"/page", "/api", "/moved", "/scripted"}
    assert server.seen("/lure") and not server.seen("/frame")


def test_which_cookies_of_the_window_are_kept():
    window = _Window(None, locate("https://wiki.example.com"))
    window._shown_hosts = {"wiki.example.com", "sso.example.com", "accounts.example.org"}
    own = ["wiki.example.com", ".example.com", "api.example.com"]
    others = ["sso.example.com", ".sso.example.com", "accounts.example.org", ".example.net"]
    window._cookies = [Cookie("id", "1", domain) for domain in own + others]
    assert [cookie.domain for cookie in window.login().cookies] == own


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_with_no_screen_the_error_names_the_cookie_file():
    error = cli("login", "wiki.example.com", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}, check=2).stderr
    assert "--cookies" in error
