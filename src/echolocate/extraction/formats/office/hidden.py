"""Text of a Word file that a person does not see: marked as hidden, of one point or less, or white on bare paper."""

from __future__ import annotations

import re

_HIDDEN = re.compile(r'<w:vanish(?: w:val="(?:1|true|on)")? ?/>|<w:sz w:val="[0-2]"')
_WHITE = re.compile(r'<w:color w:val="(?i:ffffff)"')
_BACKDROP = re.compile(r'<w:background |behindDoc="1"|z-index:-')
_SHADED = re.compile(r'<w:highlight |<w:shd [^<>]*w:fill="(?!auto|(?i:ffffff))|<w:shd w:val="(?!clear|nil)')
_BOX_EDGE = re.compile(r"<(/?)w:(?:tbl|txbxContent)>")


def is_hidden(run: str) -> bool:
    return bool(_HIDDEN.search(run))


def with_white_text_hidden(document: str, styles: str) -> str:
    """White text is kept where anything may be behind it: in a table or text box, on shading, or over a picture."""
    if not _WHITE.search(document) or _BACKDROP.search(document):
        return document
    shaded = {
        name
        for style in styles.split("</w:style>")
        if _SHADED.search(style)
        for name in re.findall(r'w:styleId="([^"]+)"', style)
    }
    paragraphs, depth = document.split("</w:p>"), 0
    for at, paragraph in enumerate(paragraphs):
        depth += sum(-1 if closes else 1 for closes in _BOX_EDGE.findall(paragraph))
        used = re.findall(r'<w:[pr]Style w:val="([^"]+)"', paragraph)
        if not depth and not _SHADED.search(paragraph) and shaded.isdisjoint(used):
            paragraphs[at] = _WHITE.sub(r"<w:vanish/>\g<0>", paragraph)
    return "</w:p>".join(paragraphs)
