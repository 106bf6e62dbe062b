"""dsh's web UI in a browser, worked as a user would, in English or Chinese."""

import re

from playwright.sync_api import expect

PATIENCE_MS = 30_000


class Ui:
    def __init__(self, context, web, model):
        self.web, self.model = web, model
        self.replies, self.complaints = [], []
        # With only a loopback, Chromium thinks that it is offline, and dsh believes it.
        context.add_init_script("Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})")
        context.set_default_timeout(PATIENCE_MS)
        self.page = context.new_page()
        self.page.on("requestfinished", lambda sent: "api/echolocate" in sent.url and self.replies.append(sent))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda said: "echolocate:" in said.text and self.complaints.append(said.text))
        self.page.goto(web.login_url)
        self.page.get_by_role("button", name=re.compile("^(Continue|继续)$")).click()
        self.page.get_by_role("treeitem").nth(1).wait_for()  # the first session, which replaces the message box
        self.root = self.page.locator(".echolocate .settings").last
        self.now = self.root.locator(".now")
        self.panel = self.root.get_by_role("tabpanel")

    def plugins(self):
        self.page.get_by_role("button", name=re.compile("^(Plugins|插件)$")).first.click()

    def open(self):
        self.plugins()
        self.page.get_by_role("button", name=re.compile("^(View|查看) ?echolocate")).click()
        return self

    def open_in_dialog(self):
        self.page.get_by_role("button", name=re.compile("^(Account menu|账号菜单)$")).click()
        self.page.get_by_role("menuitem", name=re.compile("Settings|设置")).click()
        self.page.get_by_role("dialog").get_by_role("button", name="echolocate", exact=True).click()
        return self

    def tab(self, name):
        self.root.get_by_role("tab", name=name, exact=True).click()

    def card(self, name):
        row = self.panel.get_by_role("listitem", name=name, exact=True)
        if row.locator(".opener").first.get_attribute("aria-expanded") == "false":
            row.locator(".opener").first.click()
        return row

    def save(self):
        button(self.root, "Save").click()
        expect(self.root).to_contain_text("Saved. It applies from the next call.")

    def turn(self):
        self.page.get_by_role("treeitem").nth(1).click()
        self.page.locator("[contenteditable=true]").last.fill("go")
        self.page.get_by_role("button", name=re.compile("^(Send message|发送消息)$")).click()
        expect(self.page.get_by_text("done", exact=True)).to_be_visible()

    def unfold(self):
        """Open the turn's work details, and every card in them."""
        folded = self.page.locator("[data-chat-anchor-key] [aria-expanded=false]:visible")
        while folded.count():
            folded.first.click()
        for summary in self.page.locator(".echolocate .tool > summary").all():
            summary.press("Enter")

    def check_clean(self, *keys):
        seen = self.page.content() + "".join(sent.response().text() for sent in self.replies)
        assert not [part for key in keys for part in (key[5:11], key[-6:]) if part in seen]
        assert not self.page.evaluate("window.hacked")
        assert not self.complaints


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)
