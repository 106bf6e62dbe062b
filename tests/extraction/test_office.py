"""Office files read as their own programs show them, and what cannot be read is named."""

import json
import shutil
import struct
import subprocess
import tracemalloc
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import office as judge
from bench.support.office_files import generate
from echolocate import ReadFailed, extract
from echolocate.core.document import Omission
from echolocate.document.inline import plain
from echolocate.extraction.formats.office.blocks import paragraph
from echolocate.extraction.formats.office.number_formats import number_format
from echolocate.extraction.formats.office.reading import Reading
from tests.support.excerpt import view
from tests.support.office import (
    OFFICE,
    RELATIONS,
    compound_file,
    office,
    old_word_file,
    open_document,
    package,
    relations,
    run,
    slides,
    word,
    workbook,
    workbook_of,
)
from tests.support.shared import outside


def line(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}</w:p>"


def style(name, rest):
    return f'<w:style w:styleId="{name}">{rest}</w:style>'


def test_styles_hide_and_raise_through_their_bases():
    styles = style("Gone", "<w:rPr><w:vanish></w:vanish></w:rPr>") + style("Aside", "<w:basedOn w:val='Gone'/>")
    styles += style("Up", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>') + style(
        "Power", '<w:basedOn w:val="Up"/>'
    )
    power, shown = run("6", '<w:rStyle w:val="Power"/>'), run(" cells", '<w:rStyle w:val="Gone"/><w:vanish w:val="0"/>')
    body = f"<w:p>{run('10')}{power}{shown}</w:p>" + line("The fee is 5.", '<w:pStyle w:val="Aside"/>')
    assert extract(word(body, styles=styles)).content == "10^6^ cells"


def test_hidden_text_is_left_out_of_rtf_and_open_document():
    styles = (
        '<style:style style:name="A" style:family="text"><style:text-properties text:display="none"/></style:style>'
    )
    styles += '<style:style style:name="B" style:family="text" style:parent-style-name="A"/>'
    text = open_document("text", '<text:p>Pay 100<text:span text:style-name="B"> or 5</text:span>.</text:p>', styles)
    assert extract(text).content == extract(rb"{\rtf1 Pay 100\v  or 5\v0 .\par}").content == "Pay 100."


def test_rows_in_content_controls_are_read_and_deleted_ones_are_not():
    def row(name, fee, how=""):
        return f"<w:tr><w:trPr>{how}</w:trPr><w:tc>{line(name)}</w:tc><w:tc>{line(fee)}</w:tc></w:tr>"

    rows = f"{row('Port', 'Fee')}<w:sdt><w:sdtContent>{row('Dover', 417)}</w:sdtContent></w:sdt>"
    rows += row("Hull", 9, "<w:del/>")
    assert extract(word(f"<w:tbl>{rows}</w:tbl>")).content == "| Port | Fee |\n| --- | --- |\n| Dover | 417 |"


def clause(use, depth, text="x", more=""):
    listed = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{use}"/></w:numPr>'
    return f"<w:p><w:pPr>{listed}{more}</w:pPr>{run(text) if text else ''}</w:p>"


@pytest.mark.parametrize(
    ("clauses", "markers"),
    [
        ([(1, 0), (1, 0), (2, 1), (1, 1), (2, 0)], "1. 2. 2.1 2.2 3."),  # two ids of one list
        ([(1, 0), (3, 0), (3, 0)], "1. 7. 8."),
        ([(1, 1), (1, 0)], "1.1 2."),
        ([(1, 0, "", "<w:sectPr/>"), (1, 0)], "1."),
        ([(1, 0, "", "<w:rPr><w:del/></w:rPr>"), (1, 0, "", "<w:rPr><w:vanish/></w:rPr>"), (1, 0)], "1."),
    ],
)
def test_clauses_are_counted_by_words_rules(clauses, markers):
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:lvlText w:val="{}"/></w:lvl>'.format
    lists = f'<w:abstractNum w:abstractNumId="0">{level(0, "%1.")}{level(1, "%1.%2")}</w:abstractNum>'
    for use, more in enumerate(["", "", '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'], 1):
        lists += f'<w:num w:numId="{use}"><w:abstractNumId w:val="0"/>{more}</w:num>'
    tree = extract(word("".join(clause(*one) for one in clauses), numbering=lists)).tree
    assert [node.marker for node in tree.root.walk() if node.marker] == markers.split()


