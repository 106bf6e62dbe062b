"""What a person sees on a page, whatever the order in which it was drawn."""

import random
import re
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate import extract
from echolocate.extraction.formats.pdf import book
from tests.support.pdf import grid, lines, pdf, rows, rule, text

LEFT = [
    "The harbour opens at dawn and the",
    "boats leave with the tide, which runs",
    "strongly past the old stone pier.",
]
RIGHT = [
    "Visitors may buy their tickets at the",
    "office by the gate, which is open on",
    "every day but the first of May.",
]
STAFF = [("Company", "Staff", "Action"), ("Acme", "164", "Closure"), ("Borex", "53", "Layoff"), ("Cedar", "127", "")]
STAFF_TABLE = "| Company | Staff | Action |\n| --- | --- | --- |\n| Acme | 164 | Closure |\n"
STAFF_TABLE += "| Borex | 53 | Layoff |\n| Cedar | 127 |  |"
XS = (50, 200, 300)


def read(*drawings, **options):
    return extract(pdf(*drawings, **options)).content.removeprefix("## Page 1\n\n")


def shuffled(drawing):
    pieces = drawing.splitlines(keepends=True)
    random.Random(1).shuffle(pieces)
    return "".join(pieces)


def labelled(document, kind):
    """The label and the rest of each container of a kind."""

    def written(nodes):
        return document.content[nodes[0].start : nodes[-1].end].strip()

    found = [node for node in document.tree.root.walk() if node.kind == kind and node.label and node.children]
    return [(written(node.label), written(node.children)) for node in found]


