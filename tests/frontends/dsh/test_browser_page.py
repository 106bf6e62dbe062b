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
from tests.frontends.dsh.hosts import HOSTILE, KEY, OTHER_KEY, processes_under, saved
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


def test_from_the_defaults_a_ticked_engine_with_a_key_goes_first_and_nothing_is_lost(ui, server):
    configure({"chain": None, "cloudRead": None, "serper.apiKey": None} | dict.fromkeys(ENDPOINTS))
    ui.open()
    others = [steps(ui, route).all_inner_texts() for route in ("Reading", "X")]
    assert others[1] == ["FxTwitter"]
    ui.show_all()
    ui.tick("Tavily").press("Space")
    card = ui.card("Tavily")
    expect(card.get_by_role("link", name="Get a key")).to_have_attribute("href", "https://app.tavily.com")
    card.get_by_label("Endpoint").fill(f"{server.url}/tavily")
    card.get_by_label("API key").fill("tvly-wrong-0000")
    button(card, "Test connection").click()
    expect(card).to_contain_text("The key or sign-in was refused")
    card.get_by_label("API key").fill(f" {KEY} ")
    button(card, "Test connection").click()
    expect(card.get_by_role("status")).to_contain_text(re.compile(r"Works · 1 result · [\d.]+ m?s"))
    expect(ui.bar).to_contain_text("Search will ask Tavily first.")
    expect(ui.bar).not_to_contain_text("no longer")
    assert "tavily.apiKey" not in saved()

    ui.save()
    assert "chain" not in saved()
    expect(steps(ui).first).to_have_text("Tavily")
    expect(steps(ui, "X")).to_have_text(others[1])
    assert set(others[0]) <= set(steps(ui, "Reading").all_inner_texts())
    expect(card.get_by_label("API key")).to_have_value("")
    ui.turn(call("web_search", queries=["bats"]))
    assert "How bats echolocate" in ui.model.results[0]["text"]


def test_an_order_of_ones_own_says_what_it_loses_before_it_is_saved(ui):
    configure({"chain": None, "fxtwitter.baseURL": None, "tavily.baseURL": None})
    ui.open()
    button(ui.panel, "Move Free engines up").press("Enter")
    expect(button(ui.panel, "Move Free engines up")).to_be_focused()
    expect(ui.bar).to_contain_text("X will have no engine: it loses FxTwitter.")
    expect(ui.panel.get_by_role("switch", name="Automatic route")).not_to_be_checked()
    heads = ui.panel.locator(".head")
    heads.first.evaluate("head => head.scrollIntoView({ block: 'center' })")  # clear of the save bar
    heads.nth(1).drag_to(heads.first)
    expect(heads.first).to_contain_text("Serper")
    ui.save()
    assert saved()["chain"][:2] == ("serper", "free")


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
    expect(ui.bar).to_contain_text(re.compile("will also go to .*Keenable"))
    ui.save()
    expect(steps(ui).last).to_have_text("Free engines")


def test_the_first_engine_is_in_the_list_and_unticking_it_takes_it_off_the_route(ui):
    configure({"engine": "tavily", "tavily.apiKey": KEY})
    ui.open()
    expect(ui.tick("Tavily")).to_be_checked()
    ui.tick("Tavily").click()
    expect(ui.panel.get_by_label("First engine", exact=True)).to_have_value("")
    ui.save()
    expect(steps(ui)).to_have_text(["Serper (Google)"])


def test_the_only_ticked_box_looks_ticked_and_says_why_it_stays(ui):
    box = ui.open().tick("Serper (Google)")
    expect(box).to_be_enabled()
    box.click()
    expect(ui.panel.get_by_role("alert")).to_be_visible()
    expect(box).to_be_checked()
    expect(ui.bar).to_have_count(0)


