"""Seeded pages that hide, raise, strike, number and span in many ways. Each word and number on a page is unique."""

import itertools
import random

_HIDING = [
    "display:none",
    "DISPLAY : NONE !important",
    "visibility:hidden",
    "font-size:0",
    "font:0/0 a",
    "position:absolute;left:-9999px",
    "position:fixed;top:-100em",
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0,0,0,0)",
    "position:absolute;clip-path:inset(50%)",
    "display:block;height:0;overflow:hidden",
    "display:inline-block;max-width:0;overflow:hidden",
    "color:#fff",
    "color:rgb(20, 30, 40);background:#141e28",
    "color:transparent",
]
_SHOWING = [
    "display:inline",
    "display:block",
    "visibility:visible",
    "font-size:14px",
    "color:#111",
    "color:white;background-color:navy",
    "margin-left:8px",
    "padding:0 6px",
    "font-weight:bold",
    "text-decoration:line-through",
]
_SHIFTING = [
    "vertical-align:super",
    "vertical-align:sub",
    "vertical-align:.5em;font-size:75%",
    "position:relative;top:-.5em",
    "position:relative;bottom:6px",
    "position:relative;top:5px;font-size:smaller",
]
_WRAPPERS = [
    *["{}"] * 5,
    "@media print{{{}}}",
    "@media screen and (min-width:768px){{{}}}",
    "@media (max-width:600px){{{}}}",
    "@media (width >= 40rem){{{}}}",
    "@supports (display:grid){{{}}}",
    "@layer base{{{}}}",
    "/* {} */",
]
_SELECTORS = [".{}", ".{}", "span.{}", "main .{}", "p > .{}", ".{}:not(.other)", "[class~={}]", ".none, .{}", "nav .{}"]


def made_up_page(seed):
    return _Maker(seed).page()


class _Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.counter = itertools.count(1000)
        self.rules = []

    def page(self):
        parts = [self.paragraph, self.paragraph, self.figure, self.table, self.list, self.component, self.box]
        body = "".join(self.pick(parts)() for _ in range(25))
        return f"<!doctype html><style>{''.join(self.rules)}</style><main>{body}</main>"

    def word(self):
        return f"w{next(self.counter)}x"

    def styled(self, declarations, rivals=()):
        """The attributes that give an element a style, inline or by a rule that other rules may override."""
        if self.random.random() < 0.3:
            return f'style="{declarations}"'
        name = f"c{next(self.counter)}"
        for block in [declarations, *rivals]:
            self.rules.append(self.pick(_WRAPPERS).format(f"{self.pick(_SELECTORS).format(name)}{{{block}}}"))
        return f"class={name}"

    def phrase(self, depth=0):
        kind = self.random.randrange(8 if depth < 2 else 1)
        if kind < 3:
            return self.word()
        if kind == 3:
            tag = self.pick(["b", "del", "s", "span hidden", "span aria-hidden=true", "button", "label"])
            return f"<{tag}>{self.word()}</{tag.split()[0]}> {self.word()}"
        rivals = self.random.sample(_SHOWING[:5], self.random.randrange(2))
        style = self.styled(self.pick(_HIDING if kind < 6 else _SHOWING), rivals)
        return f"<span {style}>{self.phrase(depth + 1)}</span>"

    def paragraph(self):
        return f"<p>{' '.join(self.phrase() for _ in range(4))}</p>"

    def figure(self):
        """Numbers that touch."""
        first, second, third = (next(self.counter) for _ in range(3))
        style = self.styled(self.pick(self.pick([_SHIFTING, _SHIFTING, _HIDING, _SHOWING])))
        return f"<p>{self.word()} {first}<span {style}>{second}</span>{self.pick(['', third])}</p>"

    def box(self):
        if self.random.random() < 0.3:
            return f"<dialog {self.pick(['', 'open'])}>{self.paragraph()}</dialog>"
        if self.random.random() < 0.3:
            pair = f"<span>{next(self.counter)}</span><span>{next(self.counter)}</span>"
            return f"<div {self.styled('display:flex;gap:9px')}>{pair}</div>"
        return f"<div {self.styled(self.pick(_HIDING))}>{self.word()} {self.paragraph()}</div>"

    def table(self):
        width = self.random.randint(2, 5)
        names = [self.pick(["{}", "{}", "<button>{}</button>"]).format(self.word()) for _ in range(width)]
        head = "".join(f"<th {self.pick(['', '', '', 'rowspan=2', 'colspan=2'])}>{name}" for name in names)
        groups = [f"<thead><tr>{head}</thead>"]
        for tag in self.random.sample(["tbody", "tbody", "tfoot"], self.random.randint(1, 3)):
            groups.append(f"<{tag}>{''.join(self.row(width) for _ in range(self.random.randint(1, 4)))}</{tag}>")
        self.random.shuffle(groups)
        return f"<table>{''.join(groups)}{self.pick(['', f'<caption>{self.word()}</caption>'])}</table>"

    def row(self, width):
        spans = [
            "rowspan=0",
            "rowspan=2",
            "rowspan=9",
            "colspan=2",
            "colspan=0",
            "colspan='2px'",
            "rowspan=2 colspan=2",
        ]
        oddities = [*spans, "hidden", "style=visibility:hidden", "aria-hidden=true", *[""] * 20]
        count = self.pick([0, width - 1, *[width] * 6])
        cells = "".join(f"<td {self.pick(oddities)}>{self.word()}" for _ in range(count))
        return f"<tr {self.pick([''] * 9 + ['hidden'])}>{cells}"

    def list(self, depth=0):
        kinds = [
            "",
            "type=a",
            "type=I",
            "start=7",
            "start=-1",
            "reversed",
            "reversed start=30 type=i",
            "type=A start=26",
        ]
        kinds += [f"style=list-style-type:{name}" for name in ("lower-roman", "upper-alpha", "cjk-ideographic")]
        items = ""
        for _ in range(self.random.randint(1, 4)):
            inner = self.list(depth + 1) if depth < 2 and self.random.random() < 0.2 else ""
            items += f"<li {self.pick(['hidden', 'value=12', *[''] * 8])}>{self.word()}{inner}</li>"
        return f"<ol {self.pick(kinds)}>{items}</ol>"

    def component(self, depth=0):
        inner = self.component(depth + 1) if depth < 2 and self.random.random() < 0.3 else ""
        slots = [f"<p><slot name={name}>{self.word()}</slot></p>" for name in self.random.sample("abc", 2)]
        slots += [f"<p class=own>{self.word()}</p>", self.pick(["", "<div><slot></slot></div>"]), inner]
        self.random.shuffle(slots)
        sheet = self.pick(["", "<style>.own{display:none}</style>"])
        children = "".join(f"<span slot={name}>{self.word()}</span>" for name in self.random.sample("abc", 2))
        children += f"<p class=own>{self.word()}</p>"
        return f"<div><template shadowrootmode=open>{sheet}{''.join(slots)}</template>{children}</div>"
