"""What Chromium shows of some markup, with scripts off and no network."""

import contextlib
import json
from pathlib import Path

from playwright.sync_api import sync_playwright

URL = "http://page.test/"
_OBSERVE = Path(__file__).with_name("observe.js").read_text("utf-8").strip().removesuffix(";")
_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
}
_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-gpu"]


@contextlib.contextmanager
def observer(executable):
    """A function from markup to its pieces of text, its tables' cells and its list markers."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_FLAGS)
        page = browser.new_page(java_script_enabled=False, offline=True, viewport={"width": 1920, "height": 1080})
        session = page.context.new_cdp_session(page)
        waiting = []

        def answer(route):
            if waiting and route.request.url == URL:
                route.fulfill(body=waiting.pop().encode(errors="replace"), headers=_HEADERS)
            else:
                route.fulfill(status=204)  # which leaves the page in place, if this is its refresh

        def observe(html):
            waiting[:] = [html]
            page.goto(URL, wait_until="domcontentloaded")
            seen = json.loads(page.evaluate(_OBSERVE))
            has_numbers = "<ol" in html or "list-style" in html
            snapshot = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []}) if has_numbers else None
            return seen | {"markers": _markers(snapshot) if snapshot else []}

        page.route("**/*", answer)
        yield observe
        browser.close()


def _markers(snapshot):
    """Each list marker's text, with the first text after it."""
    strings, document = snapshot["strings"], snapshot["documents"][0]
    pseudo = document["nodes"]["pseudoType"]
    is_marker = {node for node, kind in zip(pseudo["index"], pseudo["value"], strict=True) if strings[kind] == "marker"}
    markers, marker = [], ""
    for node, text in zip(document["layout"]["nodeIndex"], document["layout"]["text"], strict=True):
        words = strings[text].strip() if text >= 0 else ""
        if words and node in is_marker:
            marker = words
        elif words and marker:
            markers.append((marker, words))
            marker = ""
    return markers
