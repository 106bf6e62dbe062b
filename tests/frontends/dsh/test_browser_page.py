"""The settings page, in real Chromium against the real `dsh web`. Every engine is on loopback."""

import json
import re
import shlex
import sys

import pytest
from playwright.sync_api import expect

from echolocate.engines import discover
from echolocate.engines.kit.declaration import Group
from echolocate.engines.mcp.servers import PRESETS
from tests.engines.contract import case_of
from tests.frontends.dsh.hosts import ARTICLE, HOSTILE, KEY, OTHER_KEY, processes_under, saved
from tests.support import search_server
from tests.support.client import configure, tavily_reply
from tests.support.dsh import call
from tests.support.page_ui import button
from tests.support.programs import block_until
from tests.support.server import HANG, Response

FREE = [engine for engine in discover().values() if engine.group is Group.FREE]
STDIO = shlex.join([sys.executable, search_server.__file__])
ENDPOINTS = [f"{name}.baseURL" for name in ("tavily", "serper", "fxtwitter")]
SERVER = {"mcp.mine.url": "http://127.0.0.1:9/mcp"}
MARKED_UP = (
    "<title>How bats see</title><article><h1>How bats see</h1>"
    + '<p>Bats <b>listen</b> for <a href="/echo">echoes</a> of their calls, with <code>ears_2</code>.</p>' * 9
    + "<table><tr><th>Bat<th>kHz<tr><td>Noctule<td>20</table></article>"
)


@pytest.fixture
def ui(stage):
    return stage.window()


def steps(ui, route="Search"):
    return ui.route(route).locator(".step")


def run_in_try_box(ui, text):
    box = ui.panel.get_by_role("textbox").first
    box.fill(text)
    box.press("Enter")


# Routes


def test_from_the_defaults_an_engine_with_a_key_goes_first_and_nothing_is_lost(ui, server):
    configure({"chain": None, "cloudRead": None, "serper.apiKey": None} | dict.fromkeys(ENDPOINTS))
    ui.open()
    expect(steps(ui, "X")).to_have_text(["FxTwitter"])
    others = [steps(ui, route).all_inner_texts() for route in ("Reading", "X")]
    ui.show_all()
    ui.switch("Tavily").press("Space")
    card = ui.panel.get_by_role("listitem", name="Tavily", exact=True)
    expect(card.get_by_label("API key")).to_be_focused()
    expect(ui.switch("Tavily")).not_to_be_checked()
    expect(card.get_by_role("link", name="Get a key")).to_have_attribute("href", "https://app.tavily.com")
    card.get_by_label("Endpoint").fill(f"{server.url}/tavily")
    card.get_by_label("API key").fill("tvly-wrong-0000")
    button(card, "Test connection").click()
    expect(card).to_contain_text("The key or sign-in was refused")
    card.get_by_label("API key").fill(f" {KEY} ")
    button(card, "Test connection").click()
    expect(card.get_by_role("status")).to_contain_text(re.compile(r"Works · 1 result · [\d.]+ m?s"))

    button(card, "Save and use").click()
    expect(ui.bar).to_contain_text("Queries can also go to 127.0.0.1.")
    expect(ui.bar).not_to_contain_text("stops")
    assert "tavily.apiKey" not in saved()
    ui.agree()
    assert "chain" not in saved()
    expect(steps(ui).first).to_have_text("Tavily")
    expect(ui.switch("Tavily")).to_be_checked()
    expect(steps(ui, "X")).to_have_text(others[1])
    assert set(others[0]) <= set(steps(ui, "Reading").all_inner_texts())
    expect(card.get_by_label("API key")).to_have_value("")
    ui.turn(call("web_search", queries=["bats"]))
    assert "How bats echolocate" in ui.model.results[0]["text"]


