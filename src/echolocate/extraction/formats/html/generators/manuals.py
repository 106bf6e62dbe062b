"""Generators of manuals, whose style sheet, and not their markup, shows what belongs together."""

from __future__ import annotations

from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from echolocate.extraction.formats.html.parse import tabs

_MAX_BESIDE = 6  # elements


def give_rows(grid: LexborNode) -> None:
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


def move_version(margin: LexborNode) -> None:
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


def bracket(remark: LexborNode) -> None:
    """JSDoc sets "opt" in small type after a name."""
    remark.replace_with(f" ({remark.text()})")


def name_zone(zone: LexborNode) -> None:
    """Microsoft Learn has a zone for each language or platform, and names it only in an attribute."""
    if zone.first_child is not None:
        zone.first_child.insert_before(tabs.label_paragraph(zone, f"For {zone.attrs.sget('data-pivot')[:160]}:"))


def set_as_code(signature: LexborNode) -> None:
    """Sphinx sets each word of a signature in a style of its own."""
    for link in signature.css("a.headerlink, .viewcode-link"):
        link.decompose(recursive=False)
    for line_break in signature.css("br"):
        line_break.replace_with(" ")
    code = signature.parser.create_node("code")
    code.insert_child(" ".join(signature.text().split()))
    for child in list(signature.iter(include_text=True)):
        if not (child.is_element_node and child.id and child.first_child is None):  # an anchor stays
            child.decompose(recursive=False)
    signature.insert_child(code)


def mark_changes(code: LexborNode) -> None:
    """Write out the signs that Shiki's style sheet draws, if the listing has lines that are to be removed."""
    if code.css_first(".line.diff.remove"):
        code.attrs["data-language"] = "diff"
        for line in code.css(".line"):
            if line.first_child is not None:
                classes = line.attrs.sget("class").split()
                line.first_child.insert_before("-" if "remove" in classes else "+" if "add" in classes else " ")


def make_definitions(table: LexborNode) -> None:
    """Older docutils sets a program's options and their descriptions as a table."""
    entries = table.parser.create_node("dl")
    for cell in [cell for group in table.iter() for row in group.iter() for cell in row.iter() if cell.tag == "td"]:
        entry = table.parser.create_node("dt" if "option-group" in cell.attrs.sget("class") else "dd")
        for child in cell.iter(include_text=True):
            entry.insert_child(child)
        entries.insert_child(entry)
    table.insert_before(entries)
    table.decompose(recursive=False)


def unbox_note(table: LexborNode) -> None:
    """DocBook lays a note out as a table: an icon and a title above the text. The box around it names its kind."""
    icon = table.css_first("tr:first-child > td:first-child[rowspan='2']")
    if icon is not None and not icon.text(strip=True):
        icon.decompose()


def list_answers(table: LexborNode) -> None:
    """DocBook sets questions and answers as rows, with the numbers in a column. Other rows hold a title or contents."""
    entries = table.parser.create_node("dl")
    for row in [row for group in table.iter() for row in group.iter()]:
        entry = table.parser.create_node({"question": "dt", "answer": "dd"}.get(row.attrs.sget("class"), "div"))
        for cell in row.iter():
            for child in cell.iter(include_text=True):
                entry.insert_child(child)
            entry.insert_child(" ")
        entries.insert_child(entry)
    table.insert_before(entries)
    table.decompose(recursive=False)
