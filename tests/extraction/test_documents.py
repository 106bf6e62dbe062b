"""Office files, books, notebooks and CSV. The files are built here, but for the samples."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate import ReadFailed, extract
from echolocate.core.document import Omission
from tests.support.excerpt import view
from tests.support.office import (
    open_document,
    package,
    run,
    word,
    workbook,
)
from tests.support.shared import outside

URL = "https://example.com/download?id=7"


def test_raised_text_is_marked_and_hidden_text_is_left_out():
    body = word(
        f"""<w:p>{run("10")}{run("6", '<w:vertAlign w:val="superscript"/>')}{run(" obey", "<w:vanish/>")}</w:p>"""
    )
    assert extract(body, URL).content == extract(rb"{\rtf1\ansi 10{\super 6}\par}").content == "10^6^"


@pytest.mark.parametrize(
    ("numeral", "start", "shown"),
    [
        *(("chineseCountingThousand", *one) for one in [(3, "三"), (12, "十二"), (20, "二十"), (105, "一百零五")]),
        ("japaneseCounting", 110, "一百一十"),
        ("decimalEnclosedCircleChinese", 2, "②"),
        ("ideographTraditional", 11, "11"),
    ],
)
def test_clauses_are_numbered_as_word_shows_them(numeral, start, shown):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{name}"/>{more}'
        f'<w:lvlText w:val="{template}"/></w:lvl>'
        for depth, name, more, template in [(0, numeral, "", "第%1条"), (1, "decimal", "<w:isLgl/>", "%1.%2")]
    )
    lists = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    lists += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    level = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'.format
    style = f'<w:style w:type="paragraph" w:styleId="Sub"><w:pPr>{level(1)}</w:pPr></w:style>'
    body = f"<w:p><w:pPr>{level(0)}</w:pPr>{run('总则')}</w:p>"
    body += f'<w:p><w:pPr><w:pStyle w:val="Sub"/></w:pPr>{run("范围")}</w:p>'
    assert (
        extract(word(body, numbering=lists, styles=style)).content == f"- 第{shown}条 总则\n\n  - {start}.{start} 范围"
    )


@pytest.mark.parametrize(
    ("sign", "shown"),
    [
        ('<w:sym w:font="Wingdings" w:char="F0FE"/>', "☑"),
        ('<w:sym w:char="00A3" w:font="Wingdings 2"/>', "☐"),
        ('<w:rPr><w:rFonts w:ascii="Wingdings 2"/></w:rPr><w:t>R</w:t>', "☑"),
        ('<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>\uf0b35\uf06d</w:t>', "≥5μ"),
        ('<w:sym w:font="Webdings" w:char="F021"/>', "(symbol)"),
        ('<w:sym w:font="宋体" w:char="25A1"/>', "□"),
        ("<w:noBreakHyphen/>", "-"),
    ],
)
def test_ticks_and_symbols_are_shown(sign, shown):
    assert extract(word(f"<w:p>{run('甲')}<w:r>{sign}</w:r>{run('乙')}</w:p>")).content == f"甲{shown}乙"


def field(code, data=""):
    edge = '<w:r><w:fldChar w:fldCharType="{}"{}</w:r>'.format
    return edge("begin", f">{data}</w:fldChar>") + f"<w:r><w:instrText>{code}</w:instrText></w:r>" + edge("end", "/>")


UNITS = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="万元"/><w:listEntry w:val="亿元"/></w:ddList>'
LIFTED = '<w:position w:val="6"/>'


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (field(r" eq \o\ac(□,√)") + run("是"), "☑是"),
        (run("2") + field(r"EQ \F(1,3)"), "2(1/3)"),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(zhāng),张)"), "张"),
        (run("x") + field(r"EQ \R(2)"), r"x (Formula in Word's EQ code: \R(2))"),
        (run("见") + field("PAGE"), "见"),
        (field("FORMDROPDOWN", UNITS), "亿元"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/></w:checkBox>'), "☐"),
        (f"<w:r><w:ruby><w:rt>{run('zhāng')}</w:rt><w:rubyBase>{run('张')}</w:rubyBase></w:ruby></w:r>", "张"),
        (run("10") + run("3", LIFTED), "10^3^"),
        (run("10", LIFTED) + run("3", LIFTED), "103"),
        (run("10") + run("5", '<w:rPrChange w:id="1"><w:rPr><w:vanish/></w:rPr></w:rPrChange>'), "105"),
    ],
)
def test_what_word_draws_without_plain_text_is_read(runs, shown):
    assert extract(word(f"<w:p>{runs}</w:p>")).content == shown


def test_page_headers_that_are_shown_follow_the_text():
    refer = '<w:headerReference w:type="{}" r:id="r{}"/>'.format
    body = f"<w:p>{run('通知')}</w:p><w:sectPr>{refer('default', 0)}{refer('first', 1)}</w:sectPr>"
    header = f"<w:p>{run('财发〔2026〕')}{run('12号')}</w:p><w:p>{run('第 1 页 共 3 页')}</w:p>"
    document = extract(word(body, header1=header, header2=f"<w:p>{run('去年的文号')}</w:p>"))
    assert document.content == "通知\n\n## Page headers and footers\n\n财发〔2026〕12号"


def test_a_deletion_in_rtf_does_not_join_the_new_figure():
    assert extract(rb"{\rtf1\ansi {\deleted\revauthdel1 100}120\par}").content == "120"


def test_the_page_headers_of_rtf_follow_the_text():
    fonts = rb"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fcharset134 SimSun;}}"
    headers = rb"{\header\f0{\b 12}\'ba\'c5 \{A\}\par}{\headerf Unused}{\footer Page {\field{\fldrslt 1}}}"
    assert extract(fonts + headers + rb"Notice\par}").content == "Notice\n\n## Page headers and footers\n\n12号 {A}"


def word_table(*rows):
    """A row of one cell spans the table. A cell's lines are paragraphs."""

    def cell(text, span):
        lines = "".join(f"<w:p>{run(line)}</w:p>" if line else "<w:p/>" for line in text.split("\n"))
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{lines}</w:tc>'

    cells = ("".join(cell(text, 2 // len(row)) for text in row) for row in rows)
    return extract(word(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"))


def test_figures_that_are_stacked_in_a_cell_stand_beside_their_names():
    document = word_table(("Item", "2026"), ("\nPay\nTax\nRent", "€\n900\n40\n300\n"))
    assert document.content.endswith("|  | € |\n| Pay | 900 |\n| Tax | 40 |\n| Rent | 300 |")
    assert not document.notes


def test_an_amount_under_two_headings_of_a_word_table_is_marked():
    assert "300 (shared by 2 columns)" in word_table(["Spring", "Autumn"], ["1", "2"], ["300"], ["3", "4"]).content


def test_stacks_of_different_heights_come_with_a_note():
    document = word_table(("Item", "2026"), ("Pay\nTax\nRent", "€\n900\n40\n300"))
    assert "not certain" in str(document.notes[0])


def test_the_title_of_a_word_tables_first_part_is_not_in_its_header():
    document = word_table(["Plan for 2025"], ("Item", "Cost"), ("Fuel", "1"), ["Plan for 2026"], ("Fuel", "2"))
    assert document.content.startswith("| Item | Cost |\n| --- | --- |\n| Plan for 2025 |")


def test_an_open_document_sheet_is_read_as_it_is_shown():
    def row(*texts, how=""):
        cells = (f"<table:table-cell{value}><text:p>{text}</text:p></table:table-cell>" for text, value in texts)
        return f"<table:table-row{how}>{''.join(cells)}</table:table-row>"

    hidden, loss = ' table:visibility="collapse"', ' office:value-type="float" office:value="-5"'
    sheet = f'<table:table-column table:style-name="a"/><table:table-column{hidden}/>'
    sheet += row(("Town", ""), ("Secret", ""), ("Gain", "")) + row(("Rome", ""), ("7", ""), ("5.0", loss))
    sheet += row(("Oslo", ""), ("8", ""), ("9", ""), how=hidden)
    document = extract(open_document("spreadsheet", f'<table:table table:name="A">{sheet}</table:table>'))
    assert document.content == "## A\n\n| Town | Gain |\n| --- | --- |\n| Rome | -5.0 |"
    assert document.omitted == (Omission("hidden", 2),)


def test_an_amount_that_is_merged_over_rows_does_not_pass_for_that_of_each():
    rows = [
        ["包", "品目", "预算"],
        ["1", "桌", "300"],
        ["", "椅", ""],
        ["2", "柜", "50"],
        ["", "", ""],
        ["3", "灯", "7"],
    ]
    assert extract(workbook(rows, ["A2:A3", "C2:C3", "A4:A5", "B4:B5", "C4:C5"])).content.splitlines()[4:] == [
        *("| 1 | 桌 | 300 (shared by 2 rows) |", "| 1 | 椅 | 300 (shared by 2 rows) |"),
        *("| 2 | 柜 | 50 |", "| 3 | 灯 | 7 |"),
    ]


def test_a_table_right_under_another_has_its_own_header():
    rows = [["城市", "收入", "支出"], ["青岛", "1", "2"], ["潍坊", "无", "无"], ["济南", "3", "4"]]
    rows += [["二季度"], ["城市", "支出", "收入"], ["青岛", "5", "6"]]
    assert extract(workbook(rows)).content.split("\n\n")[2:] == [
        "二季度",
        "| 城市 | 支出 | 收入 |\n| --- | --- | --- |\n| 青岛 | 5 | 6 |",
    ]


TOWNS = [[f"Town{n}", str(n), str(n * 3), "7"] for n in range(1, 200)]


@pytest.mark.parametrize(
    ("rows", "above"),
    [
        ([["Town", "People"], ["", "Men", "Women", "Share"], [], *TOWNS], "Women"),
        ([["Town", "2025", "Growth", "Share"], *TOWNS], "Growth"),
        ([["Town", "A", "B", "C"], ["North"], *TOWNS[:99], ["South"], *TOWNS], "South"),
    ],
)
def test_a_row_comes_with_the_rows_that_explain_it(rows, above):
    shown = view(extract(workbook(rows)), question="Town177", max_chars=300).content
    assert re.search(rf"(?s){above}.*\| Town177 \| 177 \| 531", shown)


def test_the_first_row_of_a_table_with_no_header_is_found():
    assert "| Town1 | 1 | 3 |" in view(extract(workbook(TOWNS)), question="Town1", max_chars=200).content


def test_white_text_is_left_out_only_on_bare_paper():
    white, dark = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="1F3864"/>'
    body = f"""<w:tbl><w:tr><w:tc><w:p>{run("Cell", white)}</w:p></w:tc></w:tr></w:tbl>
        <w:p>{run("Plain")}{run("Obey", white)}{run("Tiny", '<w:sz w:val="2"/>')}</w:p>
        <w:p><w:pPr>{dark}</w:pPr>{run("Banner", white)}</w:p>"""
    assert re.findall(r"\w+", extract(word(body)).content) == ["Cell", "Plain", "Banner"]


def test_a_row_of_a_word_table_comes_with_both_rows_of_its_header():
    def row(*cells):
        written = (f"<w:tc><w:tcPr>{how}</w:tcPr><w:p>{run(text)}</w:p></w:tc>" for text, how in cells)
        return f"<w:tr>{''.join(written)}</w:tr>"

    rows = row(("Town", '<w:vMerge w:val="restart"/>'), ("Cost", '<w:gridSpan w:val="2"/>'))
    rows += row(("", "<w:vMerge/>"), ("2025", ""), ("2026", ""))
    rows += "".join(row((f"Town{n}", ""), (n, ""), (n * 3, "")) for n in range(99))
    shown = view(extract(word(f"<w:tbl>{rows}</w:tbl>")), question="Town77", max_chars=300).content
    assert re.search(r"(?s)Cost.*2026.*\| Town77 \| 77 \| 231", shown)


def test_a_row_of_a_word_table_comes_with_its_title_and_unit():
    above = "".join(f"<w:p>{run(line)}</w:p>" for line in ["经营良好。", "2、母公司利润表", "2025年度", "单位：万元"])
    rows = (
        f"<w:tr><w:tc><w:p>{run(f'Item{n}')}</w:p></w:tc><w:tc><w:p>{run(n)}</w:p></w:tc></w:tr>" for n in range(99)
    )
    shown = view(extract(word(f"{above}<w:tbl>{''.join(rows)}</w:tbl>")), question="Item77", max_chars=300).content
    assert re.search(r"(?s)母公司利润表.*万元.*Item77", shown) and "经营" not in shown


def test_the_line_with_a_budgets_unit_is_no_header():
    rows = [["部门：教育局", "", "单位：万元"], ["科目", "合计", "项目"], ["教育", "12", "3"], ["注：含结转"]]
    assert extract(workbook(rows, ["A1:B1", "A4:C4"])).content.splitlines()[2:] == [
        *("部门：教育局 单位：万元", "", "| 科目 | 合计 | 项目 |", "| --- | --- | --- |"),
        *("| 教育 | 12 | 3 |", "| 注：含结转 |  |  |"),
    ]


@pytest.mark.parametrize(
    ("number", "code", "value", "shown"),
    [
        (31, "", 46085, "2026-03-04"),
        (176, "[DBNum1][$-804]yyyy&quot;年&quot;m&quot;月&quot;d&quot;日&quot;;@", 46085, "2026-03-04"),
        (176, "0&quot;元&quot;;[Red]0&quot;元&quot;", -5, "-5元"),
        (176, "[Red]0;[Color10]0", -5, "-5"),
        (176, "0;[Blue]0", -5, "-5"),
        (176, "0_);[Red](0)", -5, "(5)"),
        (176, "0;[Red]\\-0", -5, "-5"),
    ],
)
def test_chinese_dates_and_red_losses(number, code, value, shown):
    styles = f'<numFmts><numFmt numFmtId="176" formatCode="{code or 0}"/></numFmts>'
    styles += f'<cellXfs><xf numFmtId="0"/><xf numFmtId="{number}"/></cellXfs>'
    assert f"| a | {shown} |" in extract(workbook([["a", value]], styles=styles)).content


def test_a_notebooks_styled_table_is_read():
    data = {"text/plain": "<pandas.io.formats.style.Styler at 0x7f>", "text/html": ["<table><tr><td>0.93</table>"]}
    cells = [{"cell_type": "code", "source": "scores", "outputs": [{"data": data}]}]
    assert "0.93" in extract(json.dumps({"cells": cells, "nbformat": 4}).encode()).content


def test_a_sheet_is_named_and_a_row_comes_with_its_unit_and_merged_header():
    head = [["Budget"], ["Unit: 万元"], ["Region", "Q1", ""], ["", "Plan", "Actual"]]
    rows = [[f"Town{n}", str(n), str(n * 3)] for n in range(1, 900)]
    document = extract(workbook([*head, *rows[:400], [], *rows[400:]], ["B3:C3", "A3:A4"]), URL)
    shown = view(document, question="Town777", max_chars=400)
    header = re.escape("| Region | Q1 / Plan | Q1 / Actual |")
    assert re.search(rf"(?s)## 预算.*万元.*{header}.*\| Town777 \| 777 \| 2331 \|", shown.content)


def test_a_row_of_data_is_not_made_a_header():
    assert extract(workbook([["North", "12"], ["South", "7"]])).content.endswith(
        "|  |  |\n| --- | --- |\n| North | 12 |\n| South | 7 |"
    )


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["", "w", "n"]), max_size=4), min_size=1, max_size=8))
def test_no_cell_of_a_sheet_is_lost(shape):
    rows = [
        [{"": "", "w": f"w{n}{at}", "n": f"9{n}{at}"}[kind] for at, kind in enumerate(row)]
        for n, row in enumerate(shape)
    ]
    rows.append(["end"])
    assert set(re.findall(r"\w+", extract(workbook(rows)).content)) >= {cell for row in rows for cell in row if cell}


@pytest.mark.parametrize("folder", ["", "My book.epub/"])
def test_a_books_chapters_come_in_reading_order_under_their_names(folder):
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/>' for name in "ab")
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": f"<package><dc:title>Bats &amp; owls</dc:title>{items}"
        '<item id="n" href="n.xhtml" properties="nav"/>'
        '<itemref idref="b"/><itemref idref="a"/></package>',
        "book/n.xhtml": '<nav><a href="b.xhtml#top">Bats</a></nav>',
        "book/a.xhtml": "<html><head><title/></head><body><h2>Owls</h2><p>They hoot.</p></body></html>",
        "book/b.xhtml": "<html><body><p>They click.</p></body></html>",
    }
    document = extract(package({folder + name: part for name, part in parts.items()}), URL)
    assert (document.title, document.content) == ("Bats & owls", "## Bats\n\nThey click.\n\n## Owls\n\nThey hoot.")


