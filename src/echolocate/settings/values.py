"""From a typed or stored value to the clean one. No error here repeats a value that could be a secret."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from echolocate.core.errors import UsageError
from echolocate.engines.kit.declaration import Engine
from echolocate.settings.schema import FREE, Setting
from echolocate.text import coerce
from echolocate.text.urls import site_of

ABILITY_NAMES = {"search": "search the web", "x": "search X", "read": "read pages"}


def clean(key: str, setting: Setting, value: object, engines: Mapping[str, Engine]) -> Any:
    match setting.type:
        case "switch":
            return coerce.switch(value, key)
        case "integer":
            return coerce.integer(value, key, setting.least, setting.most)
        case "number":
            return coerce.number(value, key, setting.least, setting.most)
        case "choice":
            return coerce.choice(value, key, setting.choices)
        case "text":
            return coerce.word(value, key)
        case "command":
            return _command(value, key)
        case "keys":
            return _keys(value, key)
        case "sites":
            return tuple(dict.fromkeys(map(site_of, coerce.words(value, key))))
        case "engine":
            return engine_id(coerce.word(value, key), engines)
        case "engines":
            names = coerce.words(value, key)
            return tuple(dict.fromkeys(engine_id(name, engines, setting.choices[0]) for name in names))
        case "endpoint":
            return _endpoint(coerce.word(value, key), key)
        case "url":
            return _url(coerce.word(value, key), key, ("https", "http"))
        case "proxy":
            text = coerce.word(value or "off", key)
            off = text.lower() in ("off", "none", "direct", "false")
            return "off" if off else _url(text, key, ("http", "https", "socks5", "socks5h", "socks")).rstrip("/")
        case "store":
            text = coerce.word(value, key)
            schemes = ("redis", "rediss", "valkey", "valkeys")
            return "" if text.lower() == "sqlite" else _url(text, key, schemes, implied=False)
        case "auth":
            return _auth(coerce.word(value, key), key)
        case "variable":
            if found := re.fullmatch(r"[$%]?\{?([A-Za-z_]\w*)[}%]?", coerce.word(value, key), re.ASCII):
                return found[1]
            raise UsageError(f"{key} is the name of a variable, such as MY_SEARCH_KEY. The key itself goes in apiKey.")


def engine_id(name: str, engines: Mapping[str, Engine], ability: str = "") -> str:
    """The id behind a name or alias; with `ability`, only of an engine that has it."""
    wanted = coerce.loose(name)
    if wanted == FREE and ability != "x":
        return FREE
    able = [engine.id for engine in engines.values() if not ability or getattr(engine, ability)]
    for engine in engines.values():
        if engine.id == name or wanted in map(coerce.loose, (engine.id, *engine.aliases)):
            if engine.id in able:
                return engine.id
            raise UsageError(f"{engine.id} cannot {ABILITY_NAMES[ability]}. These can: {', '.join(able)}.")
    hint = coerce.nearest(name, able if ability == "x" else [FREE, *able])
    raise UsageError(f"There is no engine called {name[:40]!r}. {hint}")


def _keys(value: object, key: str) -> tuple[str, ...]:
    keys = tuple(part for part in coerce.words(value, key) if part.lower() != "bearer")
    if any(re.match(r"[$:\w]*[A-Z]_[A-Z]+=", part) for part in keys):
        raise UsageError(f"{key} takes the key alone, without a variable's name.")
    if not all(part.isascii() and part.isprintable() and "***" not in part for part in keys):
        raise UsageError(f"{key} has characters that no key has. Copy the key again, whole and on its own.")
    return keys


def _url(text: str, key: str, schemes: tuple[str, ...], implied: bool = True) -> str:
    if "://" not in text and implied:
        nearby = re.match(r"(?:[^/]*@)?(?:[\w-]+|[\d.]+|\[.*\]|[^/]+(?=:(?!443\b)\d))(?::\d+)?(?:/|$)", text)
        text = f"{'http' if nearby else schemes[0]}://{text}"
    try:
        parts = urlsplit(re.sub(r"://.*@", "://", text) if key == "proxy" else text)  # a password may hold anything
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s|\*\*\*", text):
            return parts.scheme + text[len(parts.scheme) :]
    except ValueError:
        pass
    raise UsageError(f"{key} must be an address like {schemes[0]}://host:port (schemes: {', '.join(schemes)}).")


def _endpoint(text: str, key: str) -> str:
    if "?" in text or "#" in text:
        raise UsageError(f"{key} takes a scheme, a host and a path prefix, with no ? or #. A key goes in apiKey.")
    return _url(text, key, ("https", "http")).rstrip("/")


def _auth(text: str, key: str) -> str:
    if found := re.fullmatch(r"(?i)(bearer)|(header|query|env) ?: ?([\w.-]+)", text, re.ASCII):
        return "bearer" if found[1] else f"{found[2].lower()}:{found[3]}"
    raise UsageError(f"{key} must be bearer, header:NAME, query:NAME or env:NAME.")


def _command(value: object, key: str) -> tuple[str, ...]:
    if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
        return tuple(value)
    if not isinstance(value, str):
        raise UsageError(f"{key} must be a command line, or a list of its words.")
    import shlex

    splitter = shlex.shlex(value, posix=True)
    splitter.whitespace_split, splitter.escape, splitter.commenters = True, "", ""  # Windows paths keep their \
    try:
        return tuple(splitter)
    except ValueError:
        raise UsageError(f"{key} has a quotation mark that is never closed.") from None
