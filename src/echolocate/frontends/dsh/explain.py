"""Notes, failures and fixes for dsh's user, who has a settings page and no terminal. All of it is JSON with no null."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from echolocate.core.causes import CAUSES
from echolocate.core.errors import CallFailed, EcholocateError, SettingsError
from echolocate.core.failure import Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.core.picture import AS_A_PICTURE
from echolocate.engines.kit.declaration import Text
from echolocate.frontends.dsh.places import LOGINS, labels_of, place_of
from echolocate.settings.current import Settings

Said = dict[str, str]
"""`{en, zh}`, or `{en}` for words that we have in no other language."""

_CLEAR = Note("press Clear at the top of echolocate's settings page", "请在 echolocate 的设置页顶部点击“解除”")
_ASK_TO_LOOK = Note("ask a model that can see to look at it as a picture", "可以让能看图的模型以图片形式查看")
_SAID_BY_THEIR_CAUSE = (Kind.MISSING, Kind.BLOCKED, Kind.LOGIN, Kind.SCRIPT_ONLY)
_FULL_STOP, _COLON = Text(".", "。"), Text(":", "：")
_SWITCH_ON = Note("switch this on", "请开启此项")
_CHANGE = Note("change this setting", "请修改此项设置")


def said(text: str | Text) -> Said:
    if isinstance(text, Text | Note):
        return {"en": text.en if isinstance(text, Text) else str(text), "zh": text.zh}
    return {"en": text}


def notes(texts: Iterable[str]) -> list[Said]:
    """Those that mean something to a person. A note with no Chinese tells the model how to call again."""
    return [said(text) for text in texts if text and not (isinstance(text, Note) and not text.zh)]


def sentence(*clauses: str, stops: Text = _FULL_STOP) -> Said:
    """Clauses that have no full stop, as one sentence. It has Chinese only if they all have."""
    parts = [said(clause) for clause in clauses if clause]
    english = "; ".join(part["en"] for part in parts).removesuffix(".")
    asks = english.endswith("?")
    whole = {"en": english[:1].upper() + english[1:] + ("" if asks else stops.en)}
    if all("zh" in part for part in parts):
        whole["zh"] = "；".join(part["zh"] for part in parts).removesuffix("。") + ("" if asks else stops.zh)
    return whole


def failure(settings: Settings, cause: str, remarks: Iterable[str] = (), fixes: Iterable[Fix] = ()) -> dict[str, Any]:
    return {"cause": sentence(cause), "notes": notes(remarks), "fixes": [fix(settings, one) for one in fixes]}


def of_error(settings: Settings, error: EcholocateError) -> dict[str, Any]:
    if isinstance(error, CallFailed):
        return failed_call(settings, error)
    words = error.args[0] if error.args and isinstance(error.args[0], str) else str(error)
    return failure(settings, words, fixes=error.fixes if isinstance(error, SettingsError) else ())


def failed_call(settings: Settings, error: CallFailed) -> dict[str, Any]:
    """Each cause is said once, with the engines that met it. `details` has their own words."""
    engines: dict[Kind, dict[str, None]] = {}
    for attempt in error.attempts:
        if attempt.kind:
            engines.setdefault(attempt.kind, {})[attempt.engine] = None
    causes = {
        kind: Note("{names}: {what}", "{names}：{what}", names=labels_of(settings, names), what=CAUSES[kind].what)
        for kind, names in engines.items()
    }
    cause = error.headline
    if list(causes) == [error.kind] or error.kind.concerns_page:
        named = causes.pop(error.kind, cause)
        cause = cause if error.kind.concerns_page else named
    words = [attempt.error or "" for attempt in error.attempts if attempt.kind is error.kind]
    shown = [] if error.kind in causes or error.kind in _SAID_BY_THEIR_CAUSE else words[:1]
    remarks = dict.fromkeys([*shown, *causes.values(), *error.remarks])
    details = error.causes if len(error.attempts) > len(shown) else []
    return failure(settings, cause, remarks, error.fixes) | {"details": details}


def fix(settings: Settings, fix: Fix) -> dict[str, Any]:
    """As the page and the cards draw it: `{advice, place}`."""
    if found := place(settings, fix):
        return {"advice": sentence(_advice(fix), stops=_COLON), "place": found}
    return {"advice": sentence(_ASK_TO_LOOK if fix == AS_A_PICTURE else _advice(fix))}


def place(settings: Settings, fix: Fix) -> dict[str, Any] | None:
    key = fix.setting or ("chain" if fix.action == "doctor" else "")  # what `doctor` lists is here a route's list
    found = LOGINS if fix.action == "login" else place_of(settings, key) if fix.action else None
    return found and {**found._asdict(), "path": said(found.path)}


def fix_for_model(settings: Settings, fix: Fix) -> str:
    """The model passes this on in the user's language, so it gets the page's own names in both."""
    if not (found := place(settings, fix)):
        return _advice(fix)
    en, zh = (own(found["path"][language]) for language in ("en", "zh"))
    words = "{advice}, in dsh under Plugins › echolocate › {en} (插件 › echolocate › {zh})"
    return Note(words, words, advice=_advice(fix), en=en, zh=zh)


def _advice(fix: Fix) -> str:
    if fix.action == "clear-state":
        return Note("{advice}; {then}", "{advice}；{then}", advice=fix.advice, then=_CLEAR) if fix.advice else _CLEAR
    return fix.advice or (_SWITCH_ON if fix.value == "on" else _CHANGE)
