"""Text that a page carries as data for its scripts to draw: JSON-LD, `__NEXT_DATA__` and the like."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import chain, islice
from urllib.parse import unquote

from echolocate.core.tree import Node
from echolocate.document.from_markdown import from_markdown
from echolocate.document.inline import plain
from echolocate.extraction.classify.evidence import text_size
from echolocate.extraction.formats.html.extract import html_nodes

_LEAST_TEXT = 200  # less is a teaser, which must not pass for the page
_MOST_PIECES = 2000
_SCRIPT = re.compile(r"<script\b([^<>]*+)>(.*?)(?:</script|\Z)", re.DOTALL | re.IGNORECASE)
_STATE = re.compile(r"(?:window\.|var )\w*(?:state|data|props)\w* ?= ?(?:JSON\.parse\()?(?=[{\"])", re.IGNORECASE)
_FLIGHT_CHUNK = "self.__next_f.push("
_FLIGHT_ROW = re.compile(rb"[0-9a-f]*+:(?:T([0-9a-f]{1,8}),|([^\n]*+)\n?)")
_DATA_ATTRIBUTE = re.compile(r'\sdata-(?:preloaded|page|props)="([^"]{200,}+)"')
_TAG = re.compile(r"</(?:p|div|li|h[1-6]|pre|td|span|a|strong|em)>|<br ?/?>", re.IGNORECASE)
_JSON_START = re.compile(r'\s*+(?:[\[{]\s*+){1,3}"')
_CODE_LIKE = re.compile(r"[{};=/_|\\]")

_BODY_KEY = re.compile(r"(?:body|content|text|html|markdown|cooked|desc|description|abstract|answer|value)$")
_TITLE_KEYS = ("headline", "title", "question")
_AUTHOR_KEYS = ("username", "author")
# Branches that hold the site's furniture. Its translated messages alone can outweigh an article.
_FURNITURE_KEY = re.compile(
    r"i18n|intl|locale|translation|messages|dictionary|strings|config|settings|nav|menu|footer|header|banner|cookie"
    r"|consent|seo|^meta|related|recommend|suggested|^site|theme|emoji|publisher|error"
)
_FURNITURE_TYPES = ("Organization", "WebSite", "BreadcrumbList", "ImageObject")


def embedded_nodes(html: str) -> list[Node]:
    """The prose in the page's data; nothing unless there is enough of it to be the page's content."""
    pieces: dict[str, Node | None] = {}
    for lead, body in islice(chain.from_iterable(map(_prose, _data(html))), _MOST_PIECES):
        pieces.setdefault(body.strip(), lead)
    nodes, size, seen = [], 0, set()
    for body, lead in pieces.items():
        blocks = html_nodes(body) if _TAG.search(body) else from_markdown(body)
        text = " ".join(plain(node.text) for block in blocks for node in block.walk())
        if text not in seen:
            seen.add(text)
            size += text_size(text)
            nodes += [Node("section", label=[replace(lead)], children=blocks)] if lead else blocks
    return nodes if size >= _LEAST_TEXT else []


def _data(html: str) -> Iterator[object]:
    flight: list[str] = []
    for attributes, script in _SCRIPT.findall(html):
        if script.startswith(_FLIGHT_CHUNK):
            match _parsed(script.removeprefix(_FLIGHT_CHUNK)):
                case [1, str(chunk)]:
                    flight.append(chunk)
        elif "json" in attributes.lower():
            yield _parsed(unquote(script) if script.startswith("%7B") else script)
        elif state := _STATE.search(script):
            yield _parsed(script[state.end() :].replace(":undefined", ":null"))
    for value in _DATA_ATTRIBUTE.findall(html):
        yield _parsed(unescape(value))
    yield from _flight_rows("".join(flight).encode(errors="replace"))


def _flight_rows(stream: bytes) -> Iterator[object]:
    """What Next.js streams: each row is a line of JSON, or a text with its length in bytes."""
    at = 0
    while row := _FLIGHT_ROW.match(stream, at):
        at = row.end() + int(row[1] or b"0", 16)
        yield stream[row.end() : at].decode(errors="replace") if row[1] else _parsed(row[2].decode(errors="replace"))


def _element_text(element: object) -> str:
    """The text inside a React element, which is streamed as `["$", tag, key, properties]`."""
    pieces, pending = [], [element]
    while pending:
        match pending.pop():
            case ["$", _, _, dict(properties), *_]:
                pending.append(properties.get("children"))
            case list(children):
                pending += reversed(children)
            case str(text) if not re.match(r"\$[^$]", text):  # a reference; a real dollar sign is doubled
                pieces.append(text.removeprefix("$"))
    return "".join(pieces)


def _parsed(source: str) -> object:
    """The JSON value at the start of `source`, or None."""
    with contextlib.suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(source.lstrip())[0]
    return None


def _prose(data: object) -> Iterator[tuple[Node | None, str]]:
    """Each string that reads as prose, in order, with the title or author that goes before it."""
    pending: list[tuple[str, object, Node | None]] = [("", data, None)]
    while pending:
        key, value, lead = pending.pop()
        if isinstance(value, dict) and value.get("@type") not in _FURNITURE_TYPES:
            lead = _lead(value)
            for name in reversed(value):
                if not _FURNITURE_KEY.search(name.lower()):
                    pending.append((name.lower(), value[name], lead))
        elif isinstance(value, list) and value[:2] in (["$", "p"], ["$", "li"], ["$", "meta"]):
            pending.append(("text", _element_text(value), None))
        elif isinstance(value, list):
            pending += [(key, item, None) for item in reversed(value)]
        elif isinstance(value, str):
            if _JSON_START.match(value):  # data is often encoded twice
                pending.append((key, _parsed(value), None))
            elif _is_prose(value, least=40 if _BODY_KEY.search(key) else _LEAST_TEXT):
                # JSON can spell half a character, which no encoding can write.
                yield lead, value.encode(errors="replace").decode()


def _lead(record: dict[str, object]) -> Node | None:
    for key in (*_TITLE_KEYS, *_AUTHOR_KEYS):
        if isinstance(value := record.get(key), str) and 0 < len(value.strip()) <= 200:
            text = value.encode(errors="replace").decode()
            return Node("heading", text, level=2) if key in _TITLE_KEYS else Node("term", text)
    return None


def _is_prose(text: str, *, least: int) -> bool:
    if len(text) * 3 < least or text_size(text) < least:
        return False
    sample = text[:1000]
    has_words = sample.count(" ") * 15 > len(sample) or not sample.isascii()
    return bool(_TAG.search(text)) or (has_words and len(_CODE_LIKE.findall(sample)) * 15 < len(sample))
