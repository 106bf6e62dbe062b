import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate.core.document import Document
from echolocate.extraction.classify.evidence import Evidence
from echolocate.extraction.classify.scripts import awaits_scripts
from echolocate.extraction.formats.html.shells.pointers import script_redirect, source_of

URL = "https://example.com/docs/?v=2"
DOCS = "https://example.com/docs/"


@pytest.mark.parametrize(
    ("script", "target"),
    [
        ('location = "new"', "new"),
        ("window.location.href='new';", "new"),
        ('<!--\n top.location.assign("https:\\/\\/example.com\\/docs\\/new") // go\n//-->', "new"),
        ('location.replace("new" + location.search + location.hash);', "new?v=2"),
        ("var url = 'n';\nurl += 'ew';\nwindow.location.replace(url)", "new"),
        ('window.onload = function () { setTimeout(() => { location.href = "new"; }, 3000) };', "new"),
        ('setTimeout(() => location.replace("new"), 0)', "new"),
    ],
)
def test_a_stub_is_followed(script, target):
    assert script_redirect(f"<script>{script}</script>", URL) == DOCS + target


@pytest.mark.parametrize(
    "script",
    [
        'if (!localStorage.token) location = "login"',
        'function out() { location = "login" }',
        'document.cookie = "ok=1"; location = "new"',
        'location = "new/" + navigator.language',
        'location = "new/" + page',
        '// location = "new"',
        'setTimeout(function () { location = "expired" }, 1800000)',
        'location = "#/home"',
        'location = "?v=2"',
        'location = "javascript:go()"',
        'location = "file:///etc/hosts"',
    ],
)
def test_a_script_that_does_more_or_goes_nowhere_is_left_to_the_browser(script):
    assert script_redirect(f"<script>{script}</script>", URL) == ""


def test_a_script_that_a_browser_would_not_run_is_no_stub():
    move = '<script>location = "old-browser"</script>'
    for html in (f"<!--[if IE]>{move}<![endif]-->", move.replace("<script", "<script nomodule")):
        assert script_redirect(html, URL) == ""


@pytest.mark.parametrize(
    ("html", "fragment", "source"),
    [
        ("<script>const ui = SwaggerUIBundle({\n url: 'api.json',\n oauth2RedirectUrl: a})</script>", "", "api.json"),
        ('<script>SwaggerUIBundle({url: "sample.json", "configUrl": "/config"})</script>', "", None),
        ('<script>SwaggerUIBundle({urls: [{url: "a.json", name: "a"}]})</script>', "", None),
        ('<script>SwaggerUIBundle({url: "v" + version + ".json"})</script>', "", None),
        ('<script src="swagger-initializer.js"></script>', "", "swagger-initializer.js"),
        ('<redoc spec-url="api.yaml"></redoc>', "", "api.yaml"),
        ('<base href="v1/"><script>Redoc.init("api.yaml", {})</script>', "", "v1/api.yaml"),
        ('<elements-api apiDescriptionUrl="api.yaml"></elements-api>', "", "api.yaml"),
        ('<redoc spec-url="file:///api.yaml"></redoc>', "", None),
        ('<link rel="alternate" type="text/markdown" href="index.md">', "", "index.md"),
        ("<script>window.$docsify = {name: 'x'}</script>", "", "README.md"),
        ("<script>window.$docsify = {homepage: 'home.md'}</script>", "/", "home.md"),
        ("<script>window.$docsify = {homepage: 'home.md'}</script>", "/zh/", "zh/README.md"),
        ("<script>window.$docsify = {basePath: 'md/'}</script>", "/a/start?id=x", "md/a/start.md"),
        ("<script>window.$docsify = {basePath: root}</script>", "/start", None),
        ("<script>window.$docsify = {alias: {'/start': '/other'}}</script>", "/start", None),
        ("<script>window.$docsify = {}</script>", "/https://example.org/x", None),
        ('<div id="root"></div><script src="app.js"></script>', "", None),
    ],
)
def test_the_source_of_a_shell(html, fragment, source):
    pointer = source_of(html, f"{DOCS}#{fragment}")
    assert (pointer and pointer.url) == (source and DOCS + source)


def test_swagger_ui_may_be_told_its_file_by_the_address():
    assert source_of("<script>SwaggerUIBundle({url: 'a.json'})</script>", f"{DOCS}?url=b.json") is None


_PIECES = ["location", "=", "a", "+", "+=", "'x'", '"', "(", ")", "{", "}", ";", "/*", "//", "\n", "url:", "$docsify"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*_PIECES, "setTimeout(()=>", ",1)", "'//['", "SwaggerUIBundle("]), max_size=20))
def test_any_script_gives_a_web_address_or_nothing(pieces):
    html = f"<script>{''.join(pieces)}</script>"
    pointer = source_of(html, URL)
    assert script_redirect(html, URL)[:4] in ("", "http")
    assert pointer is None or pointer.url.startswith("http")


@pytest.mark.parametrize("piece", ["/*", "a+=a;", "`", '"\\/', "url ", "<script>location</script>"])
def test_hostile_scripts_are_quick(piece):
    started = time.process_time()
    for length in (3900, 200_000):
        html = f"<script>a='location $docsify';{piece * (length // len(piece))}</script>"
        script_redirect(html, URL)
        source_of(html, URL)
    assert time.process_time() - started < 2


def test_a_grid_that_the_browser_has_drawn_awaits_nothing():
    html = '<table id="source"></table><script src="grid.js"></script>'
    rows = Document("| Pier | Boats |\n| --- | --- |\n| North | 4 |")
    assert awaits_scripts(Evidence(rows, html=html))
    assert not awaits_scripts(Evidence(rows, html=html, scripts_ran=True))
