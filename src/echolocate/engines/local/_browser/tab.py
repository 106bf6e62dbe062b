"""One page in the browser, in a private context with no cookies or storage but its own.

A frame from another site runs in a process of its own, which we speak to in a session of its own.
"""

from __future__ import annotations

import asyncio
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import urldefrag

from echolocate.engines.local._browser.devtools import CommandError, Disconnected, Json, TooLarge
from echolocate.engines.local._browser.gateway import USER, Gateway, OpenStream
from echolocate.engines.local._browser.process import HUNG_SECONDS, Browser, forbidden_by_policy
from echolocate.engines.local._browser.settling import Activity, Timer
from echolocate.engines.local._browser.snapshot import STYLES
from echolocate.engines.local._browser.traffic import Traffic

WINDOW = {"width": 1280, "height": 2000}  # wide for the desktop layout, and tall for what loads once it is in view
_FRAME_SECONDS = 2.0
_PRELUDE = files(__package__).joinpath("prelude.js").read_text("utf-8")
_SCROLL = files(__package__).joinpath("scrolling.js").read_text("utf-8")
_EDITORS = files(__package__).joinpath("editors.js").read_text("utf-8")
_HAS_GROWN = 'window[Symbol.for("echolocate.hasGrown")]()'
_SHOW_COUNTER = """document.evaluate('//body//*[text()="0"][@*[starts-with(name(), "data-")]]', document)
    .iterateNext()?.scrollIntoView({block: "center", behavior: "instant"})"""
_LIST_TIMERS = 'window[Symbol.for("echolocate.timers")].later({forget:d})'
_HAS_NO_TEXT = ("Image", "Media", "Font", "Ping")
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")


class ReplyHead(NamedTuple):
    """The server's answer for the page as a whole."""

    url: str
    status: int
    headers: dict[str, str]


class Crashed(Exception):
    """The page's process has ended."""


class WentElsewhere(Exception):
    """The page goes on to an address that this tab may not show."""

    def __init__(self, url: str) -> None:
        self.url = url


class FileInstead(Exception):
    """The answer is no web page. Its request is held back, so the browser neither shows nor saves it."""

    def __init__(self, reply: ReplyHead, request: str) -> None:
        self.reply = reply
        self.request = request


class _OtherFrame(NamedTuple):
    id: str
    parent_session: str