def test_the_reading_tab_tests_by_reading_and_unticks_for_reading_alone(ui, server):
    reading = case_of(discover()["exa-free"]).reading
    configure({"chain": None, "cloudRead": None, "exa-free.baseURL": server.on("/exa", reading.page)})
    label = discover()["exa-free"].description.label.en
    ui.open().tab("Reading")
    ui.card("Free engines")
    button(ui.card(label), "Test connection").click()
    expect(ui.card(label)).to_contain_text("Works · read a page")
    assert b"fetch" in server.seen("/exa")[0].body
    ui.tick(label).press("Space")
    expect(ui.bar).to_contain_text(f"Reading will no longer use {label}.")
    expect(ui.tick(label)).to_be_focused()
    expect(ui.bar).not_to_contain_text("Search will")
    ui.save()
    ui.tab("Search")
    ui.card("Free engines")
    ui.tick(label).uncheck()
    expect(ui.bar.locator(".count")).to_have_text("1 unsaved change")


def test_each_free_engine_is_tested_and_everything_is_checked(ui, server):
    for engine in FREE:
        configure({f"{engine.id}.baseURL": server.on(f"/{engine.id}", case_of(engine).results)})
    configure({"chain": "tavily,free", "tavily.apiKey": f"{KEY}x", "serper.apiKey": None})
    ui.open().card("Free engines")
    for engine in FREE:
        card = ui.card(engine.description.label.en)
        button(card, "Test connection").click()
        expect(card).to_contain_text("Works · 1 result")
    ui.tick(FREE[0].description.label.en).click()
    expect(ui.bar).to_contain_text(f"Search will no longer use {FREE[0].description.label.en}.")

    ui.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(ui.now, "Check everything").click()
    probes = ui.now.get_by_role("list", name="Check everything").get_by_role("listitem")
    expect(probes.filter(has_text=re.compile(r"^Search · Tavily(?! \()"))).to_contain_text(
        "The key or sign-in was refused"
    )
    expect(probes.filter(has_text="Works").filter(has_text="Search · ")).to_have_count(len(FREE))
    button(ui.now, "Copy the report").click()
    expect(ui.now).to_contain_text("Copied.")
    report = ui.page.evaluate("navigator.clipboard.readText()")
    assert "tavily" in report
    assert KEY[5:] not in report


# Saving


def test_a_change_made_elsewhere_is_kept_and_a_conflict_is_shown(ui):
    configure({"tavily.apiKey": KEY})
    ui.open().show_all()
    ui.tick("Tavily").click()
    ui.tab("Options")
    ui.panel.get_by_label("Result count", exact=True).fill("5")
    expect(ui.bar).to_contain_text("2 unsaved changes")
    configure({"chain": "serper,brave", "hedge": "off"})
    ui.refresh()
    button(ui.bar, "Save").click()
    expect(ui.bar).to_contain_text(
        "Search › Search routeIt was changed elsewhere after you began. It is now serper, brave."
    )
    assert (saved()["chain"], saved()["maxResults"], saved()["hedge"]) == (("serper", "brave"), 5, False)
    button(ui.bar, "Search › Search route").click()
    expect(ui.panel.get_by_role("switch", name="Automatic route")).to_be_focused()
    button(ui.bar, "Save mine instead").click()
    expect(ui.bar).to_contain_text("Saved.")
    assert saved()["chain"] == ("tavily", "serper")


def test_a_bad_edit_names_its_place_and_costs_no_other(ui):
    ui.open().card("Serper (Google)").get_by_label("API key").fill(",")
    ui.tab("Options")
    ui.panel.get_by_role("switch", name="x_search tool").click()
    count = ui.panel.get_by_label("Result count", exact=True)
    count.fill("500")
    count.press("Enter")
    expect(ui.bar).to_contain_text("The rest is saved. 2 unsaved changes")
    expect(ui.bar).to_contain_text("Result count must be a number from 1 to 100")
    assert (saved()["xSearchTool"], saved()["serper.apiKey"]) == (False, (OTHER_KEY,))
    button(ui.bar, "Search › Serper (Google) › API key").click()
    expect(ui.panel.get_by_label("API key")).to_be_focused()
    button(ui.bar.get_by_role("listitem").filter(has_text="API key"), "Drop this change").click()

    # Unsaved changes outlive the page, and show in the Settings dialog too.
    ui.open_in_dialog().tab("Options")
    expect(count).to_have_value("500")
    count.fill("5")
    ui.save()
    button(ui.panel, "Reset Result count").click()
    expect(count).to_have_value("8")
    ui.save()
    assert "maxResults" not in saved()
    ui.page.keyboard.press("Escape")
    ui.turn(call("web_search", queries=["bats"]))
    assert {"x_search", "read_page"} & ui.model.tools.keys() == {"read_page"}