def test_rows_are_moved_by_keyboard_and_by_dragging_and_the_order_is_reset(ui):
    configure({"chain": None, "tavily.apiKey": KEY, "fxtwitter.baseURL": None})
    ui.open()
    button(ui.panel, "Move Free engines up").press("Enter")
    expect(ui.bar).to_contain_text("X: no engine is left.")
    ui.page.keyboard.press("Escape")
    expect(button(ui.panel, "Move Free engines up")).to_be_focused()
    assert "chain" not in saved()
    ui.page.keyboard.press("Enter")
    ui.agree()
    expect(steps(ui)).to_have_text(["Tavily", "Free engines", "Serper (Google)"])
    expect(button(ui.panel, "Move Free engines up")).to_be_focused()
    heads = ui.panel.locator(".head")
    heads.first.evaluate("head => head.scrollIntoView({ block: 'center' })")  # clear of the bar
    heads.nth(2).drag_to(heads.first)
    expect(steps(ui)).to_have_text(["Serper (Google)", "Tavily", "Free engines"])
    button(ui.panel, "Reset to automatic").click()
    ui.agree()
    assert "chain" not in saved()


def test_the_top_shows_the_route_that_the_next_call_takes(ui, server, stage):
    server.on("/brave", case_of(discover()["brave"]).results)
    brave = {"brave.apiKey": KEY, "brave.baseURL": f"{server.url}/brave", "brave.monthlyLimit": 1}
    configure({"chain": "brave,tavily,serper", "readChain": "local,jina", "tavily.baseURL": None, **brave})
    ui.open()
    expect(steps(ui)).to_have_text(["Brave Search", "Serper (Google)"])
    expect(steps(ui, "Reading")).to_have_count(1)
    expect(ui.route("Reading")).to_contain_text(re.compile("Passed over: Jina.* · Cloud reading is off"))
    ui.tab("Try it")
    run_in_try_box(ui, "how bats echolocate")
    expect(steps(ui)).to_have_text(["Serper (Google)"])
    expect(ui.route("Search")).to_contain_text("Passed over: Brave Search · Monthly limit reached")

    button(ui.route("Search"), "Search › Tavily › API key").click()
    tavily = ui.panel.get_by_role("listitem", name="Tavily", exact=True)  # the link itself opens its card
    expect(tavily.get_by_label("API key")).to_be_focused()

    config = stage.home / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text("utf-8")) | {"chain": ["serpre"]}), "utf-8")
    ui.refresh()
    expect(ui.root).to_contain_text("Nothing is searched or read until it is mended.")
    expect(ui.now.locator(".step")).to_have_count(0)
    button(ui.root.locator(".notice"), "Reset").click()
    expect(ui.bar).to_contain_text(re.compile("can also go to .*Keenable"))
    ui.agree()
    expect(steps(ui).last).to_have_text("Free engines")


def test_a_switch_acts_on_what_was_set_elsewhere_and_can_be_undone(ui):
    configure({"engine": "tavily", "tavily.apiKey": KEY})
    expect(ui.open().switch("Tavily")).to_be_checked()
    configure({"chain": "tavily,serper"})
    ui.switch("Tavily").press("Space")
    expect(ui.bar).to_contain_text("Search: stops using Tavily.")
    expect(steps(ui)).to_have_text(["Serper (Google)"])
    expect(ui.switch("Tavily")).to_be_focused()
    button(ui.bar, "Undo").click()
    expect(ui.switch("Tavily")).to_be_checked()
    assert (saved()["engine"], saved()["chain"]) == ("tavily", ("tavily", "serper"))


def test_single_mode_is_a_choice_of_one(ui):
    configure({"tavily.apiKey": KEY})
    ui.open().panel.get_by_label("Mode", exact=True).select_option("single")
    ui.switch("Tavily", "radio").press("Space")
    expect(ui.panel.get_by_role("radio", checked=True)).to_have_accessible_name("Use Tavily")
    ui.turn(call("web_search", queries=["bats"]))
    assert "via tavily" in ui.model.results[0]["text"]


def test_the_only_engine_stays_on_and_the_page_says_why(ui):
    ui.open().switch("Serper (Google)").click()
    expect(ui.bar).to_contain_text("This route needs one engine at least.")
    expect(ui.switch("Serper (Google)")).to_be_checked()


def test_the_reading_tab_tests_by_reading_and_switches_for_reading_alone(ui, server):
    reading = case_of(discover()["exa-free"]).reading
    configure({"chain": None, "cloudRead": None, "exa-free.baseURL": server.on("/exa", reading.page)})
    label = discover()["exa-free"].description.label.en
    ui.open().tab("Reading")
    ui.card("Free engines")
    button(ui.card(label), "Test connection").click()
    expect(ui.card(label)).to_contain_text("Works · read a page")
    assert b"fetch" in server.seen("/exa")[0].body
    ui.switch(label).press("Space")
    expect(ui.bar).to_contain_text(f"Reading: stops using {label}.")
    expect(ui.switch(label)).to_be_focused()
    ui.tab("Search")
    ui.card("Free engines")
    expect(ui.switch(label)).to_be_checked()