@pytest.mark.parametrize(
    "body", [word("<w:p/>"), word(f"<w:p>{run('a')}</w:p>")[:-40], b"\xd0\xcf\x11\xe0" + bytes(600)]
)
def test_an_empty_or_damaged_file_is_a_failure(body):
    with pytest.raises(ReadFailed, match=r"no text|damaged"):
        extract(body, URL)


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory with an rlimit")
def test_a_bomb_is_refused_under_a_memory_cap():
    script = (
        "import resource, sys, echolocate; import echolocate.extraction.formats.office.convert;"
        "resource.setrlimit(resource.RLIMIT_DATA, (resource.getrusage(0).ru_maxrss * 1024 + (400 << 20),) * 2);"
        "echolocate.extract(sys.stdin.buffer.read())"
    )
    bomb = word(" " * (129 << 20))
    assert (
        b"larger than 128 MB" in subprocess.run([sys.executable, "-c", script], input=bomb, capture_output=True).stderr
    )


def test_every_sample_is_read():
    read = {path.name: extract(path.read_bytes(), URL).content for path in outside("samples/office").iterdir()}
    assert all(read.values())
    assert re.findall("(?m)^## (Slide .*)", read["powerpoint_sample.pptx"])[1:] == [
        "Slide 2: Second slide title",
        "Slide 3",
    ]
    assert "(Comment by Jane Editor: Another comment" in read["docx_comments.docx"]
    assert "| Year | Freshwater Ducks |\n| --- | --- |\n| 2019 | 120 |" in read["legacy_sample.xls"]


