"""Each row of a table is one row, or the lines are shown as they are printed and say so."""

import pytest

from echolocate import extract
from tests.support.pdf import grid, lines, pdf, rows, rule, text

XS, EDGES = (50, 200, 300), (45, 195, 295, 400)


def read(drawing):
    return [line for line in extract(pdf(drawing)).content.split("\n")[1:] if line and "---" not in line]


def stripes(top, count, cells=((45, 150), (195, 2), (197, 98), (295, 105))):
    """As a browser shades every other row: cell by cell."""
    return "".join(f"q 0.8 g {x} {top - 32 * at} {width} 16 re f Q\n" for at in range(count) for x, width in cells)


def test_two_rows_with_no_rule_between_them_stay_two():
    body = [("Mast wiring", "Ten hours at $50 =", "Up to $800"), ("", "Up to $500.", ""), ("Compass", "One", "$200")]
    drawing = rows(XS, 700, ("Job", "Labour", "Boat")) + rows(XS, 684, *body, leading=12) + grid(EDGES, (712, 696, 654))
    assert read(drawing)[1:] == [
        "| Mast wiring | Ten hours at $50 = Up to $500. | Up to $800 |",
        "| Compass | One | $200 |",
    ]


@pytest.mark.parametrize(
    "rules",
    [grid(EDGES, (712, 696, 340)), grid(EDGES, (712, 696)), grid(EDGES, (712, 696)) + grid((45, 400), (696, 340))],
    ids=["columns", "header", "frame"],
)
@pytest.mark.parametrize("name", ["{} May", "2026-05-{:02}"])
def test_a_ledger_with_a_ruled_header_has_a_row_for_each_payment(rules, name):
    payments = [(name.format(day), f"Rent of berth {day}", f"EUR {day}0.50") for day in range(1, 23)]
    table = [("Date", "Purpose", "Paid"), *payments]
    assert read(rules + rows(XS, 700, *table)) == [f"| {' | '.join(row)} |" for row in table]


def test_an_amount_that_ends_a_wrapped_sentence_is_no_row():
    body = [("Mast", "Ten hours at $50 =", "Up to $800"), ("", "$500.", ""), ("Compass", "Two hours at $50 =", "$100")]
    drawing = rows(XS, 700, ("Job", "Labour", "Boat")) + rows(XS, 684, *body, ("", "$100.", ""), leading=12)
    assert read(drawing + grid(EDGES, (712, 696, 642)))[2] == "| Compass | Two hours at $50 = $100. | $100 |"


def test_the_order_of_drawing_shows_where_a_row_of_wrapped_cells_ends():
    table = [(("Port",), ("Trade",), ("Owner",))]
    table += [
        ((f"New {name}", "Quay"), ("Grain Wool", "Timber"), ("Acme", "Limited")) for name in ("Ash", "Elm", "Oak")
    ]
    drawing = "".join(
        lines(x, 712 - 24 * at - 12 * (not at), *cell, font="plain" if at else "bold")
        for at, row in enumerate(table)
        for x, cell in zip(XS, row, strict=True)
    )
    assert read(drawing)[2] == "| New Elm Quay | Grain Wool Timber | Acme Limited |"


def test_a_percentage_that_wraps_in_its_cell_is_whole_and_its_row_is_one():
    drawing = grid((45, 150, 218, 286), (712, 696, 666, 650, 634)) + lines(50, 684, "Designed", "durability")
    drawing += lines(155, 684, "99.9999999", "9%") + lines(223, 684, "99.9999999", "99%")
    drawing += rows((50, 155, 223), 700, ("Item", "Hot", "Cold")) + rows((50, 155, 223), 654, "A12", "B34")
    assert "| Designed durability | 99.99999999% | 99.999999999% |" in read(drawing)


def test_a_heading_reaches_all_the_columns_whose_rules_start_under_it():
    xs = (50, 150, 200, 250, 300)
    drawing = grid((45, 145, 295, 345), (724, 696, 680, 664)) + rule(195, 710, 195, 664) + rule(245, 710, 245, 664)
    drawing += text(205, 713, "Pawn") + rows(xs, 700, ("State", "Hand", "Long", "Other", "All"), "A1236", "B4509")
    assert read(drawing)[:2] == ["| State | Pawn | Pawn | Pawn | All |", "| State | Hand | Long | Other | All |"]