def test_a_clause_whose_number_is_typed_ends_the_clause_before_it():
    def titled(title, text=""):
        return f"<w:p>{run(title, '<w:b/>')}{run(text)}</w:p>"

    body = titled("1. Fees.") + line("The fee is 417.") + titled("2. Notice.") + line("Write to the office.")
    tree = extract(word(body + titled("3. Term.", " It ends in May.") + line("It may be renewed."))).tree
    clauses = [[plain(node.text).strip() for node in (*one.label, *one.children)] for one in tree.root.children]
    assert clauses[1:] == [
        ["2. Notice.", "Write to the office."],
        ["3. Term.", "It ends in May.", "It may be renewed."],
    ]


def test_a_chunk_of_html_is_read_in_its_place():
    body = f'{line("Report")}<w:altChunk xmlns:r="{RELATIONS}" r:id="r0"/>{line("End")}'
    parts = {
        "word/a.xml": f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        "word/_rels/a.xml.rels": relations(("aFChunk", "/part.html")),
        "part.html": "<p>The fee is 417.</p>",
    }
    assert extract(office("word/a.xml", parts)).content == "Report\n\nThe fee is 417.\n\nEnd"


def test_a_web_archive_is_decoded():
    body = b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html;'
    body += b" charset=UTF-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>=C2=A34=\r\n17</p>\r\n--b--"
    assert extract(body, "https://example.com/a.doc", "application/msword").content == "£417"


def test_text_that_a_reader_misses_comes_at_the_end_with_a_note():
    reading = Reading()
    reading.expect(ElementTree.XML("<body><p><t>Due in 1</t><br/><t>12 months</t></p><p><t>Paid</t></p></body>"))
    document = reading.document([paragraph([("Due in 112 months. Paid", 0, "")])], "")
    assert document.content.endswith("## Other text\n\nDue in 1 12 months") and "Other text" in document.notes[0]


def test_an_rtf_file_that_is_cut_says_so():
    document = extract(rb"{\rtf1\ansi The fee is 41")
    assert document.content == "The fee is 41[… the file is cut off here]" and document.omitted == (Omission("cut", 1),)


def test_rtf_has_tables_lists_notes_and_links():
    body = rb"{\rtf1{\listtext 2.1\tab}See{\footnote Or ask}{\field{\*\fldinst HYPERLINK "
    body += rb'"https://a.org/"}{\fldrslt  \u-10179?\u-8704?}}\par'
    body += rb"\trowd\cellx900\cellx2000\intbl Port\cell Fee\cell\row Hull\cell 9\cell\row}"
    assert extract(body).content.split("\n\n") == [
        *("- 2.1 See[1] [😀](https://a.org/)", "| Port | Fee |\n| --- | --- |\n| Hull | 9 |", "## Notes", "1. Or ask")
    ]


def test_an_old_word_file_loses_its_deletions_and_keeps_its_powers_signs_headers_and_boxes():
    deleted, raised, sign = b"\x00\x08\x81", b"\x48\x2a\x01", b"\x09\x6a\0\0\xb3\xf0"
    runs = [
        ("限价", b""),
        ("100", deleted),
        ("(", sign),
        ("10", b""),
        ("6", raised),
        ("\x13eq \\o\\ac(□,√)\x15\r", b""),
    ]
    document = extract(old_word_file(runs, header="12号\r\x13PAGE\x141\x15\r", box="急件\r"))
    assert document.content == "限价≥10^6^☑\n\n## Text boxes\n\n急件\n\n## Page headers and footers\n\n12号"


@settings(max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(8, 6000), st.integers(0, 255)), max_size=12))
def test_a_damaged_old_word_file_is_read_or_refused(changes):
    body = bytearray(old_word_file([("10", b""), ("6\r", b"\x48\x2a\x01")]))
    for at, value in changes:
        body[at] = value
    try:
        assert extract(bytes(body)).content
    except ReadFailed as failure:
        assert "file" in str(failure) or "kind" in str(failure)


def test_a_real_old_word_file_with_a_damaged_byte_is_refused():
    body = bytearray(outside("samples/office/legacy_sample.doc").read_bytes())
    body[105819] = 0x80
    with pytest.raises(ReadFailed, match="damaged"):
        extract(bytes(body))


