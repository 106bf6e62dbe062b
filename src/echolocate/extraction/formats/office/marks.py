"""Writing into a file what the converter would drop, as marks in its text that `markup` reads back.

The converter gives 10⁶ as 106, shows hidden text, and keeps neither comments nor the edges of slides.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from echolocate.extraction.formats.office import (
    charts,
    fields,
    hidden,
    numbering,
    open_sheets,
    slides,
    stacks,
    symbols,
    workbook,
)

# Private-use characters.
RAISED, LOWERED, LEVEL, SLIDE = "\U0010fff0", "\U0010fff1", "\U0010fff2", "\U0010fff3"

_POSITION = re.compile(r'vertAlign (?:w:)?val="(super|sub)script"|<a:rPr[^>]* baseline="(-?)[1-9]')
_RUN_TEXT = re.compile(r"(<(?:[wa]:)?t(?: [^>]*)?>)([^<]*)")
_FIRST_SHAPE = re.compile(r"<p:grpSpPr ?/>|</p:grpSpPr>")
_HIDDEN_SLIDE = re.compile(r'<p:sld [^>]*show="(?:0|false)"')
_HIDDEN_ODF_SLIDE = re.compile(r'style:name="([^"]+)"[^>]*>\s*<style:drawing-page-properties[^>]*visibility="hidden"')
_IS_HIDDEN = " (hidden)"
_EARLIER_FORMAT = re.compile(r"<w:rPrChange [^>]*(?<!/)>.*?</w:rPrChange>", re.DOTALL)
_RUBY = re.compile(r"<w:ruby>.*?<w:rubyBase>(.*?)</w:rubyBase>\s*</w:ruby>", re.DOTALL)
_LIFTED = re.compile(r'<w:position w:val="(?:[4-9]|\d\d)" ?/>')
_SLIDE_SHAPE = (
    '<p:sp><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:spPr/>'
    f"<p:txBody><a:bodyPr/><a:p><a:r><a:t>{SLIDE}</a:t></a:r></a:p></p:txBody></p:sp>"
)
_ODF_SLIDE = (
    f'<draw:frame presentation:class="title"><draw:text-box><text:p>{SLIDE}</text:p></draw:text-box></draw:frame>'
)
_ODF_STYLE = re.compile(r'style:name="([^"]+)"[^>]*>\s*<style:text-properties[^>]*text-position="(super|sub|-?[1-9])')
_RTF_GROUP = re.compile(rb"(\{[^{}]{0,500}?\\(super|sub|up[4-9])\b(?:\\[a-z]+-?\d*)* ?)([^{}]{1,200})(?=\})")


def mark_package(parts: dict[str, bytes]) -> dict[str, bytes]:
    texts = _Texts(parts)
    comments = _comments(texts.get("word/comments.xml"))
    styles, lists = texts.get("word/styles.xml"), texts.get("word/numbering.xml")
    raised_styles = _styles(styles)
    for name in parts:
        if re.fullmatch(r"word/(?:document\d*|footnotes|endnotes)\.xml", name):
            text = _RUBY.sub(r"</w:r>\1<w:r>", _EARLIER_FORMAT.sub("", texts.get(name)))
            text = hidden.with_white_text_hidden(fields.with_fields_as_text(_with_lifted_raised(text)), styles)
            text = numbering.with_levels(stacks.with_empty_lines_kept(text, LEVEL), styles, lists)
            texts.put(name, _each_run(text, "w:r", lambda run: _word_run(run, comments, raised_styles)))
        elif name == "word/numbering.xml":
            texts.put(name, numbering.mark_numerals(lists))
        elif name == "xl/styles.xml":
            texts.put(name, workbook.with_known_formats(texts.get(name)))
        elif re.fullmatch(r"ppt/slides/[^/]+\.xml", name):
            texts.put(name, _slide(texts.get(name)))
        elif re.fullmatch(r"(?:ppt|word)/charts/chart\d*\.xml", name):
            texts.put(name, charts.with_plain_series(texts.get(name)))
        elif name == "xl/sharedStrings.xml":
            texts.put(name, _each_run(texts.get(name), "r", _positioned))
        elif name == "content.xml":
            texts.put(name, _open_document(texts.get(name)))
    return parts


def mark_rtf(body: bytes) -> bytes:
    def marked(group: re.Match[bytes]) -> bytes:
        if group[3].rstrip().endswith(b";") or b"\\chftn" in group[0]:  # a style's definition, or a note's own mark
            return group[0]
        start = LOWERED if group[2] == b"sub" else RAISED
        return group[1] + _in_rtf(start) + group[3] + _in_rtf(LEVEL)

    return _RTF_GROUP.sub(marked, re.sub(rb"(?<!\\)\\deleted(?![a-z])", rb"\\strike", body))


def _in_rtf(mark: str) -> bytes:
    units = mark.encode("utf-16-be")
    return b"{\\uc0" + b"".join(b"\\u%d " % int.from_bytes(units[at : at + 2], signed=True) for at in (0, 2)) + b"}"


class _Texts:
    """A package's parts as text. One that is not UTF-8 comes back as it was."""

    def __init__(self, parts: dict[str, bytes]) -> None:
        self._parts = parts

    def get(self, name: str) -> str:
        return self._parts.get(name, b"").decode(errors="surrogateescape")

    def put(self, name: str, text: str) -> None:
        self._parts[name] = text.encode(errors="surrogateescape")


