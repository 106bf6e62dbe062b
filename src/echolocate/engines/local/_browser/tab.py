"""One page in the browser, in a private context with no cookies or storage but its own."""

from __future__ import annotations

import asyncio
import re
from base64 import b64decode
from collections import Counter
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import urldefrag

from echolocate.core.failure import Failure, Kind
from echolocate.engines.local._browser.devtools import CommandError, DevTools, Disconnected, Json
from echolocate.engines.local._browser.gateway import USER, Gateway, OpenStream
from echolocate.engines.local._browser.process import Browser
from echolocate.engines.local._browser.settling import POLL_REQUESTS, Activity, Timer
from echolocate.engines.local._browser.snapshot import STYLES

_WINDOW = {"width": 1280, "height": 2000}  # wide for the desktop layout, and tall for what loads once it is in view
_HUNG_SECONDS = 15
_PRELUDE = files(__package__).joinpath("prelude.js").read_text("utf-8")
_SCROLL = files(__package__).joinpath("scrolling.js").read_text("utf-8")
_HAS_GROWN = 'window[Symbol.for("echolocate.hasGrown")]()'
_LIST_TIMERS = 'window[Symbol.for("echolocate.timers")].later({forget:d})'
_NEVER_FETCHED = ("Image", "Media", "Font", "Ping")
_BRINGS_TEXT = ("Document", "Script", "Stylesheet", "XHR", "Fetch")
_API_FILE = re.compile(r"/(?:(?:openapi|swagger)[\w.-]{0,40}\.(?:json|ya?ml)|api-docs(?:/(?!swagger-config)[^/]+)?)$")
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")


class ReplyHead(NamedTuple):
    """The server's answer for the page as a whole."""

    url: str
    status: int
    headers: dict[str, str]


class FileInstead(Exception):
    """The answer is no web page. Its request is held back, so the browser neither shows nor saves it."""

    def __init__(self, reply: ReplyHead, request: str) -> None:
        self.reply = reply
        self.request = request


class Request(NamedTuple):
    url: str
    type: str
    frame: str
    loader: str

    @property
    def resource(self) -> str:
        return self.url.partition("?")[0]


