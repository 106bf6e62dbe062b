"""Rules for the pages of one program or site. Each runs only on a page that has that one's sign.

A rule rewrites the program's markup into plain HTML that means the same, so no later stage needs to know the program.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from echolocate.extraction.formats.html.generators import chinese_cms, manuals, sites


class Generator(NamedTuple):
    sign: str
    """A selector that only its pages match."""
    rules: Mapping[str, Callable[[LexborNode], None]]
    """What is done to the elements that each selector matches."""


def _hide(node: LexborNode) -> None:
    node.attrs["style"] = "display:none"


GENERATORS = {
    "Cloudflare": Generator("[data-cfemail]", {"[data-cfemail]": sites.unmask_address}),
    "Discuz": Generator(".t_f", {".jammer, .attach_nopermission": _hide}),
    "DocBook": Generator(
        "meta[content^=DocBook]",
        {
            "div > table[border='0'][summary]": manuals.unbox_note,
            ".qandaset table:has(.question)": manuals.list_answers,
        },
    ),
    "docutils": Generator("meta[content^=Docutils]", {"table.option-list": manuals.make_definitions}),
    "Javadoc": Generator("meta[content^='javadoc/']", {".summary-table": manuals.give_rows}),
    "JSDoc": Generator("link[href*=jsdoc]", {".signature-attributes": manuals.bracket}),
    "MathJax 2": Generator("script[type^='math/tex']", {"body": sites.adopt_formulas}),
    "MediaWiki": Generator(".mw-parser-output", {".mw-parser-output > .infobox": sites.put_after_lead}),
    "Microsoft Learn": Generator(".zone[data-pivot]", {".zone[data-pivot]": manuals.name_zone}),
    "Old Reddit": Generator("link[href*=redditstatic]", {".score.likes, .score.dislikes": _hide}),
    "rustdoc": Generator("body.rustdoc", {".notable-traits": _hide, ".rightside": manuals.move_version}),
    "Shiki": Generator(".line.diff.remove", {"pre > code": manuals.mark_changes}),
    "Sphinx": Generator("dt.sig", {"dt.sig": manuals.set_as_code}),
}
_IN_HEAD = ("meta", "link")
_IN_BODY = ", ".join(sign for sign, _ in GENERATORS.values() if not sign.startswith(_IN_HEAD))


def rewrite_known_markup(head: LexborNode, body: LexborNode) -> None:
    chinese_cms.write_out(body)
    has_sign = body.css_first(_IN_BODY) is not None  # most pages have none, and one search shows that
    for sign, rules in GENERATORS.values():
        if head.css_first(sign) if sign.startswith(_IN_HEAD) else has_sign and body.css_first(sign):
            for selector, rule in rules.items():
                for node in reversed(body.css(selector)):  # inner ones first, since a rule may replace an element
                    rule(node)
