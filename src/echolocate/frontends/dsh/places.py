"""Where each setting is on the page, so that a fix can lead to it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from echolocate.core.errors import UsageError
from echolocate.core.note import Note, own
from echolocate.engines import discover
from echolocate.engines.kit.declaration import Ability, Text
from echolocate.settings import keys
from echolocate.settings.current import Settings
from echolocate.settings.schema import CHAINS, FREE, GENERAL
from echolocate.status import Recipient
from echolocate.status.next_calls import abilities_of
from echolocate.text.urls import host_of

# The settings drawn above each route's engines.
ABOVE: dict[Ability, tuple[str, ...]] = {"search": ("mode",), "read": ("cloudRead", "keylessRead", "ocr"), "x": ()}
# The Options tab. A setting that is named neither here nor above is drawn under a last heading.
SECTIONS = {
    Text("Results", "结果"): ("maxResults", "truncateChars", "blockedDomains", "cache"),
    Text("Tools", "工具"): ("xSearchTool", "readPageTool", "pictures"),
    Text("When an engine is slow or fails", "引擎变慢或出错时"): (
        "cooldown",
        "cooldownSeconds",
        "attemptTimeoutMs",
        "timeoutMs",
        "hedge",
    ),
    Text("Network", "网络"): ("proxy", "privateHosts", "allowPrivateNetwork", "dohURL"),
}
TABS = {
    "search": Note("Search", "搜索"),
    "read": Note("Reading", "读取"),
    "x": Note("X", "X"),
    "servers": Note("MCP servers", "MCP 服务器"),
    "options": Note("Options", "选项"),
}
_IN_CHINESE = {
    "Baidu": "百度", "Bocha": "博查", "Google": "谷歌", "Volcengine": "火山引擎", "WeChat": "微信", "Zhipu": "智谱",
    "DNS over HTTPS": "加密 DNS",
}  # fmt: skip


class Place(NamedTuple):
    tab: str
    path: Note
    """The tab, the engine and the field, as the page names them."""
    engine: str = ""
    key: str = ""


LOGINS = Place("read", Note("Reading › Logins", "读取 › 登录"), key="logins")


def place_of(settings: Settings, typed: str) -> Place | None:
    """None for a key that is no setting."""
    try:
        key, setting = keys.resolve("chain" if typed == "engine" else typed, settings.engines)
    except UsageError:
        return None
    if key in GENERAL:
        tab = next((ability for ability, above in ABOVE.items() if key in (CHAINS[ability], *above)), "options")
        return Place(tab, listed((TABS[tab], _note(setting.label)), " › "), key=key)
    owner = key.split(".")[-2]
    if owner != FREE and owner not in settings.engines:
        return None
    home = "search" if owner == FREE else abilities_of(settings.engines[owner])[0]
    tab = "servers" if owner in settings.servers else home
    field = [] if setting.name == "enabled" else [_note(setting.label)]  # that is the row's own switch
    return Place(tab, listed((TABS[tab], label_of(settings, owner), *field), " › "), owner, key)


def label_of(settings: Settings, name: str) -> Note:
    if name in settings.engines:
        return _note(settings.engines[name].description.label)
    return Note("Free engines", "免费引擎") if name == FREE else own(name)


def labels_of(settings: Settings, engines: Iterable[str]) -> Note:
    return listed(label_of(settings, name) for name in engines)


def recipient_names(recipients: Iterable[Recipient]) -> list[Note]:
    """A vendor by its name, and anybody else by their hosts as well."""
    usual = {host_of(origin) for engine in discover().values() for origin in (engine.origin, engine.read_origin)}
    hosts: dict[Note, dict[str, None]] = {}
    for one in recipients:
        others = hosts.setdefault(_note(Text(one.name, _IN_CHINESE.get(one.name, one.name))), {})
        if one.host and one.host not in (*usual, one.name):
            others[one.host] = None
    return [
        Note("{name} ({hosts})", "{name}（{hosts}）", name=name, hosts=", ".join(others)) if others else name
        for name, others in hosts.items()
    ]


def listed(names: Iterable[Note], between: str = "") -> Note:
    names = list(names)
    return _note(Text((between or ", ").join(names), (between or "、").join(name.zh for name in names)))


def _note(label: Text) -> Note:
    return Note.restore(label.en, label.zh, True)