def shape(text, x=0, y=0, about=""):
    place = f'<p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="20" cy="5"/></a:xfrm></p:spPr>'
    return (
        f"<p:sp><p:nvSpPr>{about}</p:nvSpPr>{place}<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def test_a_slide_is_read_by_place_with_its_title_first():
    shapes = shape("Sales") + shape("Profit", 50) + shape(30, 50, 10) + shape(120, 0, 10)
    shapes += shape(2026, 0, 90, '<p:nvPr><p:ph type="title"/></p:nvPr>')
    assert extract(slides(shapes)).content == "## Slide 1: 2026\n\nSales\n\n120\n\nProfit\n\n30"


def test_a_drawing_of_many_equal_shapes_is_counted():
    document = extract(slides("".join(shape("R", 0, 20 * at) for at in range(40))))
    assert (document.content, document.notes) == ("## Slide 1\n\nR (40 times)", ())


def test_a_slide_says_that_the_arrows_of_its_diagram_are_not_read():
    assert "Its 4 lines and arrows are not read" in extract(slides(shape("Coal") + "<p:cxnSp/>" * 4)).content
    assert extract(slides(shape("Coal") + "<p:cxnSp/>")).content == "## Slide 1\n\nCoal"


def test_hidden_slides_and_shapes_are_marked_and_comments_are_shown():
    group = f'<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr>{shape("Was 9")}</p:grpSp>'
    body = slides(shape("Now 7") + group, 'show="0"', comments="<cmLst><cm><text>Check</text></cm></cmLst>")
    assert extract(body).content == "## Slide 1 (hidden)\n\nNow 7\n\n(hidden) Was 9\n\n(Comment: Check)"


def points(*texts):
    return "".join(f'<pt idx="{at}"><v>{text}</v></pt>' for at, text in enumerate(texts) if text)


def chart(series):
    return extract(
        slides('<p:graphicFrame><a:chart r:id="r0"/></p:graphicFrame>', chart=f"<chartSpace>{series}</chartSpace>")
    )


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (points("Q1", "Q2", "Q3"), ["Q1", "Q2", "Q3"]),
        (
            f"<lvl>{points('H1', 'H2', 'H1')}</lvl><lvl>{points(2025, '', 2026)}</lvl>",
            ["2025 / H1", "2025 / H2", "2026 / H1"],
        ),
        (
            f"<numCache><formatCode>yyyy/m/d</formatCode>{points(46085, 46086, 46087)}</numCache>",
            ["2026-03-04", "2026-03-05", "2026-03-06"],
        ),
    ],
)
def test_a_charts_values_stay_with_their_names(names, shown):
    values = f"<numCache><formatCode>0%</formatCode>{points(0.1, '', '0.29999999999999999')}</numCache>"
    rows = chart(f"<ser><cat>{names}</cat><val>{values}</val></ser>").content.splitlines()[-3:]
    assert rows == [f"| {name} | {value} |" for name, value in zip(shown, ["10%", "", "30%"], strict=True)]


def test_a_chart_with_too_many_values_is_a_picture_that_names_its_part():
    document = chart(f"<ser><val>{points(*range(1, 40_000))}</val></ser>" * 3)
    assert document.content.endswith("![Chart](#part=ppt/chart.xml)") and document.omitted == (Omission("images", 1),)


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ('[$-411]ggge"年"m"月"d"日";@', 46085, "2026-03-04"),
        ("aaaa", 46085, "2026-03-04"),
        ("mmm-yy", 46085, "2026-03"),
        ("yyyy/m/d h:mm", 46085.75, "2026-03-04 18:00"),
        ("[h]:mm", 1.5, "36:00"),
        ("0.00", 1.005, "1.01"),
        ("0", 2.5, "3"),
        ("0.0", -0.01, "0.0"),
        ("#,##0", 1234567890123456789, "1,234,567,890,123,460,000"),
        ('0.0,,"M"', 1250000, "1.3M"),
        ('0"."0,"万"', 123456, "12.3万"),
        ("0.00E+00", 99999, "1.00E+05"),
        ("##0.0E+0", -8400, "-8.4E+3"),
        ("##0.0", 8.44, "8.4"),
        ("\\1\\.0#", 1, "1.01"),
        ("# ?/?", 1.5, "1 1/2"),
        ("000-0000", 12345, "001-2345"),
        ('#,##0;"▲"#,##0', -1200, "▲1,200"),
        ('0.0%;0.0%"p"', -0.05, "-5.0%p"),
        ('[>=1000]0,"k";0', -5, "-5"),
        ("General", 0.1 + 0.2, "0.3"),
    ],
)
def test_a_number_is_shown_in_its_format(code, value, shown):
    assert number_format(code)(value) == shown