@pytest.mark.parametrize("order", [str, shuffled])
def test_two_columns_are_read_one_after_the_other(order):
    drawing = text(50, 740, "The harbour and its visitors, in all seasons of the year", size=18)
    drawing += rows((50, 310), 700, *zip(LEFT, RIGHT, strict=True), leading=12)
    assert read(order(drawing)).split("\n\n")[1:] == [" ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize("order", [str, shuffled])
@pytest.mark.parametrize("rules", ["", grid((45, 195, 295, 400), (712, 696, 680, 664, 648)), rule(45, 696, 400, 696)])
def test_a_table_is_a_table_with_rules_or_without(order, rules):
    assert read(order(rows(XS, 700, *STAFF)) + rules) == STAFF_TABLE


def test_shaded_rows_are_not_tables_of_their_own():
    shades = "".join(
        f"0.9 g {x} {y} {w} 16 re f 0 g\n" for y in (696, 664) for x, w in ((45, 150), (195, 100), (295, 99))
    )
    assert read(text(50, 780, "Notices.") + shades + rows(XS, 700, *STAFF)) == f"Notices.\n\n{STAFF_TABLE}"


def test_a_table_on_its_side_is_turned():
    assert read(f"0 1 -1 0 800 0 cm {rows(XS, 700, *STAFF)}") == STAFF_TABLE


def test_values_that_are_drawn_after_all_their_labels_stand_beside_them():
    found = read(lines(50, 700, "Name:", "Port:", leading=20) + lines(150, 700, "Li Wei", "Ningbo", leading=20))
    assert found == "Name: Li Wei\nPort: Ningbo"


def test_a_spanning_cell_is_repeated_and_the_whole_header_is_labelled():
    rules = grid((45, 195, 400), (712, 680, 664, 648)) + rule(195, 696, 400, 696) + rule(295, 696, 295, 648)
    cells = (
        text(50, 692, "Port")
        + text(280, 700, "Tonnes")
        + rows(XS, 684, ("", "In", "Out"), ("A", "1", "2"), ("B", "3", "4"))
    )
    document = extract(pdf(text(50, 730, "Table 2. Cargo") + rules + cells))
    header = "| Port | Tonnes | Tonnes |\n| --- | --- | --- |\n| Port | In | Out |"
    assert labelled(document, "table") == [(header, "| A | 1 | 2 |\n| B | 3 | 4 |")]
    assert f"Table 2. Cargo\n\n{header}" in document.content


def test_headings_span_the_columns_under_them_where_no_cells_are_drawn():
    years = text(215, 716, "2023") + text(335, 716, "2024")
    body = rows((50, 190, 250, 310, 370), 700, ("Port", "In", "Out", "In", "Out"), "A1234", "B5678")
    assert read(years + body).splitlines()[:3:2] == [
        "| Port | 2023 | 2023 | 2024 | 2024 |",
        "| Port | In | Out | In | Out |",
    ]


def test_no_row_of_values_passes_for_a_header():
    assert read(rows(XS, 700, *STAFF[1:])).startswith("|  |  |  |\n| --- | --- | --- |\n| Acme | 164 |")


def test_a_wrapped_cell_stays_in_its_row():
    cells = [
        ("Berth", "Use", "Depth"),
        ("North", "Grain and other dry", "12"),
        ("", "cargo in bulk", ""),
        ("South", "Oil", "15"),
    ]
    assert "| North | Grain and other dry cargo in bulk | 12 |\n| South |" in read(rows(XS, 700, *cells, leading=12))


def test_a_table_that_goes_on_keeps_its_header_and_another_table_does_not_get_it():
    more = rows(XS, 700, ("Delta", "9", "Layoff"), ("Echo", "10", "Closure"), ("Fox", "11", "Layoff"))
    other = rows(XS, 700, ("Month", "Notices", "People"), ("May", "3", "40"), ("June", "4", "50"))
    pages = read(rows(XS, 700, *STAFF), more, more.replace("Delta", "Golf"), other).split("## Page ")
    assert "| Company | Staff | Action |\n| --- | --- | --- |\n| Golf | 9 |" in pages[2]
    assert "Company" not in pages[3]


@pytest.mark.parametrize("header", [(), STAFF[:1]])
def test_a_table_that_goes_on_keeps_its_caption_and_unit(header):
    first = text(50, 760, "Table 1. Staff by company") + text(50, 730, "[In thousands]") + rows(XS, 700, *STAFF)
    more = rows(XS, 700, *header, ("Delta", "9", "Layoff"), ("Echo", "10", "Closure"), ("Fox", "11", "Layoff"))
    other = rows(XS, 700, ("Month", "Notices", "People"), ("May", "3", "40"), ("June", "4", "50"))
    pages = read(first, more, more.replace("Delta", "Golf"), other).split("## Page ")
    assert "Table 1. Staff by company [In thousands] (continued)\n\n| Company" in pages[2]
    assert "Table 1" not in pages[3]


def test_a_header_that_each_page_repeats_is_no_running_head():
    pages = [
        rows(XS, 770, STAFF[0], *((f"Firm {n}{k}", str(n * k), "Layoff") for k in (5, 7, 9)), leading=24)
        for n in (1, 2, 3)
    ]
    assert read(*pages).count("| Company | Staff | Action |") == 3


def test_a_charts_scale_is_no_table_and_the_reader_is_told_of_the_doubt():
    document = extract(pdf(rows((50, 400), 700, *((str(n), str(n)) for n in range(100, -1, -20)))))
    assert "|" not in document.content and "100  100\n80   80" in document.content
    assert "not certain" in document.notes[0]


def test_headings_lists_and_what_leads_into_them():
    drawing = (
        text(50, 740, "Harbour rules", size=18) + text(50, 710, "1.1 Mooring", font="bold") + lines(50, 690, *LEFT)
    )
    drawing += text(50, 640, "Bring these:") + rows((50, 62), 620, (r"\267", "Rope"), (r"\267", "Papers"))
    document = extract(pdf(drawing + rows((70, 82), 588, (r"\267", "A licence"))))
    assert [heading for heading, _ in labelled(document, "section")] == ["### Harbour rules", "##### 1.1 Mooring"]
    assert "Bring these:\n\n- Rope\n- Papers\n  - A licence" in document.content
    assert labelled(document, "item") == [("- Papers", "- A licence")]
    assert all(node.is_inferred for node in document.tree.root.walk() if node.kind == "heading")


def test_an_underscore_that_is_drawn_as_a_rule_is_a_character():
    assert read(text(50, 700, "max") + rule(69.5, 700, 72.5, 700) + text(73, 700, "size is 4")) == "max_size is 4"


def test_a_list_of_contents_is_no_table():
    assert "|" not in read(
        rows((50, 80, 500), 700, *((f"1.{n}", f"Tides of {n} kinds", str(3 * n)) for n in range(1, 8)))
    )


def test_a_caption_under_its_table_governs_it():
    document = extract(pdf(rows(XS, 700, *STAFF) + text(50, 630, "Table 1: Notices")))
    assert document.content.endswith(f"Table 1: Notices\n\n{STAFF_TABLE}")


@pytest.mark.parametrize("layout", [mock.Mock(side_effect=ZeroDivisionError), mock.Mock(return_value=[])])
def test_a_layout_that_fails_or_loses_a_digit_gives_way_to_plain_text(monkeypatch, layout):
    monkeypatch.setattr(book, "blocks_of", layout)
    document = extract(pdf(rows(XS, 700, *STAFF)))
    assert "Acme 164 Closure\nBorex" in document.content and document.notes


def test_code_keeps_its_indentation():
    code = [(50, "def f():"), (74, "# why"), (74, "if x:"), (98, "stop()")]
    drawing = "".join(text(x, 700 - 12 * index, line, font="code") for index, (x, line) in enumerate(code))
    assert read(drawing) == "```\ndef f():\n    # why\n    if x:\n        stop()\n```"


@pytest.mark.parametrize("order", [str, lambda drawing: "".join(reversed(drawing.splitlines(keepends=True)))])
def test_a_raised_mark_does_not_join_a_number(order):
    drawing = text(50, 700, "It costs $480") + text(106.8, 704, "3", size=6) + text(115, 700, "a year.")
    assert read(order(drawing)) == "It costs $480^3^ a year."


WORD = st.one_of(
    st.integers(0, 99999).map(str), st.sampled_from(["Total", "and", "Table 1", "(a)", "-", ". . . .", "$", "|"])
)
PLACED = st.tuples(
    st.integers(0, 8),
    st.integers(0, 30),
    WORD,
    st.sampled_from([6, 10, 10, 16]),
    st.sampled_from(["plain", "bold", "code"]),
)
RULE = st.tuples(st.booleans(), st.integers(0, 8), st.integers(0, 8), st.integers(0, 8))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(PLACED, min_size=1, max_size=60, unique_by=lambda placed: placed[:2]), st.lists(RULE, max_size=20))
def test_no_layout_loses_a_number_or_breaks_a_table_or_a_label(words, rules):
    drawing = text(20, 780, "Start") + "".join(text(20 + 62 * x, 700 - 17 * y, *rest) for x, y, *rest in words)
    for is_level, at, start, end in rules:
        (x1, y1), (x2, y2) = ((start, at), (end, at)) if is_level else ((at, start), (at, end))
        drawing += rule(17 + 62 * x1, 713 - 34 * y1, 17 + 62 * x2, 713 - 34 * y2)
    with mock.patch.object(book, "_ODD_GEOMETRY", ()), mock.patch.object(book.checks, "lost", return_value=[]):
        document = extract(pdf(drawing))  # with no plain text to fall back on
    assert not Counter(word for _, _, word, *_ in words if word.isdigit()) - Counter(
        re.findall(r"\d+", document.content)
    )
    for table in (node for node in document.tree.root.walk() if node.kind == "table"):
        written = document.content[table.start : table.end].splitlines()
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in written}) == 1