class Tab:
    def __init__(self, devtools: DevTools) -> None:
        self.gateway = Gateway()
        self.reply: ReplyHead | None = None
        self.load_error: tuple[str, str] | None = None  # the page's address, and the browser's name for the error
        self.failed: list[Request] = []
        self.api_file = ""  # an OpenAPI file that the page has loaded
        self._under_way: dict[str, Request] = {}
        self._finished: Counter[str] = Counter()  # by resource
        self._forgets_timers = False
        self._devtools = devtools
        self._context: Json = {}
        self._session = ""
        self._main_frame = ""
        self._asked = ""
        self._has_channel = False
        self._has_worker = False
        self._gone: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    @classmethod
    async def open(cls, browser: Browser) -> Tab:
        tab = cls(browser.devtools)
        try:
            await tab.gateway.listen()
            async with asyncio.timeout(_HUNG_SECONDS):
                await tab._open(f"http://{browser.gateway_host}:{tab.gateway.port}")
        except BaseException as error:
            await tab.aclose()
            if isinstance(error, TimeoutError):
                browser.devtools.close()  # the pool then replaces it
                raise Disconnected from None
            raise
        return tab

    @property
    def is_alive(self) -> bool:
        return self._devtools.is_open and not self._gone.done()

    async def aclose(self) -> None:
        """This ends the page's process, however busy it is."""
        self._devtools.listeners.pop(self._session, None)
        self._devtools.send("Target.disposeBrowserContext", **self._context)
        await self.gateway.aclose()

    async def _open(self, proxy: str) -> None:
        call = self._devtools.call
        self._context = await call("Target.createBrowserContext", proxyServer=proxy, proxyBypassList="<-loopback>")
        await call("Browser.setDownloadBehavior", behavior="deny", **self._context)
        target = await call("Target.createTarget", url="about:blank", **_WINDOW, **self._context)
        self._main_frame = target["targetId"]
        self._session = (await call("Target.attachToTarget", flatten=True, **target))["sessionId"]
        self._devtools.listeners[self._session] = self._on_event
        patterns = [{"resourceType": kind} for kind in _NEVER_FETCHED]
        # Only a request that is held before it is sent has its challenge passed to us.
        patterns += [{"resourceType": "Document", "requestStage": stage} for stage in ("Request", "Response")]
        self._send("Fetch.enable", patterns=patterns, handleAuthRequests=True)
        self._send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=1)
        self._send("Page.enable")
        self._send("Page.addScriptToEvaluateOnNewDocument", source=_PRELUDE)

    def connect(self, open_stream: OpenStream, languages: str) -> None:
        """Until now the tab has had no network."""
        self.gateway.open_stream = open_stream
        self._send("Emulation.setUserAgentOverride", userAgent="", acceptLanguage=languages)

    async def go_to(self, url: str) -> None:
        """Returns once the server has answered, or has failed to."""
        self._asked = urldefrag(url).url
        await self._call("Page.navigate", url=url)

    @property
    def awaited(self) -> list[Request]:
        """The requests under way that are no polls."""
        return [request for request in self._under_way.values() if self._finished[request.resource] < POLL_REQUESTS]

    async def activity(self) -> Activity:
        expression = _LIST_TIMERS.format(forget=self._forgets_timers)
        self._forgets_timers = False
        awaited_before = self.awaited  # a reply that comes during the call may not have set its timers yet
        try:
            async with asyncio.timeout(1):
                listed = await self._evaluate(expression)
            timers = tuple(Timer(float(seconds), int(runs)) for seconds, runs in listed)
        except (TimeoutError, CommandError, LookupError, TypeError, ValueError):
            timers = (Timer(0, 0),)  # the page is busy, is being replaced or has meddled, so anything may come
        has_channel = self._has_channel or bool(self._under_way)
        return Activity(bool(awaited_before or self.awaited), timers, has_channel, self._has_worker)

    def forget_repeats(self) -> None:
        """The text has grown, so whatever repeats may be what brings it."""
        self._finished.clear()
        self._forgets_timers = True

    async def scroll_to_end(self) -> None:
        await self._evaluate(_SCROLL)

    async def has_grown(self) -> bool:
        """Whether the page has added text since `scroll_to_end`."""
        return await self._evaluate(_HAS_GROWN) is True

    async def _evaluate(self, expression: str) -> Any:
        """None if the script fails."""
        reply = await self._call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    async def snapshot(self) -> Json:
        return await self._call("DOMSnapshot.captureSnapshot", computedStyles=STYLES)

    async def body_of(self, file: FileInstead) -> bytes:
        found = await self._devtools.call("Fetch.getResponseBody", self._session, requestId=file.request)
        body: str = found["body"]
        return b64decode(body) if found["base64Encoded"] else body.encode()

    def stop_scripts(self) -> None:
        """The second command interrupts an endless script, and the first is then next in line."""
        self._send("Emulation.setScriptExecutionDisabled", value=True)
        self._send("Runtime.terminateExecution")

    def _on_event(self, method: str, event: Json) -> None:
        match method:
            case "Fetch.authRequired":
                self._log_in(event)
            case "Fetch.requestPaused" if event["resourceType"] == "Document":
                self._admit_document(event)
            case "Fetch.requestPaused":
                self._send("Fetch.failRequest", requestId=event["requestId"], errorReason="BlockedByClient")
            case "Network.requestWillBeSent":
                self._note_start(event)
            case "Network.responseReceived":
                self._note_response(event)
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._note_end(event)
            case "Network.webSocketCreated":
                self._has_channel = True
                self._under_way[event["requestId"]] = Request(event["url"], "WebSocket", "", "")
            case "Network.webSocketHandshakeResponseReceived" | "Network.webSocketClosed":
                self._note_end(event)
            case "Page.frameNavigated":
                self._forget_requests(event["frame"]["id"], but=event["frame"]["loaderId"])
            case "Page.frameDetached":
                self._forget_requests(event["frameId"])
            case "Page.javascriptDialogOpening":
                self._send("Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload")
            case "Inspector.targetCrashed" | "Inspector.detached":
                self._end(Failure(Kind.UNUSABLE, "The page crashed in the browser; it may need too much memory."))

    def _log_in(self, event: Json) -> None:
        """The first request meets the gateway's challenge. The browser then sends the password with all others."""
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": USER, "password": self.gateway.password}
        self._send("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer)

    def _admit_document(self, event: Json) -> None:
        """Let web pages through. A file is read only if it is what was asked for, or text that the page goes on to."""
        request, url, status = event["requestId"], event["request"]["url"], event.get("responseStatusCode", 0)
        headers = {field["name"].lower(): field["value"] for field in event.get("responseHeaders", ())}
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        is_attached = headers.get("content-disposition", "").lower().startswith("attachment")
        is_main = event["frameId"] == self._main_frame
        if not status or (300 <= status < 400 and "location" in headers):
            self._send("Fetch.continueRequest", requestId=request)
        elif media_type in _PAGE_TYPES and not is_attached:
            if is_main and (status != 204 or not self.reply):
                self.reply, self.load_error = ReplyHead(url, status, headers), None
            self._send("Fetch.continueRequest", requestId=request)
        elif is_main and (url == self._asked or not self.reply or (_is_text(media_type) and not is_attached)):
            self._end(FileInstead(ReplyHead(url, status, headers), request))
        else:
            self._send("Fetch.failRequest", requestId=request, errorReason="Aborted")

    def _note_start(self, event: Json) -> None:
        if not event["loaderId"]:  # a worker's script, whose end is told to the worker alone
            self._has_worker = True
        elif event.get("type") == "EventSource":
            self._has_channel = True
        elif event.get("type") in _BRINGS_TEXT:
            request = Request(event["request"]["url"], event["type"], event.get("frameId", ""), event["loaderId"])
            self._under_way[event["requestId"]] = request

    def _note_response(self, event: Json) -> None:
        request, response = self._under_way.get(event["requestId"]), event["response"]
        if request and response["mimeType"] == "text/event-stream":
            self._has_channel = True
            del self._under_way[event["requestId"]]
        elif request and response["status"] == 200 and _API_FILE.search(request.resource):
            self.api_file = self.api_file if request.type == "Document" else request.url
        elif request and request.type != "Document" and (response["status"] >= 400 or response["status"] == 204):
            del self._under_way[event["requestId"]]  # a body that nobody reads is never said to end
            self._finished[request.resource] += 1
            if response["status"] == 429 or response["status"] >= 500:
                self.failed.append(request)

    def _note_end(self, event: Json) -> None:
        request = self._under_way.pop(event["requestId"], None)
        if request is None:
            return
        self._finished[request.resource] += 1
        if "errorText" not in event or event.get("canceled"):
            return
        if request.type == "Document" and request.frame == self._main_frame:
            self.load_error = request.url, event["errorText"]
        else:
            self.failed.append(request)

    def _forget_requests(self, frame: str, but: str = "") -> None:
        """Those of a document that is gone never end."""
        for key, request in list(self._under_way.items()):
            if (request.frame == frame or frame == self._main_frame) and request.loader != but:
                del self._under_way[key]

    def _send(self, method: str, **params: object) -> None:
        self._devtools.send(method, self._session, **params)

    async def _call(self, method: str, **params: object) -> Json:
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
