"""What the converter misses in a workbook: East Asian dates, a minus that is only a colour, and what it leaves out."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from echolocate.core.note import Note

_HIDDEN = Note("Hidden sheets, rows and columns are left out.", "隐藏的工作表、行和列未包含在内。")
_UNCALCULATED = Note(
    "Some formulas were saved with no result, so their cells are empty here.",
    "部分公式保存时没有结果，相应单元格在此为空。",
)
_BESIDE_CELLS = Note(
    "The sheets have comments, text boxes or link addresses, which are left out.",
    "工作表中的批注、文本框或链接地址未包含在内。",
)
_STRUCK = Note(
    "Some text in the sheets may be struck through, which is not shown here.",
    "工作表中的部分文字可能带有删除线，此处无法显示。",
)
_SIGNS = {
    _HIDDEN: (
        *(b' hidden="1"', b' hidden="true"', b' state="hidden"', b' state="veryHidden"'),
        *(b'visibility="collapse"', b'visibility="filter"', b'table:display="false"'),
    ),
    _STRUCK: (b"<strike/>", b"<strike />", b'<strike val="1"', b'<strike val="true"', b'line-through-style="solid"'),
    _UNCALCULATED: (b"</f><v></v>", b"</f><v />", b"</f><v/>", b"</f></c>"),
    _BESIDE_CELLS: (b"<comment ", b"<hyperlink ", b"<a:t>", b"<office:annotation"),
}
_SEARCHED = ("xl/work", "xl/comments", "xl/drawings/", "xl/styles.xml", "xl/sharedStrings.xml", "content.xml")
# Chinese Excel's built-in formats, such as 2026年3月4日, which the converter shows as a count of days.
_DATE, _TIME = 14, 21
_BUILT_IN = dict.fromkeys([*range(27, 37), *range(50, 59)], _DATE) | dict.fromkeys([32, 33, 34, 35, 55, 56], _TIME)
_COLOUR = re.compile(r"^\[(?:red|green|blue|magenta|cyan|color ?\d+)\]", re.IGNORECASE)

# The old format is a series of records.
_FIRST_RECORD = b"\x09\x08\x10\x00\x00\x06\x05\x00"
_SHEET, _NUMBER_FORMAT, _CELL_FORMAT, _ROW, _COLUMN, _COMMENT, _LINK = 0x85, 0x41E, 0xE0, 0x208, 0x7D, 0x1C, 0x1B8
_FONT = 0x31


class Workbook(NamedTuple):
    first_sheet: str
    """The converter names the sheets only when there are several."""
    notes: tuple[Note, ...]


def about_package(parts: dict[str, bytes], marked: dict[str, bytes]) -> Workbook:
    """`marked` has the parts as the converter gets them."""
    listing = parts.get("xl/workbook.xml") or marked.get("content.xml", b"")
    sheets = re.findall(rb"<(?:sheet|table:table) [^>]*", listing)
    shown = next((sheet for sheet in sheets if not re.search(rb'state="(?:hidden|veryHidden)', sheet)), b"")
    name = re.search(rb'name="([^"]*)"', shown)
    searched = [part for path, part in parts.items() if path.startswith(_SEARCHED)]
    notes = [note for note, signs in _SIGNS.items() if any(sign in part for sign in signs for part in searched)]
    return Workbook(unescape(name[1].decode(errors="replace")) if name else "Sheet", tuple(notes))


def about_old_file(body: bytes) -> Workbook:
    names, notes = [], {}
    for kind, _, data in _records(body):
        if kind == _SHEET and len(data) > 8 and not data[4]:
            names.append(data[8:].decode(_encoding(data[7]), "replace"))
        elif kind in (_COMMENT, _LINK):
            notes[_BESIDE_CELLS] = True
        elif kind == _FONT and len(data) > 2 and data[2] & 8:
            notes[_STRUCK] = True
        elif kind == _SHEET or _is_hidden_line(kind, data):
            notes[_HIDDEN] = True
    return Workbook(names[0] if names else "Sheet", tuple(notes))


def with_known_formats(styles: str) -> str:
    defined = set(re.findall(r'<numFmt [^>]*?numFmtId="(\d+)"', styles))

    def known(found: re.Match[str]) -> str:
        return found[0] if found[1] in defined else f'numFmtId="{_BUILT_IN.get(int(found[1]), found[1])}"'

    styles = re.sub(r'numFmtId="(\d{1,5})"', known, styles)
    return re.sub(r'(?<=formatCode=")[^"]*', lambda code: _known_code(code[0]), styles)


def old_file_with_known_formats(body: bytes) -> bytes:
    """Nothing in it moves, since its parts are found by their offsets."""
    mended = bytearray(body)
    for kind, at, data in _records(body):
        if kind == _CELL_FORMAT and len(data) == 20:
            (number,) = struct.unpack_from("<H", data, 2)
            struct.pack_into("<H", mended, at + 2, _BUILT_IN.get(number, number))
        elif kind == _NUMBER_FORMAT and len(data) > 5:
            encoding = _encoding(data[4])
            code = _known_code(data[5:].decode(encoding, "replace")).encode(encoding)
            if len(code) == len(data) - 5:
                mended[at + 5 : at + len(data)] = code
        elif kind == _SHEET:  # the formats come before the sheets
            break
    return bytes(mended)


def _known_code(code: str) -> str:
    """A number format of the same length, with digits for Chinese numerals, and a minus for a loss's colour."""
    code = re.sub(r"\[DBNum\d\]", "[$-0804]", code)
    sections = re.split("(?<!&quot);", code)
    if len(sections) > 1 and not re.search(r"(?<!\$)-|(?<!_)\(|[<>=▼△↓]", sections[0] + sections[1]):
        sections[1] = _COLOUR.sub(_minus, sections[1])
    return ";".join(sections)


def _minus(colour: re.Match[str]) -> str:
    pairs, is_odd = divmod(len(colour[0]), 2)
    return "_ " * pairs + "-" if is_odd else "_ " * (pairs - 1) + "\\-"  # each `_ ` is only padding


def _records(body: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each record's kind, offset and data, for as long as they lie one after another, as they nearly always do."""
    at = body.find(_FIRST_RECORD)
    while 0 <= at <= len(body) - 4:
        kind, size = struct.unpack_from("<HH", body, at)
        if not 0 < kind < 0x1100:
            return
        yield kind, at + 4, body[at + 4 : at + 4 + size]
        at += 4 + size


def _is_hidden_line(kind: int, data: bytes) -> bool:
    if kind == _ROW and len(data) == 16:
        return bool(data[12] & 0x20)
    return kind == _COLUMN and len(data) > 8 and bool(data[8] & 1)


def _encoding(flags: int) -> str:
    return "utf-16-le" if flags & 1 else "latin-1"