def test_each_free_engine_is_tested_and_everything_is_checked(ui, server):
    for engine in FREE:
        configure({f"{engine.id}.baseURL": server.on(f"/{engine.id}", case_of(engine).results)})
    configure({"chain": "tavily,free", "tavily.apiKey": f"{KEY}x", "serper.apiKey": None})
    ui.open().card("Free engines")
    for engine in FREE:
        card = ui.card(engine.description.label.en)
        button(card, "Test connection").click()
        expect(card).to_contain_text("Works · 1 result")
    ui.switch(FREE[0].description.label.en).click()
    expect(ui.bar).to_contain_text(f"Search: stops using {FREE[0].description.label.en}.")

    ui.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(ui.now, "Check everything").click()
    probes = ui.now.get_by_role("list", name="Check everything").get_by_role("listitem")
    expect(probes.filter(has_text=re.compile(r"^Search · Tavily(?! \()"))).to_contain_text(
        "The key or sign-in was refused"
    )
    expect(probes.filter(has_text="Works · ").filter(has_text="Search · ")).to_have_count(len(FREE) - 1)
    button(ui.now, "Copy the report").click()
    expect(ui.now).to_contain_text("Copied.")
    report = ui.page.evaluate("navigator.clipboard.readText()")
    assert "tavily" in report
    assert KEY[5:] not in report


# Saving


def test_a_card_is_saved_whole_or_not_at_all(ui):
    ui.open().tab("Options")
    results = ui.panel.get_by_role("form", name="Results")
    count = results.get_by_label("Result count", exact=True)
    count.fill("500")
    results.get_by_label("Snippet length", exact=True).fill("1,000")
    ui.page.keyboard.press("Enter")
    expect(count).to_have_accessible_description(re.compile("Result count must be a number from 1 to 100"))
    expect(count).to_be_focused()
    ui.panel.get_by_role("switch", name="x_search tool").click()
    expect(ui.bar).to_contain_text("Saved")
    assert (saved()["xSearchTool"], "truncateChars" in saved()) == (False, False)

    # What is typed outlives the page, and shows in the Settings dialog too.
    ui.open_in_dialog().tab("Options")
    expect(count).to_have_value("500")
    count.fill("5")
    button(results, "Save").click()
    button(ui.panel, "Reset Result count").click()
    expect(count).to_have_value("8")
    assert (saved()["truncateChars"], "maxResults" in saved()) == (1000, False)
    ui.page.keyboard.press("Escape")
    ui.turn(call("web_search", queries=["bats"]))
    assert {"x_search", "read_page"} & ui.model.tools.keys() == {"read_page"}


def test_nothing_moves_while_one_types(ui):
    configure({"chain": None})
    ui.open().show_all()
    key = ui.card("Brave Search").get_by_label("API key")
    key.click()
    places = "root => [...root.querySelectorAll('input, button')].map((one) => one.getBoundingClientRect().y)"
    before, requests = ui.root.evaluate(places), len(ui.replies)
    configure({"tavily.apiKey": KEY})
    key.press_sequentially(KEY)
    ui.page.evaluate("dispatchEvent(new Event('focus')), new Promise((done) => setTimeout(done, 500))")
    assert (ui.root.evaluate(places), len(ui.replies)) == (before, requests)


def test_what_is_typed_survives_a_broken_file(ui, stage):
    ui.open().tab("Options")
    count = ui.panel.get_by_label("Result count", exact=True)
    count.fill("5")
    config = stage.home / "config.json"
    good = config.read_bytes()
    config.write_text("{,")
    count.press("Enter")
    expect(ui.bar).to_contain_text("line 1, column 2")
    config.write_bytes(good)
    count.press("Enter")
    expect(ui.bar).to_contain_text("Saved")
    assert saved()["maxResults"] == 5


