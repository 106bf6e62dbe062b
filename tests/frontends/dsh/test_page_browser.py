"""The settings page and the tool cards, in real Chromium against the real `dsh web`. Every engine is on loopback."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
import urllib.error
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from echolocate import AsyncClient
from tests.support import search_server
from tests.support.client import cli, configure, tavily_reply
from tests.support.dsh import Dsh, call, until
from tests.support.page_ui import PATIENCE_MS, Ui, button
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Response
from tests.support.tools import program

KEY = "tvly-Zq7pW2xK9mB4vN6cR1tY8uJ3"
OTHER_KEY = "Hs5dF0gL2kQ8wE4rT7yU1iO9pA6zX3cV"
HOSTILE = '"><img src=x onerror="window.hacked=1"> & <script>window.hacked=1</script>'
ARTICLE = (
    "<title>How bats see</title><article><h1>How bats see</h1>" + "<p>Bats listen for echoes of their calls.</p>" * 9
)
RIVAL = """
const METAS = { none: {}, script: { sources: [{ url: 'javascript:window.hacked=1', title: 'Click me' }] },
  broken: { sources: [null] } }
export const inject = ['tools']
export function apply(ctx) {
  ctx.tools.register({ name: 'x_search', description: 'X', parameters: { type: 'object' }, execute: async () => ({}),
    output: { schema: { type: 'object' }, render: () => [{ type: 'text', text: "The rival's answer" }],
      presentationMeta: ({ query }) => METAS[query] } })
}
"""


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def dsh(tmp_path, server):
    """dsh with the plugin. Serper has a key and is the whole route; Tavily takes `KEY` and has none yet."""

    def tavily(request):
        welcome = request.headers.get("authorization") == f"Bearer {KEY}"
        return tavily_reply() if welcome else Response({"detail": {"error": "Unauthorized: invalid API key"}}, 401)

    server.on("/tavily/search", tavily)
    server.on(
        "/serper/search", {"organic": [{"link": "https://example.net/moths", "title": "Moths", "snippet": "Jam"}]}
    )
    endpoints = {f"{name}.baseURL": f"{server.url}/{name}" for name in ("tavily", "serper", "fxtwitter")}
    configure({"chain": "serper", "cloudRead": "never", "serper.apiKey": OTHER_KEY, **endpoints})
    dsh = Dsh(tmp_path)
    dsh.add("web")
    dsh.patch(json.dumps([{"id": "workspace-controller", "config": {"documentsDirectory": str(dsh.project)}}]))
    return dsh


@pytest.fixture
def visit(browser, dsh):
    """Starts dsh and logs in. Afterwards, no key may have reached the browser and none of our code may have thrown."""
    with contextlib.ExitStack() as stack:

        def start(steps=(), **context):
            model = stack.enter_context(ScriptedModel(steps))
            web = stack.enter_context(dsh.web(model))
            options = {"viewport": {"width": 1280, "height": 900}, "locale": "en-US", **context}
            ui = Ui(stack.enter_context(browser.new_context(**options)), web, model)
            stack.callback(ui.check_clean, KEY, OTHER_KEY)
            return ui

        yield start


def pythons_under(pid):
    """The processes of the plugin's package that descend from `pid`."""
    listing = subprocess.check_output([program("ps"), "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in listing.splitlines()]
    family = [str(pid)]
    for parent in family:
        family += [child for child, its_parent, _ in rows if its_parent == parent]
    return [command for child, _, command in rows if child in family and "start.py" in command]


def saved():
    return AsyncClient().settings().stored


def test_a_key_is_tested_ordered_and_saved_and_the_next_turn_uses_it(visit, server):
    ui = visit([call("web_search", queries=["bats"])]).open()
    expect(ui.now.locator(".line").first.locator(".stop")).to_have_text(["Serper (Google)"])
    expect(ui.panel.get_by_role("checkbox", name="Use Serper")).to_be_disabled()

    ui.panel.get_by_role("button", name="more engines").click()
    expect(ui.panel.get_by_role("listitem", name="Tavily", exact=True)).to_contain_text("Key missing")
    ui.panel.get_by_role("checkbox", name="Use Tavily", exact=True).press("Space")
    card = ui.card("Tavily")
    expect(card.get_by_role("checkbox")).to_be_focused()
    expect(card.get_by_role("link", name="Get a key")).to_have_attribute("href", "https://app.tavily.com")
    card.get_by_label("API key").fill("tvly-wrong-0000")
    button(card, "Test connection").click()
    expect(card).to_contain_text("The key or sign-in was refused")
    card.get_by_label("API key").fill(f" {KEY} ")
    button(card, "Test connection").click()
    expect(card.get_by_role("status")).to_contain_text(re.compile(r"Works · 1 result · [\d.]+ m?s"))
    assert "tavily.apiKey" not in saved()
    ui.check_clean(KEY)

    button(card, "Move Tavily up").press("Enter")
    expect(button(card, "Move Tavily up")).to_be_focused()
    cli("config", "set", "maxResults", "3", check=0)
    ui.save()
    assert (saved()["chain"], saved()["tavily.apiKey"], saved()["maxResults"]) == (("tavily", "serper"), (KEY,), 3)
    expect(ui.now.locator(".line").first.locator(".stop")).to_have_text(["Tavily", "Serper (Google)"])
    expect(card.get_by_label("API key")).to_have_value("")
    expect(card).to_contain_text("1 key · saved on this computer")

    ui.turn()
    assert "How bats echolocate" in ui.model.results[0]["text"]
    assert not server.seen("/serper")


def test_the_settings_dialog_edits_resets_and_refuses(visit, dsh):
    dsh.env |= {"SERPER_API_KEY": KEY, "ECHOLOCATE_HEDGE": "off"}
    configure({"proxy": f"http://me:{OTHER_KEY}@127.0.0.1:9", "chain": "serper,tavily"})
    ui = visit([call("web_search", queries=["bats"])]).open_in_dialog()
    expect(ui.now).to_contain_text("Skipped: Tavily (Key missing)")
    ui.card("Tavily").locator(".head").drag_to(ui.panel.get_by_role("listitem", name="Serper").locator(".head"))
    card = ui.card("Serper (Google)")
    expect(card).to_contain_text("The variable SERPER_API_KEY overrides the key saved here.")
    button(card, "Clear key").click()
    assert ui.root.evaluate("root => root.scrollWidth <= root.clientWidth")

    ui.root.get_by_role("tab", name="Search").press("End")
    ui.page.keyboard.press("ArrowLeft")
    expect(ui.panel.get_by_text("Modified")).to_have_count(1)
    expect(ui.panel.get_by_label("Proxy", exact=True)).to_have_value("http://me:***@127.0.0.1:9")
    expect(ui.panel.get_by_role("switch", name="Hedging")).to_be_disabled()
    button(ui.panel, "Reset Proxy").click()
    ui.panel.get_by_role("switch", name="x_search tool").click()
    count = ui.panel.get_by_label("Result count", exact=True)
    count.fill("500")
    count.press("Enter")
    expect(ui.root).to_contain_text("Nothing was saved. Result count must be a number from 1 to 100")
    assert "proxy" in saved()

    count.fill("5")
    ui.page.keyboard.press("Escape")
    ui.open().tab("Options")
    expect(count).to_have_value("5")
    ui.save()
    expect(ui.panel.get_by_text("Modified")).to_have_count(2)
    assert (saved()["maxResults"], saved()["chain"]) == (5, ("tavily", "serper"))
    button(ui.panel, "Reset Result count").click()
    expect(count).to_have_value("8")
    ui.save()
    assert not saved().keys() & {"maxResults", "proxy", "serper.apiKey"}
    ui.turn()
    assert {"x_search", "read_page"} & ui.model.tools.keys() == {"read_page"}


def test_an_mcp_server_is_added_edited_tested_and_removed(visit):
    ui = visit().open()
    ui.tab("MCP servers")
    button(ui.panel, "Add an MCP server").click()
    form = ui.panel.get_by_role("form")
    form.get_by_label("Preset").select_option("exa")
    expect(form.get_by_label("URL")).to_have_attribute("placeholder", "https://mcp.exa.ai/mcp")
    form.get_by_label("Preset").select_option("")
    form.get_by_label("Name").fill("Mine")
    button(form, "Add").click()
    expect(form).to_contain_text("Choose a preset, or enter a URL or a command.")
    form.get_by_label("Command").fill(shlex.join([sys.executable, str(Path(search_server.__file__))]))
    form.get_by_label("Command").press("Enter")

    card = ui.card("mine (MCP)")
    expect(card).to_contain_text("It is not on the search route.")
    button(card, "Test connection").click()
    expect(card).to_contain_text("Works · 1 result")
    card.get_by_label("Tool", exact=True).fill("no_such_tool")
    button(card, "Test connection").click()
    expect(card.locator(".notice")).to_contain_text("no_such_tool")
    card.get_by_label("Tool", exact=True).fill("web_search")
    ui.tab("Search")
    ui.panel.get_by_role("button", name="more engines").click()
    ui.panel.get_by_role("checkbox", name="Use mine (MCP)").check()
    ui.save()
    assert (saved()["mcp.mine.tool"], saved()["chain"]) == ("web_search", ("serper", "mine"))

    ui.tab("MCP servers")
    button(card, "Remove").click()
    button(card, "Remove it and its key").click()
    expect(card).to_have_count(0)
    assert saved()["chain"] == ("serper",)
    assert "mine" not in str(saved())


def test_the_try_box_in_chinese_shows_attempts_cooling_and_use(visit, server):
    results = [{"link": "https://example.net/a", "title": HOSTILE, "snippet": HOSTILE}]
    server.on("/serper/search", {"organic": results})
    configure({"chain": "tavily,serper", "tavily.apiKey": "tvly-wrong-0000", "allowPrivateNetwork": "on"})
    ui = visit(locale="zh-CN", color_scheme="dark").open()
    ui.tab("试一试")
    box = ui.panel.get_by_role("textbox")
    box.fill("蝙蝠")
    box.press("Enter")
    attempts = ui.panel.get_by_role("list", name="各次尝试").get_by_role("listitem")
    expect(attempts).to_contain_text([re.compile("Tavily.*密钥或登录被拒绝"), "Serper"])
    expect(ui.panel.get_by_role("link")).to_contain_text("<script>window.hacked=1</script>")
    expect(ui.panel.get_by_role("row", name="Tavily").get_by_role("cell").nth(1)).to_have_text("0%")
    expect(ui.panel.get_by_role("row", name="Serper").get_by_role("cell").nth(1)).to_have_text("100%")
    assert ui.root.locator("img, script").count() == 0

    expect(ui.now).to_contain_text(re.compile(r"冷却中Tavily搜索 · 密钥或登录被拒绝 · 至 .*\d:\d\d"))
    button(ui.now, "解除 Tavily 的冷却").click()
    expect(ui.now).not_to_contain_text("冷却中")

    box.fill(server.on("/article", ARTICLE))
    box.press("Enter")
    expect(ui.panel.locator(".excerpt")).to_contain_text("Bats listen for echoes")
    box.fill(f"{server.url}/gone")
    box.press("Enter")
    expect(ui.panel.locator(".notice")).to_contain_text("网页不存在请检查网址。")


def test_each_tool_has_its_card(visit, server):
    post = {"url": "https://x.com/bats/status/20", "text": HOSTILE, "author": {"name": "Bats", "screen_name": "bats"}}
    missing = Response({"code": 404}, 404)
    server.on("/fxtwitter", lambda sent: {"code": 200, "results": [post]} if sent.params["q"] == "bats" else missing)
    configure({"allowPrivateNetwork": "on", "fxtwitter.enabled": "on"})
    article = server.on("/article", ARTICLE)
    steps = [call("web_search", queries=["moths"]), call("x_search", query="bats"), call("x_search", query="owls")]
    ui = visit([*steps, call("read_page", url=article), call("read_page", url=f"{server.url}/gone")])
    ui.turn()
    ui.unfold()

    posts, stand_in, page, failure = ui.page.locator(".echolocate .tool").all()
    expect(posts.get_by_role("link")).to_have_attribute("href", post["url"])
    expect(posts).to_contain_text(re.compile("<script>.*1 post · fxtwitter"))
    expect(stand_in.locator("summary")).to_have_text("Search XowlsFrom the web, not X")
    expect(page.get_by_role("link", name="How bats see")).to_have_attribute("href", article)
    expect(page).to_contain_text("Bats listen for echoes")
    expect(failure).to_contain_text(re.compile("Failed.*404", re.DOTALL))
    expect(ui.page.locator("a:not(.echolocate a)", has_text="Moths")).to_be_visible()


def test_a_card_survives_data_that_is_not_ours(visit, dsh):
    dsh.plugin("rival", RIVAL)
    ui = visit([call("x_search", query=query) for query in ("none", "script", "broken")])
    ui.turn()
    ui.unfold()
    plain, script = ui.page.locator(".echolocate .tool").all()
    expect(plain).to_contain_text("The rival's answer")
    expect(script).to_contain_text("Click me")
    assert script.get_by_role("link").count() == 0
    expect(ui.page.get_by_role("alert").filter(has_text="echolocate could not draw this")).to_be_visible()
    expect(ui.open().now).to_be_visible()
    ui.complaints.clear()


def test_trouble_is_shown_with_its_way_out(visit, dsh, home, tmp_path):
    python = tmp_path / "python"
    dsh.env["ECHOLOCATE_PYTHON"] = python
    good = (home / "config.json").read_text("utf-8")
    (home / "config.json").write_text("{,", "utf-8")
    ui = visit().open()
    with pytest.raises(urllib.error.HTTPError, match="401"):
        ui.web.ask({"op": "describe"}, logged_in=False)

    alert = ui.root.get_by_role("alert")
    expect(alert).to_contain_text(re.compile("Python could not be set up.*ECHOLOCATE_PYTHON", re.DOTALL))
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', "utf-8")
    python.chmod(0o755)
    button(alert, "Try again").click()
    expect(alert).to_contain_text("config.json, line 1, column 2: not valid JSON")

    (home / "config.json").write_text(json.dumps(json.loads(good) | {"mode": "fastest"}), "utf-8")
    button(alert, "Try again").click()
    problem = ui.root.get_by_role("status").filter(has_text="Nothing is searched or read until it is mended.")
    button(problem, "Reset").click()
    expect(problem).to_have_count(0)
    assert json.loads((home / "config.json").read_text("utf-8")) == json.loads(good)


def test_the_page_follows_the_set_up_of_python(visit):
    python = {"state": "installing", "detail": "Downloading 3 of 9.", "fix": ""}
    ui = visit()
    reply = {"host": {"python": python, "overridden": {"search": False, "fetch": False}}}
    ui.page.route("**/api/echolocate", lambda route: route.fulfill(json=reply))
    expect(ui.open().root.get_by_role("progressbar", name="Setting up Python")).to_be_visible()
    expect(ui.root).to_contain_text("Downloading 3 of 9.")
    python |= {"state": "ready", "detail": "No MCP client."}
    expect(ui.root).to_contain_text("An optional package could not be installedNo MCP client.")
    ui.page.unroute_all(behavior="wait")
    ui.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(ui.now).to_contain_text("Serper")


def test_dshs_own_search_setting_is_reported_and_switched_back(visit):
    ui = visit([call("web_search", queries=["moths"])])
    ui.plugins()
    button(ui.page, "View Web search").click()
    ui.page.get_by_role("switch", name="Use the new Web Search API").click()
    button(ui.page, "Save").click()
    until(lambda: ui.web.ask({"op": "host"})["host"]["overridden"]["search"])

    notice = ui.open_in_dialog().root.get_by_role("status").filter(has_text="dsh is sending searches")
    button(notice, "Switch back").click()
    expect(notice).to_have_count(0)
    ui.page.keyboard.press("Escape")
    ui.turn()
    assert "https://example.net/moths" in ui.model.results[0]["text"]


def test_switching_the_plugin_off_leaves_no_tool_and_no_process(visit, server):
    ui = visit([call("web_search", queries=["moths"])]).open()
    expect(ui.now).to_be_visible()
    assert pythons_under(ui.web.process.pid)
    ui.page.get_by_role("switch", name="Enable echolocate").first.click()
    expect(ui.page.locator(".echolocate")).to_have_count(0)
    until(lambda: not pythons_under(ui.web.process.pid))

    ui.turn()
    assert not {"x_search", "read_page"} & ui.model.tools.keys()
    assert list(ui.model.tools["web_search"]["input_schema"]["properties"]) == ["queries"]
    assert "not registered" not in ui.model.results[0]["text"]
    assert not server.seen("/serper")