def test_a_save_error_goes_when_the_file_is_mended(ui, stage):
    ui.open().tab("Options")
    ui.panel.get_by_label("Result count", exact=True).fill("5")
    config = stage.home / "config.json"
    good = config.read_bytes()
    config.write_text("{,")
    button(ui.bar, "Save").click()
    expect(ui.bar).to_contain_text("Nothing was saved.")
    expect(ui.root.get_by_role("alert")).to_contain_text("line 1, column 2")
    config.write_bytes(good)
    ui.refresh()
    expect(ui.bar).not_to_contain_text("Nothing was saved.")
    ui.save()


def test_a_broken_file_is_explained_in_chinese(stage):
    ui = stage.window("zh-CN", color_scheme="dark").open()
    (stage.home / "config.json").write_text("{,")
    ui.refresh()
    expect(ui.root.get_by_role("alert")).to_contain_text("第 1 行第 2 列：不是有效的 JSON")


def test_edits_to_a_server_that_is_gone_are_dropped_by_name_and_alone(ui):
    configure(SERVER | {"mcp.other.url": "http://127.0.0.1:9/other"})
    ui.open().panel.get_by_label("First engine", exact=True).select_option("other")
    ui.card("Serper (Google)").get_by_label("Monthly limit").fill("900")
    ui.tab("MCP servers")
    ui.card("mine (MCP)").get_by_label("Tool", exact=True).fill("find")
    button(ui.card("other (MCP)"), "Remove").click()
    button(ui.card("other (MCP)"), "Remove it and its key").click()
    expect(ui.bar).to_contain_text("Your change to Search › First engine was dropped, because other has been removed.")
    configure({"mcp.mine": None})
    button(ui.bar, "Save").click()
    expect(ui.bar).to_contain_text(re.compile("dropped, because mine has been removed.*Saved."))
    assert saved()["serper.monthlyLimit"] == 900
    assert not [key for key in saved() if key == "engine" or key.startswith("mcp.")]


def test_the_keyboard_keeps_its_focus_in_view_and_a_reload_warns(ui):
    ui.page.set_viewport_size({"width": 900, "height": 500})
    ui.open().tab("Options")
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
    ui.page.keyboard.press("Control+s")
    expect(ui.bar).to_contain_text("Saved.")
    assert saved()["maxResults"] == 5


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
    expect(card).to_contain_text("It is not on the search route.")
    expect(card.get_by_label("Command", exact=True)).to_have_value(STDIO)
    button(card, "Test connection").click()
    expect(card).to_contain_text("Works · 1 result")
    assert running()
    button(card, "Remove").dblclick()
    expect(button(card, "Cancel")).to_be_visible()
    assert "mcp.mine.command" in saved()
    button(card, "Remove it and its key").click()
    expect(card).to_have_count(0)
    block_until(lambda: not running(), 20)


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
    expect(calls.nth(1)).to_have_text("25%3 unanswered")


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
    expect(ui.panel.get_by_role("list", name="Attempts")).to_have_count(0)
    expect(ui.panel.locator(".sources").get_by_role("link").first).to_have_attribute("href", re.compile("/docs/roosts"))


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
  const shown = [...root.querySelectorAll('*')].filter((one) => one.checkVisibility() && !one.closest('.unseen'))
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
    ui.card("Tavily").get_by_label("API key").fill(KEY)
    expect(ui.bar).to_contain_text("Tavily first")
    ui.page.set_viewport_size({"width": width, "height": 800})
    assert ui.root.bounding_box()["width"] > 250
    for tab in ui.root.get_by_role("tab").all():
        tab.click()
        assert ui.root.evaluate(FITS) == []