def test_a_broken_file_is_explained_in_chinese(stage):
    ui = stage.window("zh-CN", color_scheme="dark").open()
    (stage.home / "config.json").write_text("{,")
    ui.refresh()
    expect(ui.root.get_by_role("alert")).to_contain_text("第 1 行第 2 列：不是有效的 JSON")


def test_the_keyboard_keeps_its_focus_in_view_and_a_reload_warns(ui):
    ui.page.set_viewport_size({"width": 900, "height": 500})
    ui.open().tab("Options")
    ui.panel.get_by_role("switch", name="Cache").click()
    expect(ui.bar).to_contain_text("Saved")
    ui.panel.get_by_label("Result count", exact=True).fill("5")
    covered = """bar => { const { top, bottom } = document.activeElement.getBoundingClientRect()
        return top < 0 || bottom > bar.getBoundingClientRect().top }"""
    for _ in range(12):
        ui.page.keyboard.press("Tab")
        assert not ui.bar.evaluate(covered)
    with ui.page.expect_event("dialog") as asked:
        ui.page.once("dialog", lambda dialog: dialog.dismiss())
        ui.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"


# MCP servers


def test_a_stdio_server_is_added_tested_and_removed_with_its_process(ui):
    def running():
        return processes_under(ui.web.process.pid, "search_server.py")

    ui.open().tab("MCP servers")
    button(ui.panel, "Add an MCP server").click()
    form = ui.panel.get_by_role("form")
    form.get_by_label("Name").fill("Mine")
    button(form, "Add").click()
    expect(form).to_contain_text("Choose a preset, or enter a URL or a command.")
    command = form.get_by_label("Command")
    command.fill("no-such-program --stdio")
    command.press("Enter")
    expect(command).to_have_accessible_description(re.compile("no-such-program is not installed"))
    command.fill(STDIO)
    command.press("Enter")

    card = ui.card("mine (MCP)")
    expect(ui.switch("mine (MCP)")).not_to_be_checked()
    expect(card.get_by_label("Command", exact=True)).to_have_value(STDIO)
    button(card, "Test connection").click()
    expect(card).to_contain_text("Works · 1 result")
    assert running()
    button(card, "Remove").click()
    expect(card).to_have_count(0)
    block_until(lambda: not running(), 20)
    button(ui.bar, "Undo").click()
    expect(card).to_have_count(1)


def test_a_path_in_a_command_is_shown_and_a_servers_host_is_named(ui):
    command = "sh /home/wang/Projects/McpSearch2024/dist/Server9x.js"
    configure({"mcp.mine.command": command, "mcp.wiki.url": "https://wiki.corp.example/mcp", "chain": "wiki"})
    expect(ui.open().route("Search")).to_contain_text("wiki.corp.example")
    ui.tab("MCP servers")
    expect(ui.card("mine (MCP)").get_by_label("Command", exact=True)).to_have_value(command)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_added_and_answers(ui, preset):
    ui.open().tab("MCP servers")
    button(ui.panel, "Add an MCP server").click()
    form = ui.panel.get_by_role("form")
    form.get_by_label("Preset").select_option(preset)
    declared = PRESETS[preset]
    with search_server.over_http([declared["tool"]]) as remote:
        if "url" in declared:
            expect(form.get_by_label("URL")).to_have_attribute("placeholder", declared["url"])
            form.get_by_label("URL").fill(remote.url)
        if "auth" in declared:
            form.get_by_label("API key").fill(KEY)
        button(form, "Add").click()
        card = ui.card(f"{preset}-mcp (MCP)")
        button(card, "Test connection").click()
        expect(card).to_contain_text("Works · 1 result")
        if "url" in declared:
            header = "x-api-key" if "x-api-key" in declared["auth"] else "authorization"
            assert KEY in remote.requests[0][header]


# Logins


def test_a_login_is_imported_used_and_removed(ui, server):
    def wiki(request):
        return ARTICLE if OTHER_KEY in request.headers.get("cookie", "") else Response("Who are you?", 401)

    url = server.on("/wiki", wiki)
    configure({"allowPrivateNetwork": "on"})
    ui.open().tab("Try it")
    run_in_try_box(ui, url)
    button(ui.panel, "Reading › Logins").click()
    site = ui.panel.get_by_label("The site to sign in to")
    expect(site).to_be_focused()
    site.fill(server.url)
    with ui.page.expect_file_chooser() as chooser:
        button(ui.panel, "Import cookies.txt").press("Enter")
    cookies = f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{OTHER_KEY}\n".encode()
    chooser.value.set_files({"name": "cookies.txt", "mimeType": "text/plain", "buffer": cookies})
    login = ui.panel.get_by_role("listitem", name=server.url)
    expect(login).to_contain_text("added")
    ui.tab("Try it")
    run_in_try_box(ui, url)
    expect(ui.panel).to_contain_text("Bats find moths")
    ui.tab("Reading")
    button(login, "Log out").click()
    expect(login).to_have_count(0)


