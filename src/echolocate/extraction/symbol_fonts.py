"""The signs of the symbol fonts, by their place in the font. Word files and their PDFs name only that place."""

_SYMBOL = {
    **dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(range(0xA2, 0xBD), "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True)),
    **dict(zip(range(0xC6, 0xE0), "∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", strict=True)),
    **dict(zip(b'"$-@^\xe5\xf2', "∀∃−≅⊥∑∫", strict=True)),
    **{code: chr(code) for code in b" !#%()*+,./0123456789:;=?[]_{|}~"},
}
_WINGDINGS = dict(zip(b" lno\x70\x71\x72\x78\xa1\xa4\xa8\xab\xe0\xfb\xfc\xfd\xfe", " ●■☐☐☐☐☒○◉☐★→✗✓☒☑", strict=True))
_WINGDINGS_2 = dict(zip(b" *OPQRST\xa3", " ☐✗✓☒☑☒☒☐", strict=True))
FONTS = {"Symbol": _SYMBOL, "Wingdings": _WINGDINGS, "Wingdings 2": _WINGDINGS_2}