@settings(max_examples=300)
@given(st.text('0#?,.%E+-/;"\\_*[]<=>$@ymdhs 1', max_size=12), st.floats(-1e18, 1e18))
def test_any_format_gives_a_text(code, value):
    assert isinstance(number_format(code)(value), str)


def cells(*xml, settings=""):
    return extract(workbook_of(f"<sheetData><row>{''.join(xml)}</row></sheetData>", settings=settings))


def test_formulas_that_were_never_calculated_are_marked():
    total, stale = "<c><f>B2*C2</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>'
    assert cells(total, settings=stale).content.endswith("(not calculated: =B2*C2)")
    assert "no result" in cells("<c><f>A1</f></c>").notes[0]
    assert not cells(total, "<c><f>A1</f><v>4</v></c>", settings=stale).notes and not cells(total).notes


def test_a_number_that_is_stored_with_leading_zeros_is_shown_without_them():
    assert cells("<c><v>0017</v></c>").content.endswith("\n17")


def test_a_cell_may_hold_a_picture_a_line_break_or_only_emoji():
    picture = cells('<c t="str"><v>=DISPIMG("ID_1",1)</v></c>')
    assert "![picture]" in picture.content and picture.omitted == (Omission("images", 1),)
    assert extract(workbook([["ABC_x000D_\nDEF"], ["🤠"]])).content == "## 预算\n\nABC\nDEF\n\n🤠"


def test_parts_are_found_through_relationships_whatever_their_case_and_slashes():
    parts = {
        "book.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="A" r:id="r0"/></sheets></workbook>',
        "_rels\\book.xml.rels": relations(("worksheet", "data/one.xml"), ("sharedStrings", "words.xml")),
        "data\\one.xml": '<worksheet><sheetData><row><c t="s"><v>0</v></c></row></sheetData></worksheet>',
        "Words.xml": "<sst><si><t>Hello</t></si></sst>",
    }
    assert extract(office("book.xml", parts)).content == "## A\n\nHello"


def test_a_locked_workbook_is_not_called_damaged():
    with pytest.raises(ReadFailed, match="locked"):
        extract(compound_file({"EncryptedPackage": b""}))


def test_whole_page_gives_the_rows_that_a_filter_hides():
    body = workbook_of('<sheetData><row><c><v>1</v></c></row><row hidden="1"><c><v>417</v></c></row></sheetData>')
    assert "417" not in extract(body).content and extract(body).omitted == (Omission("hidden", 1),)
    whole = extract(body, whole_page=True)
    assert "417" in whole.content and "hidden" in whole.notes[0] and not whole.omitted


def test_cells_far_apart_cost_little():
    rows = '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>417</v></c></row>'
    body = workbook_of(f'<sheetData>{rows}</sheetData><mergeCells><mergeCell ref="A1:XFC1048575"/></mergeCells>')
    extract(body)
    tracemalloc.start()
    content, (_, peak) = extract(body).content, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "417" in content and peak < 2_000_000


def test_a_sheet_past_the_limit_is_refused():
    row = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="99">'
    with pytest.raises(ReadFailed, match="5,000,000 cells"):
        extract(
            open_document(
                "spreadsheet",
                f"<table:table>{row}<text:p>1</text:p></table:table-cell></table:table-row></table:table>",
            )
        )


def test_an_old_workbook_has_chinese_dates_and_hidden_sheets():
    def records(*pairs):
        return b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in pairs)

    def head(offset):
        names = [struct.pack("<IBxBB", offset, hidden, 2, 1) + "预算".encode("utf-16-le") for hidden in (0, 1)]
        font, look = bytes(14) + b"\1\0A", struct.pack("<HHH14x", 0, 31, 0xFFF4)
        return records(
            (0x809, b"\0\6\5\0" + bytes(12)), (0x31, font), (0xE0, look), *((0x85, one) for one in names), (10, b"")
        )

    sheet = records((0x809, b"\0\6\x10\0" + bytes(12)), (0x203, struct.pack("<3Hd", 0, 0, 0, 46085)), (10, b""))
    document = extract(compound_file({"Workbook": head(len(head(0))) + sheet}))
    assert (document.content, document.omitted) == ("## 预算\n\n2026-03-04", (Omission("hidden", 1),))