# Trying, cooling and use


def test_clear_acts_once_and_on_one_key(ui):
    configure({"chain": "tavily,serper", "tavily.apiKey": "tvly-wrong-0001,tvly-wrong-0002"})
    ui.open().tab("Try it")
    run_in_try_box(ui, "moths")
    expect(ui.route("Search").get_by_role("button", name="Clear the cooldown")).to_have_count(2)
    button(ui.now, "Clear the cooldown of Tavily (key 1)").dblclick()
    expect(button(ui.now, "Clear the cooldown of Tavily (key 1)")).to_have_count(0)
    ui.refresh()
    expect(button(ui.now, "Clear the cooldown of Tavily (key 2)")).to_be_visible()


def test_hangs_count_against_an_engine(ui, server):
    answers = iter([case_of(discover()["bocha"]).results])
    bocha = {"bocha.apiKey": KEY, "bocha.baseURL": server.on("/bocha", lambda _: next(answers, HANG))}
    configure({"chain": "bocha,serper", "cooldown": "off", **bocha})
    ui.open().tab("Try it")
    calls = ui.panel.get_by_role("row", name="Bocha").get_by_role("cell")
    for count in range(1, 5):
        run_in_try_box(ui, "how bats echolocate")
        expect(calls.first).to_have_text(str(count))
    expect(calls).to_contain_text(["4", "1", "3", "0"])


def test_the_try_box_in_chinese_says_why_each_engine_was_passed_over(stage, server):
    server.on("/serper/search", {"organic": [{"link": "https://example.net/a", "title": HOSTILE, "snippet": HOSTILE}]})
    configure({"chain": "tavily,serper", "tavily.apiKey": KEY, "allowPrivateNetwork": "on"})
    server.on("/tavily/search", tavily_reply() | {"results": []})
    ui = stage.window("zh-CN", color_scheme="dark").open()
    ui.tab("试一试")
    run_in_try_box(ui, "蝙蝠")
    attempts = ui.panel.get_by_role("list", name="各次尝试").get_by_role("listitem")
    expect(attempts).to_contain_text([re.compile("Tavily.*有应答，但没有找到结果"), "Serper"])
    expect(attempts.first.locator(".bar.good")).to_have_count(0)
    expect(ui.panel.get_by_role("link")).to_contain_text("<script>window.hacked=1</script>")
    assert ui.root.locator("img, script").count() == 0

    server.on("/tavily/search", Response({}, 401))
    run_in_try_box(ui, "蝙蝠")
    expect(attempts.first).to_contain_text("密钥或登录被拒绝")
    run_in_try_box(ui, "蝙蝠")
    expect(ui.panel).to_contain_text("已跳过：Tavily")
    expect(ui.now).to_contain_text(re.compile(r"已跳过：Tavily · [^A-Za-z]*至 .*\d:\d\d"))

    run_in_try_box(ui, server.on("/article", MARKED_UP))
    excerpt = ui.panel.locator(".excerpt")
    expect(excerpt).to_contain_text("Bats listen for echoes of their calls, with ears_2.")
    expect(excerpt).not_to_contain_text(re.compile(r"[#*`|\[]"))
    run_in_try_box(ui, f"{server.url}/gone")
    expect(ui.panel.locator(".notice")).to_contain_text("网页不存在")


