"""Sheets and CSV files as statistics offices publish them: each figure comes with its own header and unit."""

import re

import pytest

from echolocate import extract
from tests.support.excerpt import view
from tests.support.office import open_document, workbook


def towns(start, stop):
    return [[f"Town{n}", str(n * 2), str(n * 3), "7"] for n in range(start, stop)]


def spaced(rows):
    return [one for at, row in enumerate(rows) for one in ([row] if at % 5 else [[], row])]


def as_csv(rows):
    lines = (";".join([*row, *[""] * (9 - len(row))]) for row in rows)
    return extract("\r\n".join(lines).encode("gbk"), "https://example.com/a.csv", "text/csv; charset=gbk")


def as_sheet(rows):
    return extract(workbook(rows))


HEADER = ["地区", "粮食", "棉花", "油料"]
FIRST = [["产量"], ["单位：万吨"], HEADER, *spaced(towns(1, 90))]


@pytest.mark.parametrize("read", [as_sheet, as_csv])
@pytest.mark.parametrize(
    ("rows", "above"),
    [
        ([*FIRST, *spaced(towns(90, 200))], "万吨.*棉花"),
        (
            [*FIRST, [], ["续表"], ["单位：吨", "", "", "(ton)"], ["地区", "茶", "麻", "糖"], *spaced(towns(90, 200))],
            r"单位：吨 \(ton\)\s+\| 地区 \| 茶",
        ),
        ([*FIRST, [], ["省份", "茶", "麻", "糖"], [], *towns(90, 200)], "省份"),
        ([*FIRST, [], ["西部"], ["Town0", "-", "-", "-"], *towns(90, 200)], "万吨.*棉花"),
        ([HEADER, ["单位", "吨", "担", "升"], *towns(1, 200)], "棉花.*担"),
        ([["", "All", "Class", "Class"], ["Town", "cases", "sorted", "11"], *towns(1, 200)], "sorted"),
    ],
)
def test_a_row_comes_with_its_own_header(read, rows, above):
    shown = view(read(rows), question="Town177", max_chars=400).content
    assert re.search(rf"(?s){above}.*Town177\W+354\W+531", shown)


def test_a_csv_with_one_table_stays_as_it_is():
    assert as_csv(FIRST).content.startswith("产量;;;")


def test_a_row_comes_with_the_numbered_title_of_its_section():
    rows = [HEADER, ["一、产量（吨）"], *towns(1, 90), ["二、面积（亩）"], *towns(90, 200)]
    shown = view(as_sheet(rows), question="Town177", max_chars=300).content
    assert "面积（亩）" in shown and "产量" not in shown


def test_a_row_whose_name_recurs_comes_with_the_row_that_it_belongs_to():
    parts = [[[f"Town{n}", "9"], *([name, f"{n}0{at}"] for at, name in enumerate("ABCDEFG"))] for n in range(1, 60)]
    rows = [["Place", "People"], *(row for part in parts for row in part)]
    assert re.search(r"(?s)Town41 .*\| G \| 4106", view(as_sheet(rows), question="4106", max_chars=200).content)


def test_an_amount_that_is_merged_over_columns_does_not_pass_for_that_of_each():
    content = extract(workbook([HEADER, ["青岛", "300", "", "300"], ["济南", "1", "2", "3"]], ["B2:C2"])).content
    assert "| 青岛 | 300 (shared by 2 columns) | 300 (shared by 2 columns) | 300 |" in content


def test_a_row_comes_with_the_title_that_a_blank_row_sets_off():
    rows = [HEADER, *towns(1, 90), [], ["Exports"], *towns(90, 200)]
    assert "Exports" in view(as_sheet(rows), question="Town177", max_chars=300).content


def test_a_second_table_whose_columns_are_named_by_numbers_does_not_stand_under_the_first():
    rows = [["", "0.5", "0.7"], ["10", "1", "2"], [], ["", "1.5", "1.7"], ["10", "3", "4"]]
    assert as_sheet(rows).content.count("| --- | --- | --- |") == 2


def test_a_header_in_a_second_language_keeps_the_columns_of_the_figures():
    english = [["Town", "", "Grain", "Cotton", "Oil"], ["", "", "dry", "raw", "pure"], []]
    chinese = [["产量"], ["地区", "代码", "粮食", "棉花", "油料"], ["青岛", "370", "1", "2", "3"]]
    assert "| Town |  | Grain | Cotton | Oil |" in as_sheet(english + chinese).content


def test_a_workbook_of_several_sheets_counts_and_names_them():
    row = "<table:table-row><table:table-cell><text:p>7</text:p></table:table-cell></table:table-row>"
    sheets = "".join(f'<table:table table:name="{name}">{row}</table:table>' for name in ("Costs", "Sales"))
    assert extract(open_document("spreadsheet", sheets)).notes == ("2 sheets of the workbook were read: Costs, Sales.",)


def test_a_first_row_with_missing_figures_does_not_come_as_part_of_the_header():
    rows = [["Town", "Rain", "Wind", "Sun"], ["Alton", 94, "NA", "NA"]]
    rows += [[f"Town{n}x", n, n + 1, n + 2] for n in range(900)]
    content = view(as_sheet(rows), "Town700x").content
    assert "| Town700x | 700 | 701 | 702 |" in content and "Alton" not in content


def test_a_row_of_a_record_comes_under_its_own_record_and_not_the_first():
    rows = []
    for n in range(200):
        rows += [["Activity", f"Mill{n}x"], ["amount", n], ["unit", "sack"], ["comment", f"It grinds grain{n}x."]]
    content = view(as_sheet(rows), "grain150x").content
    assert "| Activity | Mill150x |" in content and "Mill0x" not in content