class Tab:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.gateway = Gateway()
        self.reply: ReplyHead | None = None
        self.shows_pictures = False
        self._devtools = browser.devtools
        self.context: Json = {}
        self.may_show: Callable[[str, bool], bool] = lambda _url, _is_main: True
        """Asked before each request for the page or for a frame."""
        self._session = ""
        self._frames: dict[str, _OtherFrame] = {}  # by session
        self._looks: dict[str, asyncio.Task[Json]] = {}  # by session: the snapshots that frames have yet to give
        self._main_frame = ""
        self._asked = ""
        self._languages = ""
        self._forgets_timers = False
        self._gone: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    @classmethod
    async def open(cls, browser: Browser) -> Tab:
        tab = cls(browser)
        try:
            async with asyncio.timeout(HUNG_SECONDS):
                await tab._open(f"http://{browser.gateway_host}:{await tab.gateway.port()}")
        except BaseException as error:
            await tab.aclose()
            if isinstance(error, TimeoutError):
                browser.devtools.close()  # the pool then replaces it
                raise Disconnected from None
            if isinstance(error, CommandError) and str(error) == "Not allowed":
                raise forbidden_by_policy() from None
            raise
        return tab

    @property
    def is_alive(self) -> bool:
        return self._devtools.is_open and not self._gone.done()

    async def aclose(self) -> None:
        """This ends the page's process, however busy it is."""
        for session in (self._session, *self._frames):
            self._forget(session)
        self._devtools.send("Target.disposeBrowserContext", **self.context)
        await self.gateway.aclose()

    async def _open(self, proxy: str) -> None:
        call = self._devtools.call
        self.context = await call("Target.createBrowserContext", proxyServer=proxy, proxyBypassList="<-loopback>")
        await call("Browser.setDownloadBehavior", behavior="deny", **self.context)
        target = await call("Target.createTarget", url="about:blank", **WINDOW, **self.context)
        self._main_frame = target["targetId"]
        self.traffic = Traffic(self._main_frame)
        self._session = (await call("Target.attachToTarget", flatten=True, **target))["sessionId"]
        self._follow(self._session)

    def _follow(self, session: str) -> None:
        """Prepare the page's process, or a frame's, before any script runs there."""
        send = self._devtools.send
        self._devtools.listeners[session] = partial(self._on_event, session)
        patterns = [{"resourceType": kind} for kind in _HAS_NO_TEXT]
        # Only a request that is held before it is sent has its challenge passed to us.
        patterns += [{"resourceType": "Document", "requestStage": stage} for stage in ("Request", "Response")]
        send("Fetch.enable", session, patterns=patterns, handleAuthRequests=True)
        send("Network.enable", session, maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=1)
        send("Page.enable", session)
        send("Page.addScriptToEvaluateOnNewDocument", session, source=_PRELUDE)
        send("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)

    def _forget(self, session: str) -> None:
        self._devtools.listeners.pop(session, None)
        self._frames.pop(session, None)
        if look := self._looks.pop(session, None):
            look.cancel()

    def connect(self, open_stream: OpenStream, languages: str) -> None:
        """Until now the tab has had no network."""
        self.gateway.open_stream, self._languages = open_stream, languages
        self.send("Emulation.setUserAgentOverride", userAgent="", acceptLanguage=languages)

    async def go_to(self, url: str) -> None:
        """Returns once the server has answered, or has failed to."""
        self._asked = urldefrag(url).url
        await self.call("Page.navigate", url=url)

    async def activity(self) -> Activity:
        expression = _LIST_TIMERS.format(forget=self._forgets_timers)
        self._forgets_timers = False
        awaited_before = self.traffic.awaited  # a reply that comes during the call may not have set its timers yet
        try:
            async with asyncio.timeout(1):
                listed = await self.evaluate(expression)
            timers = tuple(Timer(float(seconds), int(runs)) for seconds, runs in listed)
        except (TimeoutError, CommandError, LookupError, TypeError, ValueError):
            timers = (Timer(0, 0),)  # the page is busy, is being replaced or has meddled, so anything may come
        awaits_reply = bool(awaited_before or self.traffic.awaited)
        return Activity(awaits_reply, timers, self.traffic.has_channel, self.traffic.has_worker)

    def forget_repeats(self) -> None:
        """The text has grown, so whatever repeats may be what brings it."""
        self.traffic.forget_repeats()
        self._forgets_timers = True

    async def scroll_to_end(self) -> None:
        await self.evaluate(_SCROLL)

    async def show_counter(self) -> None:
        """A counter may stay at 0 until it is in view."""
        with suppress(CommandError):
            await self.evaluate(_SHOW_COUNTER)

    async def has_grown(self) -> bool:
        """Whether the page has added text since `scroll_to_end`."""
        return await self.evaluate(_HAS_GROWN) is True

    async def evaluate(self, expression: str) -> Any:
        """None if the script fails."""
        reply = await self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    async def snapshot(self) -> Json:
        """With `frames`, the snapshots of other sites' frames by their elements. One that hangs has None."""
        new = {session: asyncio.create_task(self._look_at(session)) for session in self._frames.keys() - self._looks}
        self._looks |= new
        self.send("Runtime.evaluate", expression=_EDITORS)
        page = await self.call("DOMSnapshot.captureSnapshot", computedStyles=STYLES)
        if new:  # a frame that hangs is waited for only once
            await asyncio.wait(new.values(), timeout=_FRAME_SECONDS)
        done = [session for session, look in self._looks.items() if look.done()]
        pages = {self._session: page} | {session: self._looks.pop(session).result() for session in done}
        for session, frame in list(self._frames.items()):
            if session in self._looks:
                self.traffic.forget_requests(frame.id)
            with suppress(CommandError, TimeoutError):  # the frame has gone
                if parent := pages.get(frame.parent_session):
                    async with asyncio.timeout(_FRAME_SECONDS):
                        owner = await self._devtools.call("DOM.getFrameOwner", frame.parent_session, frameId=frame.id)
                    parent.setdefault("frames", {})[owner["backendNodeId"]] = pages.get(session) or None
        return page

    async def _look_at(self, session: str) -> Json:
        self._devtools.send("Runtime.evaluate", session, expression=_EDITORS)
        try:
            return await self._devtools.call("DOMSnapshot.captureSnapshot", session, computedStyles=STYLES)
        except (CommandError, Disconnected, TooLarge):
            return {}

    async def body_of(self, file: FileInstead) -> bytes:
        found = await self._devtools.call("Fetch.getResponseBody", self._session, requestId=file.request)
        body: str = found["body"]
        return b64decode(body) if found["base64Encoded"] else body.encode()

    def stop_scripts(self) -> None:
        """The second command interrupts an endless script, and the first is then next in line."""
        self.send("Emulation.setScriptExecutionDisabled", value=True)
        self.send("Runtime.terminateExecution")

    def _on_event(self, session: str, method: str, event: Json) -> None:
        send = self._devtools.send
        match method:
            case "Fetch.authRequired":
                self._log_in(session, event)
            case "Fetch.requestPaused" if event["resourceType"] == "Document":
                self._admit_document(session, event)
            case "Fetch.requestPaused" if self.shows_pictures and event["resourceType"] in ("Image", "Font"):
                send("Fetch.continueRequest", session, requestId=event["requestId"])
            case "Fetch.requestPaused":
                send("Fetch.failRequest", session, requestId=event["requestId"], errorReason="BlockedByClient")
            case "Page.javascriptDialogOpening":
                send("Page.handleJavaScriptDialog", session, accept=event["type"] == "beforeunload")
            case "Target.attachedToTarget":
                self._start(event["sessionId"], event["targetInfo"], session)
            case "Target.detachedFromTarget":
                self._forget(event["sessionId"])
            case "Inspector.targetCrashed" | "Inspector.detached" if session == self._session:
                self._end(Crashed())
            case _:
                self.traffic.note(method, event)

    def _start(self, session: str, target: Json, parent_session: str) -> None:
        """A new frame or worker waits until it is told to run."""
        if target["type"] == "iframe":
            self._frames[session] = _OtherFrame(target["targetId"], parent_session)
            self._follow(session)
            self._devtools.send("Emulation.setUserAgentOverride", session, userAgent="", acceptLanguage=self._languages)
        self._devtools.send("Runtime.runIfWaitingForDebugger", session)

    def _log_in(self, session: str, event: Json) -> None:
        """The first request meets the gateway's challenge. The browser then sends the password with all others."""
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": USER, "password": self.gateway.password}
        self._devtools.send(
            "Fetch.continueWithAuth", session, requestId=event["requestId"], authChallengeResponse=answer
        )

    def _admit_document(self, session: str, event: Json) -> None:
        """Let web pages through. A file is read only if it is what was asked for, or text that the page goes on to."""
        request, url, status = event["requestId"], event["request"]["url"], event.get("responseStatusCode", 0)
        headers = {field["name"].lower(): field["value"] for field in event.get("responseHeaders", ())}
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        is_attached = headers.get("content-disposition", "").lower().startswith("attachment")
        is_main = event["frameId"] == self._main_frame
        if not status and not self.may_show(url, is_main):
            self._devtools.send("Fetch.failRequest", session, requestId=request, errorReason="Aborted")
            if is_main:
                self._end(WentElsewhere(url + event["request"].get("urlFragment", "")))
        elif not status or (300 <= status < 400 and "location" in headers):
            self._devtools.send("Fetch.continueRequest", session, requestId=request)
        elif (media_type in _PAGE_TYPES or (self.shows_pictures and media_type == "image/svg+xml")) and not is_attached:
            if is_main and (status != 204 or not self.reply):
                self.reply, self.traffic.load_error = ReplyHead(url, status, headers), None
            self._devtools.send("Fetch.continueRequest", session, requestId=request)
        elif is_main and (url == self._asked or not self.reply or (_is_text(media_type) and not is_attached)):
            self._end(FileInstead(ReplyHead(url, status, headers), request))
        else:
            self._devtools.send("Fetch.failRequest", session, requestId=request, errorReason="Aborted")

    def send(self, method: str, **params: object) -> None:
        self._devtools.send(method, self._session, **params)

    async def call(self, method: str, **params: object) -> Json:
        """No reply comes from a page that has crashed, or whose place a file is to take."""
        call = asyncio.ensure_future(self._devtools.call(method, self._session, **params))
        try:
            await asyncio.wait([call, self._gone], return_when=asyncio.FIRST_COMPLETED)
            return call.result() if call.done() else self._gone.result()
        finally:
            call.cancel()

    def _end(self, why: Exception) -> None:
        if not self._gone.done():
            self._gone.set_exception(why)
            self._gone.exception()  # nobody may be left to ask


def _is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("json", "xml", "pdf"))