def test_a_striped_statement_has_its_years_over_its_figures_and_its_unit_above():
    drawing = stripes(664, 3) + rows((250, 350), 712, ("2026", "2025"), size=8) + text(280, 700, "(in thousands)", 8)
    drawing += text(50, 684, "Assets:")
    drawing += rows((50, 200, 250, 282, 350), 668, ("Cash", "$", "3,604", "$", "(3,160)"))
    drawing += rows((50, 250, 350), 652, ("Receivables", "1,963", "1,978"), ("Stock", "2,981", "3,545"))
    assert read(drawing)[:4] == [
        "(in thousands)",
        "|  | 2026 | 2025 |",
        "| Assets: |  |  |",
        "| Cash | $3,604 | $(3,160) |",
    ]


def test_two_close_tables_with_different_columns_are_two():
    first = [("Item", "2026", "2025"), ("Land", "144", "145"), ("Ships", "675", "402")]
    second = [
        ("Unit", "Start", "Bought", "Sold", "End"),
        ("Media", "28", "8", "2", "34"),
        ("Print", "7", "1", "3", "5"),
    ]
    found = read(rows((50, 290, 380), 700, *first) + rows((50, 150, 220, 290, 380), 644, *second))
    assert found == [f"| {' | '.join(row)} |" for row in first + second]


def test_cells_with_several_amounts_are_shown_as_printed_and_say_so():
    body = [("Acme", "64 2004", "3"), ("Borex", "53 1990", "7"), ("Cedar", "12", "5")]
    document = extract(pdf(rows(XS, 700, ("Company", "Staff", "Ships"), *body)))
    [block] = [node for node in document.tree.root.walk() if node.doubt]
    assert block.text.splitlines()[::3] == ["Company  Staff    Ships", "Cedar    12       5"]


def test_rules_that_are_drawn_as_pictures_make_a_grid():
    def pixel(width, height, x, y):
        return f"q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 00> EI Q\n"

    drawing = "".join(pixel(0.5, 48, x, 664) for x in EDGES[:3]) + "".join(
        pixel(250, 0.5, 45, y) for y in range(664, 713, 16)
    )
    drawing += rows(XS[:2], 700, ("Operator", "Meaning"), ("+", "addition"), ("-", "subtraction"))
    assert read(drawing) == ["| Operator | Meaning |", "| + | addition |", "| - | subtraction |"]


def test_entries_in_lower_case_are_a_row_each():
    table = [
        ("start the next loop", "next(n)"),
        ("leave the inner loop", "break(n)"),
        ("return to the caller", "return(x)"),
    ]
    table += [("stop at the first error", "halt()")]
    assert read(rows(XS[:2], 700, *table, leading=12))[-3:] == [f"| {' | '.join(row)} |" for row in table[1:]]


def test_the_rows_of_a_ruled_group_stay_apart():
    body = [
        ("hue", "hcl()", "by hue"),
        ("", "hsv()", "by value"),
        ("", "max()", "by the largest"),
        ("key", "fix()", "bins"),
    ]
    drawing = rows(XS, 700, ("Group", "Name", "Use"), *body, ("gap", "even()", "equal")) + grid(
        EDGES, (712, 696, 648, 632, 616)
    )
    assert read(drawing)[1:4] == [
        "| hue | hcl() | by hue |",
        "| hue | hsv() | by value |",
        "| hue | max() | by the largest |",
    ]


def test_a_numbered_heading_under_a_table_is_no_row_of_it():
    table = rows(XS, 700, ("Port", "Ships", "Cranes"), ("Ash", "4", "2"), ("Elm", "7", "3"))
    assert read(table + rows((50, 80), 640, ("2.4", "Tides"), size=12, font="bold"))[-1].endswith("# 2.4 Tides")


def test_a_row_with_a_sentence_is_no_header():
    drawing = rows(XS[:2], 700, ("ls", "List the files."), ("cd", "Change folder.")) + grid(EDGES[:3], (712, 696, 680))
    assert read(drawing)[:2] == ["|  |  |", "| ls | List the files. |"]


def test_a_row_with_code_beside_words_is_no_header():
    keys, uses = ("C-b", "C-f", "C-a", "C-e"), ("Back", "Forward", "To the start", "To the end")
    drawing = lines(50, 700, *keys, font="code") + lines(120, 700, *uses)
    assert read(drawing)[:2] == ["|  |  |", "| C-b | Back |"]


def test_a_cell_that_nearly_touches_the_next_is_still_its_own():
    table = [("Type", "Use"), ("int", "Whole"), ("floating", "Any number"), ("path", "Slashes"), ("uuid", "Ids")]
    assert read(rows((50, 88), 700, *table)) == [f"| {' | '.join(row)} |" for row in table]


