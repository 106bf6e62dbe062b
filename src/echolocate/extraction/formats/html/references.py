"""API references whose style sheet, and not their markup, shows what belongs together."""

from __future__ import annotations

from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

_MAX_BESIDE = 6  # elements
_BADGES = {"icon-deprecated": "deprecated", "icon-experimental": "experimental", "icon-nonstandard": "non-standard"}
"""MDN draws these beside a name."""


def mend_references(body: LexborNode) -> None:
    for node in body.css(f".summary-table, .rightside, .notable-traits, .{', .'.join(_BADGES)}"):
        classes = node.attrs.sget("class").split()
        if badge := next((_BADGES[name] for name in classes if name in _BADGES), ""):
            node.insert_before(f" ({badge})")
            node.attrs["style"] = "display:none"
        elif "summary-table" in classes:
            _give_rows(node)
        elif "rightside" in classes:
            _move_version(node)
        else:  # a tooltip in rustdoc's signatures
            node.attrs["style"] = "display:none"
    for row in body.css("tr.heading, tr.qandadiv"):
        _lift_heading(row)


def _lift_heading(row: LexborNode) -> None:
    """Doxygen and DocBook put a section's heading in the first row of its table."""
    heading, group = row.css_first("h2, h3, h4"), row.parent
    if heading is None or group is None or group.parent is None or row.text(strip=True) != heading.text(strip=True):
        return
    if (first := group.css_first("tr")) and first.mem_id == row.mem_id:
        group.parent.insert_before(heading)
        row.attrs["style"] = "display:none"


def _give_rows(grid: LexborNode) -> None:
    """Javadoc's summaries are one run of cells, which starts with a header for each column."""
    cells = [cell for cell in grid.iter() if cell.is_element_node]
    width = len(list(takewhile(lambda cell: "table-header" in cell.attrs.sget("class"), cells)))
    if width < 2 or len(cells) % width:
        return
    grid.attrs["role"] = "table"
    for code in grid.css("div > code"):
        code.insert_before("\u200b")  # a signature of several lines is no listing
    for first in range(0, len(cells), width):
        row = grid.parser.create_node("div")
        row.attrs["role"] = "row"
        for cell in cells[first : first + width]:
            cell.attrs["role"] = "cell" if first else "columnheader"
            row.insert_child(cell)
            cell.decompose(recursive=False)
        grid.insert_child(row)


def _move_version(margin: LexborNode) -> None:
    """rustdoc draws an item's version to the right of its heading, but writes it before, under the previous item."""
    beside = islice(margin.parent.iter(), _MAX_BESIDE) if margin.parent else ()
    heading = next(
        (node for node in beside if node.is_element_node and "code-header" in node.attrs.sget("class")), None
    )
    version = margin if "since" in margin.attrs.sget("class") else margin.css_first(".since")
    if heading is None:
        return
    if version is not None and (words := version.text().strip()):
        heading.insert_child(f" (since {words})" if words[0].isdigit() else f" ({words})")
    margin.attrs["style"] = "display:none"
