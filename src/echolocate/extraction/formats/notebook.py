"""A Jupyter notebook as its cells, with short outputs."""

from __future__ import annotations

import json
import re
from typing import Any

from echolocate.core.document import Document, Label, Omission
from echolocate.core.note import Note
from echolocate.extraction.format import HEAD_BYTES, MB, Converted, Format, Source
from echolocate.extraction.formats.text import text_document
from echolocate.text import markdown

OUTPUT_CHARS = 1500
"""A longer output keeps its start and its end."""
_SHORTENED = Note(
    "Long outputs are shortened. Set whole_page to get them whole.",
    "较长的输出已缩短；设置 whole_page 可获取完整内容。",
)
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{(?=.*?"(?:cell_type|nbformat|kernelspec)"\s*:)', re.DOTALL)
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BARE_OBJECT = re.compile(r"(?:<[\w.]+ (?:object|at 0x)[^>]*>)?")  # what Python prints for a styled table or a formula
_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]{100,}")


def _convert(source: Source) -> Converted:
    try:
        return Converted(_Notebook(json.loads(source.text), source.whole_page).document(source.url))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # other JSON, or a part of one
        return Converted(text_document(source.text, source.url, "application/json"))


class _Notebook:
    def __init__(self, notebook: Any, whole_outputs: bool) -> None:
        metadata = notebook.get("metadata") or {}
        language = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get(
            "language"
        )
        self._language = re.sub(r"[^\w+#-]", "", language or "")
        self._cells = notebook["cells"] if notebook["nbformat"] >= 4 else notebook["worksheets"][0]["cells"]
        self._whole_outputs = whole_outputs
        self._pictures = self._cut_outputs = 0

    def document(self, url: str) -> Document:
        pieces: list[str] = []
        labels, size = [], 0
        for number, cell in enumerate(self._cells, 1):
            if not (text := self._cell(cell)):
                continue
            if cell["cell_type"] == "code":
                name = f"Cell {number}:"
                text = f"{name}\n\n{text}"
                labels.append(Label("lead-in", size, size + len(name), size + len(text)))
            pieces.append(text)
            size += len(text) + 2
        content = "\n\n".join(pieces)
        first = next(markdown.blocks(content), None)
        counts = {"images": self._pictures, "cut": self._cut_outputs}
        return Document(
            content,
            markdown.heading_text(content, first) if first and first.level else "",
            tuple(markdown.links(content, url)),
            url=url,
            labels=tuple(labels),
            notes=(_SHORTENED,) if self._cut_outputs else (),
            omitted=tuple(Omission(kind, counts[kind]) for kind in ("images", "cut") if counts[kind]),
        )

    def _cell(self, cell: Any) -> str:
        text = "".join(cell.get("source") or cell.get("input") or "").strip("\n")
        if cell["cell_type"] != "code":
            text, pictures = _INLINE_DATA.subn("", text)
            self._pictures += pictures + len(cell.get("attachments") or ())
            return "#" * cell["level"] + f" {text}" if cell["cell_type"] == "heading" else text
        output = "\n".join(filter(None, map(self._output, cell.get("outputs") or ())))
        if len(output) > OUTPUT_CHARS and not self._whole_outputs:
            self._cut_outputs += 1
            start, end = output[: OUTPUT_CHARS * 2 // 3], output[-OUTPUT_CHARS // 3 :]
            # Whole lines, where there are lines, so that no number is cut in two.
            start, end = start.rpartition("\n")[0] or start.rpartition(" ")[0], end.partition("\n")[2]
            output = f"{start}\n[…]\n{end}".strip("\n")
        blocks = [_fenced(text, self._language)] if text.strip() else []
        return "\n\n".join(blocks + (["Output:", _fenced(output, "")] if output else []))

    def _output(self, output: Any) -> str:
        data = output.get("data") or {}
        if any(kind.startswith("image/") for kind in data) or "png" in output:
            self._pictures += 1
            return "(a picture)"
        if "ename" in output:
            return _COLOURS.sub("", f"{output['ename']}: {output.get('evalue', '')}")
        text = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain") or "")
        if "text/html" in data and _BARE_OBJECT.fullmatch(text):
            from echolocate.extraction.formats.html.extract import extract_html

            return extract_html("".join(data["text/html"]), whole_page=True).content
        if _BARE_OBJECT.fullmatch(text):
            text = "".join(data.get("text/latex") or text)
        # A progress bar redraws its line.
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in _COLOURS.sub("", text).split("\n")).strip(
            "\n"
        )


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code}\n{fence}"


FORMAT = Format("notebook", 60, 50 * MB, lambda source: bool(_OPENING.match(source.body[:HEAD_BYTES])), _convert)