def test_bars_in_a_cell_of_code_do_not_undo_the_table():
    drawing = lines(50, 684, "(1 | g)", "(x | g)", "(x || g)", font="code") + lines(200, 684, "One", "Two", "Three")
    assert "| (x \\| g) | Two |" in read(rows(XS[:2], 700, ("Formula", "Meaning"), font="bold") + drawing)


def test_two_short_rows_in_lower_case_are_not_one():
    table = [("Call", "Use"), ("Open", "Starts"), ("get the name now", "gives the whole name of it")]
    table += [("run it", "runs the command"), ("Close", "Ends")]
    assert read(rows(XS[:2], 700, *table, leading=12)) == [f"| {' | '.join(row)} |" for row in table]


def test_a_title_over_another_header_parts_two_tables_with_the_same_columns():
    first, second = (
        [("Port", "Trade"), ("Ash", "Wool"), ("Elm", "Corn"), ("Oak", "Tin")],
        [("Ship", "Flag"), "AB", "CD"],
    )
    rules = "".join(rule(45, y, 300, y) for y in (608, 592, 558))
    found = read(rows(XS[:2], 700, *first) + text(50, 622, "The fleet") + rules + rows(XS[:2], 596, *second))
    assert found[3:6] == ["| Oak | Tin |", "The fleet", "| Ship | Flag |"]


def test_a_header_goes_on_to_a_page_on_which_a_column_is_empty():
    edges = grid(EDGES, range(712, 640, -16))
    first = rows(XS, 700, ("Port", "Ships", "Note"), ("Ash", "4", "Shut"), ("Elm", "7", ""), ("Fir", "2", ""))
    second = rows(XS[:2], 700, ("Oak", "5"), ("Yew", "6"), ("Bay", "8"), ("Box", "9"))
    assert extract(pdf(edges + first, edges + second)).content.count("| Port | Ships | Note |") == 2


def test_the_scattered_parts_of_a_formula_are_no_table():
    drawing = rows((120, 260), 712, ("n", "m")) + rows((50, 120, 190, 260, 400), 696, ("Min", "a", "b", "c", "(3)"))
    assert not any(line.startswith("|") for line in read(drawing + rows((120, 260), 680, ("i=1", "j=1"))))


def test_a_title_after_a_gap_does_not_join_the_total_above_it():
    body = [("Ash", "4", "2"), ("Elm", "7", "3"), ("Total", "11", "5")]
    rules = "".join(rule(45, y, 400, y) for y in (696, 680, 664, 620, 604))
    drawing = rows(XS, 700, ("Port", "Ships", "Cranes"), *body) + text(50, 624, "Inland ports")
    found = read(drawing + rules + rows(XS, 608, ("Oak", "1", "1"), ("Yew", "2", "6")))
    assert found[3:5] == ["| Total | 11 | 5 |", "| Inland ports |  |  |"]


def test_two_columns_of_sentences_that_are_drawn_cell_by_cell_are_a_table():
    drawing = rows((50, 300), 720, ("For", "Against"), font="bold")
    for at, name in enumerate(("Ferries", "Barges", "Tugs")):
        drawing += lines(50, 700 - 30 * at, f"{name} are cheap to run and they", "can be hired by the day or the week")
        drawing += lines(300, 700 - 30 * at, f"{name} are slow in a storm and they", "must be cleaned after each trip")
    assert read(drawing)[2].endswith("the week | Barges are slow in a storm and they must be cleaned after each trip |")


def test_a_lone_heading_over_the_values_does_not_take_the_first_row():
    body = [("Speed", "High"), ("Noise", "Low"), ("Price", "Fair"), ("Size", "Small")]
    found = read(text(200, 716, "Grade", font="bold") + rows(XS[:2], 700, *body))
    assert found[:2] == ["|  | Grade |", "| Speed | High |"]


def test_lines_that_are_drawn_across_a_group_stay_rows():
    xs = (50, 180, 330)
    boats = [("Boats", "Dinghy", "dgy"), ("", "Ketch", "ktc"), ("", "Sloop", "slp"), ("", "Yawl", "ywl")]
    ships = [("Ships", "Barque", "brq"), ("", "Brig", "brg"), ("", "Clipper", "clp"), ("", "Ferry", "fry")]
    drawing = rows(xs, 700, ("Family", "Kind", "Code"), font="bold")
    drawing += rows(xs, 680, *boats, leading=12) + rows(xs, 622, *ships, leading=12)
    drawing += rule(48, 712, 380, 712) + rule(48, 694, 380, 694) + rule(48, 580, 380, 580)
    content = extract(pdf(drawing)).content
    assert "| Ketch | ktc |" in content and "| Ferry | fry |" in content
