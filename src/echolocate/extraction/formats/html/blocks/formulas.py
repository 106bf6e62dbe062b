"""Formulas as TeX, from MathML and from what KaTeX, MathJax and MediaWiki leave in a page."""

from __future__ import annotations

import re
from collections import Counter

from selectolax.lexbor import LexborNode

TAGS = frozenset({"math", "mjx-container"})
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_MAX_DEPTH = 60
_LAYOUTS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_SYMBOLS = str.maketrans({"{": r"\{", "}": r"\}", "%": r"\%", "\u2061": " ", "\u2062": None, "\u2063": None})


def formula_markdown(node: LexborNode) -> str:
    """The formula between dollar signs, or nothing if the element does not give its source."""
    math = node if node.tag == "math" else node.css_first("math")
    if math is not None:
        annotation = math.css_first('annotation[encoding*="tex" i]')
        tex = annotation.text() if annotation else math.attrs.sget("alttext") or _from_mathml(math, 0)
    elif (remains := node.css_first(".katex-mathml")) is not None:
        tex = _after_symbols(remains.text().strip(), node)
    else:
        source = node.css_first("[data-tex], img[alt]") or node
        tex = source.attrs.sget("data-tex") or source.attrs.sget("alt")
    tex = " ".join(tex.split()).strip("$")
    if styled := _STYLE_WRAPPER.fullmatch(tex):
        tex = styled[1].strip()
    displayed = (
        "-display" in node.attrs.sget("class")
        or node.attrs.get("display") == "true"
        or (math is not None and math.attrs.get("display") == "block")
    )
    return tex and (f"$${tex}$$" if displayed else f"${tex}$")


def _after_symbols(text: str, formula: LexborNode) -> str:
    """CSDN strips MathML of its tags, which leaves the formula's symbols and then its TeX."""
    if "\n" in text:
        lines = [line.strip() for line in text.split("\n")]
        return "\n".join(lines).rpartition("\n\n")[2] if "" in lines else lines[-1]
    drawing = formula.css_first(".katex-html")
    unseen = Counter(drawing.text() if drawing else "")
    words = text.split()
    for i, word in enumerate(words[:-1]):
        if any(unseen[symbol] < 1 for symbol in word if symbol.isascii()):
            return " ".join(words[i:])
        unseen.subtract(word)
    return "".join(words[-1:])


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _MAX_DEPTH:
        text = node.text().strip().translate(_SYMBOLS)
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _LAYOUTS and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        if _LAYOUTS[tag].startswith("{}") and len(parts[0]) > 1:
            parts[0] = f"{{{parts[0]}}}"
        return _LAYOUTS[tag].format(*parts)
    match tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case "mfenced":
            return node.attrs.sget("open", "(") + ",".join(parts) + node.attrs.sget("close", ")")
    return "".join(parts)
