"""An .xlsx. Formulas are not calculated: a cell shows the result that was saved with it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, compress
from string import digits
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from echolocate.core.tree import STRUCK, SUBSCRIPT, SUPERSCRIPT, Run
from echolocate.extraction.archive import Package, with_plain_names
from echolocate.extraction.formats.office.blocks import Block, comment, one_text, runs_of
from echolocate.extraction.formats.office.drawings import Drawings, attribute
from echolocate.extraction.formats.office.number_formats import BUILT_IN, number_format
from echolocate.extraction.formats.office.reading import Reading
from echolocate.extraction.formats.office.sheets.sheet import Sheet, cell_text, sections_of, uncalculated

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_ON = ("1", "true")
_STEP = 64 * 1024


def read(package: Package, part: str, root: Element, reading: Reading) -> list[Block]:
    return sections_of(map(_Workbook(package, part, root, reading).sheet, root.iterfind("sheets/sheet")), reading)


def add_related(sheet: Sheet, package: Package, part: str, reading: Reading) -> None:
    """What a sheet has in parts of their own: drawings and comments."""
    if drawing := package.related(part, "drawing"):
        sheet.drawn += Drawings(package, drawing, reading, is_sheet=True).blocks(package.xml(drawing))
    comments = package.related(part, "comments")
    reading.omitted["cut"] += comments.endswith(".bin")
    listing = package.xml("" if comments.endswith(".bin") else comments)
    for one in listing.iterfind("commentList/comment"):
        words = "".join(text for each in one.iterfind("text") for text, _, _ in _runs(each))
        if words.startswith("[Threaded comment]"):  # after a notice for old versions of Excel
            words = words.partition("Comment:")[2] or words
        sheet.add(*_place(one.get("ref", "A1")), comment("", words))


class _Workbook:
    def __init__(self, package: Package, part: str, root: Element, reading: Reading) -> None:
        self._package, self._part, self._reading = package, part, reading
        # A program that cannot calculate saves 0 for each formula, and asks Excel to calculate when it opens the file.
        self._is_stale = attribute(root, "calcPr", "fullCalcOnLoad") in _ON
        is_1904 = attribute(root, "workbookPr", "date1904") in _ON
        styles = package.xml(package.related(part, "styles"))
        codes = {int(one.get("numFmtId", "0")): one.get("formatCode", "") for one in styles.iterfind("numFmts/numFmt")}
        fonts = dict(enumerate(map(_style, styles.iterfind("fonts/font"))))
        self._formats: dict[str | None, Callable[[str], str]] = {None: number_format("").of_stored}
        self._struck: set[str | None] = set()
        for index, one in enumerate(styles.iterfind("cellXfs/xf")):
            number = int(one.get("numFmtId", "0"))
            self._formats[str(index)] = number_format(codes.get(number, BUILT_IN.get(number, "")), is_1904).of_stored
            self._struck |= {str(index)} if fonts.get(int(one.get("fontId", "0")), 0) & STRUCK else set()
        self._plain_formats = {look: shown for look, shown in self._formats.items() if look not in self._struck}
        self._formulas: list[tuple[int, int, str, str | None]] = []  # a sheet's, with their places and results
        self._strings: list[str | list[Run]] = []
        strings = package.related(part, "sharedStrings")
        for one in package.elements(strings) if strings in package else ():
            if one.tag == "si":
                self._strings.append(_string(one))
                one.clear()

    def sheet(self, listed: Element) -> Sheet:
        sheet = Sheet(_unescaped(listed.get("name", "")), listed.get("state", "visible") != "visible")
        part = self._package.target(self._part, listed.get("r:id"))
        if part not in self._package or (sheet.is_hidden and not self._reading.whole_page):
            self._reading.omitted["cut"] += bool(part) and part not in self._package
            return sheet
        builder = ElementTree.TreeBuilder()
        top = builder.start("top", {})
        self._formulas.clear()
        number = -1
        for row in _rows(self._package, part, builder, top):
            number = int(row.get("r") or number + 2) - 1
            cells = self._cells(row, number)
            sheet.rows[number] = sheet.rows[number] | cells if number in sheet.rows else cells
            if row.get("hidden") in _ON:
                sheet.hidden_rows.add(number)
        self._mark_uncalculated(sheet)
        rest = with_plain_names(top)
        for one in rest.iterfind("*/cols/col"):
            if one.get("hidden") in _ON:
                sheet.hidden_columns.update(range(int(one.get("min", "1")) - 1, min(int(one.get("max", "0")), 16384)))
        for first, _, last in (one.get("ref", "A1").partition(":") for one in rest.iter("mergeCell")):
            (top_row, left), (bottom, right) = _place(first), _place(last or first)
            sheet.merges.append((top_row, bottom, left, right))
        for one in rest.iterfind("*/hyperlinks/hyperlink"):
            sheet.add(*_place(one.get("ref", "A1").partition(":")[0]), link=self._package.target(part, one.get("r:id")))
        self._reading.omitted["file"] += len({one.get("r:id") for one in rest.iter("oleObject")})
        self._reading.omitted["controls"] += len({one.get("r:id") for one in rest.iter("control")})
        add_related(sheet, self._package, part, self._reading)
        return sheet

    def _cells(self, row: Element, number: int) -> dict[int, str]:
        """This runs for each cell of a million, so plain numbers, and rows with no gaps, take a short way."""
        space = row.tag.removesuffix("row")
        value_tag, formats = f"{space}v", self._plain_formats
        texts = [
            shown(stored)
            if (stored := cell.findtext(value_tag))
            and cell.get("t", "n") == "n"
            and (shown := formats.get(cell.get("s")))
            else self._text(cell, stored or "")
            for cell in row
        ]
        columns: Sequence[int] = range(len(row))
        if texts and _column(row[-1].get("r", "").rstrip(digits)) != len(row) - 1:
            given = (_column(cell.get("r", "").rstrip(digits)) for cell in row)
            columns = list(accumulate(given, lambda last, own: last + 1 if own < 0 else own, initial=-1))[1:]
        if next(row.iter(f"{space}f"), None) is not None:
            for column, cell in zip(columns, row, strict=True):
                if (formula := cell.findtext(f"{space}f")) is not None:
                    result = cell.findtext(value_tag) or ("" if cell.get("t") in ("str", "inlineStr") else None)
                    self._formulas.append((number, column, formula, result))
        return dict(compress(zip(columns, texts, strict=True), texts))

    def _text(self, cell: Element, stored: str) -> str:
        kind, look = cell.get("t", "n"), cell.get("s")
        text: str | list[Run]
        if kind == "s":
            text = stored and self._strings[int(stored)]
        elif kind == "n":
            text = stored and self._formats.get(look, self._formats[None])(stored)
        elif kind == "b":
            text = "TRUE" if stored in _ON else "FALSE"
        elif kind == "d":
            text = stored.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        elif stored.startswith("=DISPIMG(") or (kind == "e" and cell.get("vm")):  # WPS's way, and Excel's
            text = one_text([self._reading.picture()])
        elif len(cell) and cell[-1].tag.endswith("is"):
            text = _string(cell[-1]) or cell_text([(_unescaped(stored), 0, "")])
        else:
            text = [(_unescaped(stored), 0, "")]
        if isinstance(text, str) and look not in self._struck:
            return text
        return cell_text(
            [(words, style | STRUCK * (look in self._struck), link) for words, style, link in runs_of(text)]
        )

    def _mark_uncalculated(self, sheet: Sheet) -> None:
        """Excel asks for a new calculation too, at times. Then not all of its results are 0."""
        are_zero = self._is_stale and all(stored in (None, "", "0") for *_, stored in self._formulas)
        for row, column, formula, stored in self._formulas:
            if stored is None or are_zero:
                sheet.rows[row][column] = uncalculated(formula, self._reading)


def _rows(package: Package, part: str, builder: ElementTree.TreeBuilder, top: Element) -> Iterator[Element]:
    """The rows leave the tree as it grows. `iterparse` takes nearly twice as long."""
    parser, stream = ElementTree.XMLParser(target=builder), package.open(part)
    while True:
        parser.feed(data := stream.read(_STEP))
        for rows in top.iterfind("*/{*}sheetData"):
            finished = slice(-1 if data else None)
            yield from rows[finished]
            del rows[finished]
        if not data:
            parser.close()
            return


def _string(element: Element) -> str | list[Run]:
    """A cell's text, as runs only if a part of it has a style."""
    if len(element) == 1 and not len(element[0]) and (words := _unescaped(element[0].text or "")).isprintable():
        return words.strip()
    runs = _runs(with_plain_names(element))
    return runs if any(style for _, style, _ in runs) else cell_text(runs)


def _runs(text: Element) -> list[Run]:
    """Without the reading that Japanese text may have beside it."""
    runs = [(text.findtext("t"), 0), *((run.findtext("t"), _style(run.find("rPr"))) for run in text.findall("r"))]
    return [(_unescaped(words), style, "") for words, style in runs if words]


def _style(font: Element | None) -> int:
    if font is None:
        return 0
    is_struck = any(one.get("val", "1") in _ON for one in font.iterfind("strike"))
    return STRUCK * is_struck | {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}.get(
        attribute(font, "vertAlign"), 0
    )


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda one: chr(int(one[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    return -1 if not letters else (_column(letters[:-1]) + 1) * 26 + (ord(letters[-1].upper()) - ord("A"))


def _place(reference: str) -> tuple[int, int]:
    letters = reference.replace("$", "").rstrip(digits)
    return int(reference.replace("$", "")[len(letters) :] or 1) - 1, _column(letters)