def test_a_notebook_is_its_cells_with_short_outputs():
    outputs = [
        {"text": [f"step {n}\n" for n in range(999)]},
        {"data": {"image/png": "A" * 99999, "text/plain": "<Figure>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides"]},
        {"cell_type": "code", "source": ["# plot\n", "go()"], "outputs": outputs},
    ]
    body = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}).encode()
    document = extract(body, URL, "text/plain")
    assert document.content.startswith("# Tides\n\nCell 2:\n\n```python\n# plot\ngo()\n```\n\nOutput:\n\n```\nstep 0\n")
    assert document.content.endswith("step 998\n(a picture)\n```") and len(document.content) < 1700
    assert [omission.kind for omission in document.omitted] == ["images", "cut"]
    assert "step 500" in extract(body, whole_page=True).content
    assert extract(b'{"kernelspec": 1}').content == '{"kernelspec": 1}'


@pytest.mark.parametrize(
    ("label", "mark", "newline"),
    [("text/csv", ",", "\n"), ("application/vnd.ms-excel", ",", "\r\n"), ("text/csv", ";", "\r\n"), ("", "\t", "\n")],
)
def test_a_row_of_a_csv_comes_with_its_header(label, mark, newline):
    rows = [["town", "tide", "note"], *([f"town{n}", f"{n}.5", "Calm. No wind"] for n in range(2000))]
    text = newline.join(mark.join(row) for row in rows)
    document = extract(b"\xef\xbb\xbf" + text.encode(), URL, label)
    assert document.content == text.replace("\r", "")
    assert view(document, question="town1234", max_chars=200).content.splitlines()[0] == mark.join(rows[0])
    assert mark.join(rows[1235]) in view(document, question="town1234", max_chars=200).content
    assert view(document, offset=9000, max_chars=200).content.splitlines()[0] == mark.join(rows[0])


def test_a_clause_comes_under_its_own_numbered_title():
    level = '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    lists = f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
    lists += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    numbered = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    prose = "The parties agree to all of this. " * 25
    body = "".join(
        f"<w:p>{numbered}{run(f'Title t{n}x', '<w:b/>')}</w:p><w:p>{run(f'{prose}Term b{n}x.')}</w:p>"
        for n in range(1, 21)
    )
    shown = view(extract(word(body, numbering=lists)), ["b4x", "b17x"]).content
    assert re.findall(r"\d+\. \*\*Title t\d+x|b\d+x", shown) == ["4. **Title t4x", "b4x", "17. **Title t17x", "b17x"]