def test_rows_in_lower_case_do_not_join_a_row_with_a_capital():
    table = [("Law", "Name", "Takes"), ("beta", "beta", "shape"), ("Cauchy", "cauchy", "place, scale")]
    table += [("chi-squared", "chisq", "df, ncp"), ("F", "f", "df1, df2"), ("gamma", "gamma", "shape, scale")]
    shown = read(rows(XS, 700, *table, leading=12))
    assert all(f"| {' | '.join(row)} |" in shown for row in table)


def test_a_numbered_line_in_capitals_is_a_heading_and_a_bold_unit_is_not():
    drawing = text(50, 740, "IV. TIDES") + lines(50, 715, *LEFT) + text(50, 650, "(In millions)", font="bold")
    assert [heading for heading, _ in labelled(extract(pdf(drawing)), "section")] == ["##### IV. TIDES"]


def test_code_is_known_by_the_widths_of_its_letters():
    font = f"/odd<</Type/Font/Subtype/Type1/BaseFont/F42/FirstChar 32/LastChar 126/Widths[{'525 ' * 95}]>>"
    drawing = text(50, 730, "Run these lines.") + lines(50, 700, "fit <- model(a)", "print(fit)", font="odd")
    assert extract(pdf(drawing, fonts=font)).content.endswith("```\nfit <- model(a)\nprint(fit)\n```")


def test_a_letter_that_is_tucked_into_a_logo_is_no_power():
    drawing = text(50, 700, "Use (new)L") + text(96, 702, "A", 7) + text(100, 700, "B") + text(106.7, 698, "E")
    document = extract(pdf(drawing + text(113.4, 700, "L here")))
    assert (document.content.split("\n")[-1], document.notes) == ("Use (new)LABEL here", ())


def test_a_running_head_with_a_version_in_it_comes_once():
    pages = [text(50, 770, "Port Manual, Release 4.6.2") + text(50, 600, words) for words in ("Ash", "Elm", "Oak")]
    assert extract(pdf(*pages)).content.count("Release 4.6.2") == 1


def test_a_numbered_heading_may_be_only_a_year():
    drawing = text(50, 700, "9.1.5 2008", font="bold") + text(50, 680, "The port was made deeper in this year.")
    assert "# 9.1.5 2008\n" in extract(pdf(drawing)).content