def test_the_try_box_answers_from_a_whole_site(ui, server):
    configure({"allowPrivateNetwork": "on"})
    filler = "".join(f"<p>This guide tells of bats and their ways, in part {n}.</p>" for n in range(8))
    roosts = "<p>Noctules roost in the holes of old trees.</p>"
    server.on("/docs/roosts", f"<title>Roosts</title><article><h1>Roosts</h1>{roosts}{filler}</article>")
    start = server.on("/docs/", f'<title>Guide</title><article>{filler}<a href="/docs/roosts">Roosts</a></article>')
    ui.open().tab("Try it")
    ui.panel.get_by_label("Route to try").select_option("read")
    ui.panel.get_by_label("A question about it").fill("where noctules roost")
    ui.panel.get_by_label("Answer from the whole site").check()
    run_in_try_box(ui, start)
    expect(ui.panel.locator(".excerpt")).to_contain_text("holes of old trees")
    expect(ui.panel).to_contain_text("2 of 2 known pages read")
    expect(ui.panel.get_by_role("list", name="Attempts")).to_contain_text(re.compile("/docs/.*/docs/roosts"))
    expect(ui.panel.locator(".sources").get_by_role("link").first).to_have_attribute("href", re.compile("/docs/roosts"))


def test_a_run_in_the_try_box_can_be_stopped(ui, server):
    server.on("/serper/search", HANG)
    configure({"attemptTimeoutMs": 600_000, "timeoutMs": 600_000})
    ui.open().tab("Try it")
    run_in_try_box(ui, "moths")
    block_until(lambda: server.seen("/serper"))
    button(ui.panel, "Stop").click()
    expect(ui.panel).to_contain_text("Stopped")
    block_until(server.seen("/serper")[0].hung_up.is_set)


# Set-up and layout


def test_the_page_follows_the_installs(ui):
    ocr = {"state": "installing", "purpose": {"en": "text recognition"}, "download": "onnxruntime (16.6MiB)"}
    python = {"state": "installing", "download": "numpy (16.1MiB)", "extras": []}

    def with_our_state(route):
        reply = route.fetch().json()
        route.fulfill(json=reply | {"host": reply["host"] | {"python": python}})

    ui.page.route("**/api/echolocate", with_our_state)
    expect(ui.open().root.get_by_role("progressbar", name="Setting up Python")).to_be_visible()
    expect(ui.root).to_contain_text("Downloading numpy (16.1MiB)")
    python |= {"state": "ready", "extras": [ocr]}
    expect(ui.root.get_by_role("progressbar", name="Installing text recognition")).to_be_visible()
    ocr |= {"state": "failed", "detail": "No space left."}
    expect(ui.root).to_contain_text("Could not install text recognitionNo space left.")


def test_a_failed_set_up_is_explained_in_chinese(own_stage, tmp_path):
    own_stage.dsh.env["ECHOLOCATE_PYTHON"] = tmp_path / "absent"
    ui = own_stage.window("zh-CN")
    expect(ui.open().root).to_contain_text(re.compile("ECHOLOCATE_PYTHON 无法使用.*然后重启 dsh", re.DOTALL))


FITS = """root => {
  const box = root.getBoundingClientRect()
  const shown = [...root.querySelectorAll('*')].filter((one) => one.checkVisibility())
  const outside = shown.filter((one) => one.getBoundingClientRect().right > box.right + 1)
  const squeezed = shown.filter((one) => one.matches('.name, label, .hint, th') && one.textContent.length > 8)
    .filter((one) => one.getBoundingClientRect().width < 40 || one.scrollWidth > one.clientWidth + 1)
  return [...outside, ...squeezed].map((one) => one.outerHTML.slice(0, 120))
}"""


@pytest.mark.parametrize("width", [375, 500])
@pytest.mark.parametrize("entry", ["open", "open_in_dialog"])
def test_narrow_windows_stack_their_rows(ui, entry, width):
    configure(SERVER | {"chain": "tavily,serper,free", "tavily.baseURL": None, "hedge": "off"})
    getattr(ui, entry)().tab("Try it")
    run_in_try_box(ui, "moths")
    expect(ui.panel.get_by_role("row", name="Serper")).to_be_visible()
    ui.tab("Search")
    ui.show_all()
    ui.card("Tavily").get_by_label("API key").fill(KEY)
    ui.page.keyboard.press("Enter")
    expect(ui.bar).to_contain_text("Search: starts using Tavily.")
    ui.page.set_viewport_size({"width": width, "height": 800})
    assert ui.root.bounding_box()["width"] > 250
    for tab in ui.root.get_by_role("tab").all():
        tab.click()
        assert ui.root.evaluate(FITS) == []