def _each_run(xml: str, tag: str, change: Callable[[str], str]) -> str:
    pieces = xml.split(f"</{tag}>")
    for index, piece in enumerate(pieces[:-1]):
        start = max(piece.rfind(f"<{tag}>"), piece.rfind(f"<{tag} "))
        if start >= 0:
            pieces[index] = piece[:start] + change(piece[start:])
    return f"</{tag}>".join(pieces)


def _positioned(run: str, style: str = "") -> str:
    position = _POSITION.search(run) or _POSITION.search(style)
    if position is None:
        return run
    start = LOWERED if position[1] == "sub" or position[2] == "-" else RAISED
    return _RUN_TEXT.sub(lambda text: text[1] + start + text[2] + LEVEL, run)


def _slide(xml: str) -> str:
    title = _SLIDE_SHAPE.replace(SLIDE, _IS_HIDDEN + SLIDE) if _HIDDEN_SLIDE.search(xml) else _SLIDE_SHAPE
    xml = slides.in_reading_order(slides.with_hidden_shapes_marked(xml))
    xml = _FIRST_SHAPE.sub(lambda end: end[0] + title, xml, count=1)
    return _each_run(xml, "a:r", _positioned)


def _with_lifted_raised(document: str) -> str:
    """A few digits that are lifted beside level text. Files made from PDFs lift whole lines, to space them."""
    if not _LIFTED.search(document):
        return document
    runs = document.split("</w:r>")
    for at in range(1, len(runs)):
        follows_level_text = runs[at - 1].endswith("</w:t>") and "<w:position " not in runs[at - 1]
        if follows_level_text and "</w:p>" not in runs[at] and re.search(r">[-−]?\d{1,3}</w:t>$", runs[at]):
            runs[at] = _LIFTED.sub(r'\g<0><w:vertAlign w:val="superscript"/>', runs[at])
    return "</w:r>".join(runs)


def _word_run(run: str, comments: dict[str, str], raised_styles: dict[str, str]) -> str:
    if reference := re.search(r'<w:commentReference w:id="(\d+)"', run):
        return f'<w:r><w:t xml:space="preserve">{comments.get(reference[1], "")}</w:t>'
    run = symbols.as_text(run)
    if hidden.is_hidden(run):
        return _RUN_TEXT.sub(r"\1", run)
    style = re.search(r'<w:rStyle w:val="([^"]+)"', run)
    return _positioned(run, raised_styles.get(style[1], "") if style else "")


def _styles(xml: str) -> dict[str, str]:
    named = ((re.search(r'w:styleId="([^"]+)"', style), style) for style in xml.split("</w:style>"))
    return {name[1]: style for name, style in named if name and _POSITION.search(style)}


def _comments(xml: str) -> dict[str, str]:
    """Each comment by its id, still escaped for XML."""
    found = {}
    for comment in xml.split("</w:comment>"):
        if number := re.search(r'<w:comment [^>]*?w:id="(\d+)"', comment):
            author = re.search(r'w:author="([^"]+)"', comment)
            lines = ("".join(text for _, text in _RUN_TEXT.findall(line)) for line in comment.split("</w:p>"))
            by = f" by {author[1]}" if author else ""
            found[number[1]] = f" (Comment{by}: {' '.join(lines).strip()})"
    return found


def _open_document(xml: str) -> str:
    positions = {name: LOWERED if how.startswith(("sub", "-")) else RAISED for name, how in _ODF_STYLE.findall(xml)}
    hidden_styles = _HIDDEN_ODF_SLIDE.findall(xml)

    def marked(span: re.Match[str]) -> str:
        return span[1] + positions[span[2]] + span[3] + LEVEL if span[2] in positions else span[0]

    def titled(page: re.Match[str]) -> str:
        is_hidden = any(f'draw:style-name="{style}"' in page[0] for style in hidden_styles)
        return page[0] + (_ODF_SLIDE.replace(SLIDE, _IS_HIDDEN + SLIDE) if is_hidden else _ODF_SLIDE)

    if "<office:spreadsheet" in xml:
        xml = open_sheets.as_shown(xml)
    xml = re.sub(r'(<text:span text:style-name="([^"]+)">)([^<]+)', marked, xml)
    return re.sub(r"<draw:page(?: [^>]*)?(?<!/)>", titled, xml)