def test_a_books_missing_chapter_is_announced_and_prefixed_tags_are_read():
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/><itemref idref="{name}"/>' for name in "ab")
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
        "a.opf": f"<package>{items}</package>",
        "a.xhtml": '<h:html xmlns:h="x"><h:body><h:h1>Berth 4</h:h1><h:p>17 boats</h:p></h:body></h:html>',
    }
    document = extract(package(parts))
    assert document.content == "# Berth 4\n\n17 boats\n\n(This chapter is missing.)"
    assert document.omitted == (Omission("cut", 1),)


def test_a_notebooks_json_output_is_its_data():
    data = {"text/plain": ["<IPython.core.display.JSON object>"], "application/json": {"fee": 913}}
    notebook = {"cells": [{"cell_type": "code", "source": "fees", "outputs": [{"data": data}]}], "nbformat": 4}
    assert '{"fee": 913}' in extract(json.dumps(notebook).encode()).content


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is the judge")
def test_libreoffice_shows_the_same_words_numbers_and_cells(tmp_path):
    files = generate(tmp_path, range(1))
    for ending, source in [("doc", files[0])]:
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        subprocess.run(
            ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", tmp_path, source], check=True
        )
        files.append(source.with_suffix(f".{ending}"))
    judge.render(files, tmp_path)
    for file in files:
        verdict = judge.judge(file, tmp_path)
        assert verdict.theirs > 150 and not verdict.missing and not verdict.extra, file.name


def test_a_title_with_its_date_beside_it_is_no_table():
    rows = [["Election", "", "As of:", "2026-03-04"], [], list("ABCDEFG"), ["Linz", *"123456"], ["Wels", *"654321"]]
    assert extract(workbook(rows, ["D1:F1"])).content.split("\n\n")[1] == "Election As of: 2026-03-04"


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_text_gives_the_same_passages_however_it_was_saved(name, encoding, newline):
    text = "城市,收入,备注\n" + "".join(f'青岛{n},{n}.5,"含税,\n已付"\n' for n in range(400))
    plain, saved = (
        extract(body, f"file:///{name}") for body in (text.encode(), text.replace("\n", newline).encode(encoding))
    )
    assert plain.content == saved.content == text
    shown = view(saved, "青岛317", max_chars=300).content
    assert shown == view(plain, "青岛317", max_chars=300).content and "青岛317,317.5" in shown


def test_a_binary_workbook_has_its_formats_and_hidden_rows():
    def records(*pairs):
        kinds = (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]) for kind, _ in pairs)
        return b"".join(kind + bytes([len(data)]) + data for kind, (_, data) in zip(kinds, pairs, strict=True))

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    shown = [(0, bytes(12)), (5, struct.pack("<IId", 0, 0, 0.25))]
    hidden = [(0, struct.pack("<I7xB", 1, 0x10)), (2, struct.pack("<IIi", 0, 0, 7 << 2 | 2))]
    parts = {
        "xl/book.bin": records((156, bytes(8) + text("r0") + text("预算"))),
        "xl/_rels/book.bin.rels": relations(("worksheet", "one.bin"), ("styles", "styles.bin")),
        "xl/styles.bin": records((617, b""), (47, struct.pack("<HH", 0, 9))),
        "xl/one.bin": records(*shown, *hidden),
    }
    assert extract(office("xl/book.bin", parts)).content == "## 预算\n\n25%"
    assert extract(office("xl/book.bin", parts), whole_page=True).content.endswith("700%")


def test_an_old_set_of_slides_has_numbered_slides_with_titles():
    def record(kind, *parts, version=15):
        return struct.pack("<HHI", version, kind, len(b"".join(parts))) + b"".join(parts)

    def atom(kind, data):
        return record(kind, data, version=0)

    def box(kind, words):
        return record(0xF004, record(0xF00D, atom(3999, bytes([kind, 0, 0, 0])), atom(4000, words.encode("utf-16-le"))))

    drawing = record(0xF002, record(0xF003, record(0xF004), box(1, "桌\r椅"), box(0, "预算")))
    document = record(1000, record(4080, atom(1011, struct.pack("<I8xI", 2, 256))))
    data = document + record(1006, atom(1007, bytes(24)), atom(1017, bytes(10) + b"\4"), drawing)
    directory = atom(6002, struct.pack("<3I", 2 << 20 | 1, 0, len(document)))
    streams = {
        "PowerPoint Document": data + directory + atom(4085, struct.pack("<8x3I", 0, len(data), 1)),
        "Current User": struct.pack("<16xI", len(data + directory)),
    }
    assert extract(compound_file(streams)).content == "## Slide 1 (hidden): 预算\n\n- 桌\n- 椅"
