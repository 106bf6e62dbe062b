"""Nothing that a page shows is lost or changed without a word."""

from dataclasses import replace

import pytest

from echolocate import extract
from echolocate.core.document import Omission
from echolocate.extraction.formats.pdf import book
from tests.support.pdf import grid, lines, pdf, rows, text

PROSE = lines(50, 600, "The ports were full in March.", "Of the boats, 27 stayed 1 12 months.", leading=30)


def in_font(name, characters, drawing):
    """With a font `sign` in which A, B, C and so on stand for `characters`."""
    pairs = "".join(f"<{0x41 + at:02X}><{one.encode('utf-16-be').hex()}>" for at, one in enumerate(characters))
    table = "begincmap 1 begincodespacerange<00><FF>endcodespacerange "
    table += f"{len(characters)} beginbfchar{pairs}endbfchar endcmap"
    font = f"/sign<</Type/Font/Subtype/TrueType/BaseFont/{name}/Encoding/WinAnsiEncoding/ToUnicode 5 0 R>>"
    return extract(pdf(drawing, extra=[f"<</Length {len(table)}>>stream\n{table}\nendstream"], fonts=font))


def pictures(document):
    return [(node.page, node.url) for node in document.tree.root.walk() if node.kind == "image"]


@pytest.mark.parametrize(("before", "after"), [("1 12", "112"), ("boats, ", ""), ("27", "72")])
def test_a_line_that_the_layout_changes_is_given_as_drawn_with_a_note(monkeypatch, before, after):
    right = book.blocks_of
    monkeypatch.setattr(
        book, "blocks_of", lambda *page: [replace(b, text=b.text.replace(before, after)) for b in right(*page)]
    )
    document = extract(pdf(PROSE))
    assert document.content.endswith("above:)\nOf the boats, 27 stayed 1 12 months.") and "page 1" in document.notes[0]
    assert [node.kind for node in document.tree.root.walk() if node.doubt] == ["paragraph"]


def test_one_copy_of_a_running_head_stays():
    head = lines(50, 770, "Invoice HB-20417", "Payment due: 2026-05-03")
    content = extract(pdf(head + PROSE, head + PROSE, head + PROSE)).content
    assert content.count("HB-20417") == content.count("2026-05-03") == 1


def test_a_soft_hyphen_that_is_drawn_is_a_dash():
    drawing = "BT /plain 10 Tf 50 700 Td (For 1) Tj /sign 10 Tf (A) Tj /plain 10 Tf (12 months) Tj ET"
    assert in_font("Helvetica", "\xad", drawing).content.endswith("For 1-12 months")


def test_vertical_lines_are_read_from_the_right():
    left, right = (lines(x, 700, *letters, leading=10, font="sign") for x, letters in ((280, "EFGH"), (300, "ABCD")))
    content = in_font("Courier", "春眠不觉处闻啼鸟", left + right).content
    assert "".join(content.split()).endswith("春眠不觉处闻啼鸟")


def test_a_lam_and_an_alef_in_one_glyph_keep_their_order():
    assert in_font("Helvetica", ["م", "لا", "س"], text(50, 700, "ABC", font="sign")).content.endswith("سلام")


def test_a_formulas_letter_with_a_wrong_name_is_unknown_and_the_page_is_offered_as_a_picture():
    drawing = "BT /plain 10 Tf 50 700 Td (The variance is ) Tj /sign 10 Tf (A) Tj ET"
    document = in_font("LMMathItalic10-Regular", "Ã", drawing)
    assert "is \ufffd" in document.content and "names wrongly" in document.notes[0] and pictures(document)
    assert in_font("Helvetica", "Ã", drawing).content.endswith("is Ã")


def image(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n"


@pytest.mark.parametrize(
    ("drawing", "is_named"),
    [
        (image(50, 300, 300, 150), True),
        ("".join(image(50, 300 + 10 * at, 300, 10) for at in range(15)), True),
        ("".join(f"100 300 m {200 + 30 * at} 450 l 400 {310 + 20 * at} l S\n" for at in range(4)), True),
        (image(50, 300, 30, 30), False),
        (image(50, 710, 200, 70), False),
        (image(45, 560, 170, 65), False),
    ],
    ids=["picture", "picture in strips", "chart", "icon", "logo", "backdrop"],
)
def test_pictures_and_charts_are_named_and_decoration_is_not(drawing, is_named):
    document = extract(pdf(PROSE, drawing + PROSE))
    assert pictures(document) == [(2, "#page=2")] * is_named
    assert document.omitted == (Omission("images", 1),) * is_named


def test_a_tagged_heading_is_declared():
    drawing = f"/H2<</MCID 0>>BDC {text(50, 700, 'Tides')} EMC /P<</MCID 1>>BDC {text(50, 688, 'They come twice.')} EMC"
    tags = [
        "<</Type/StructTreeRoot/K[6 0 R 7 0 R]/ParentTree<</Nums[0[6 0 R 7 0 R]]>>>>",
        *(f"<</Type/StructElem/S/{name}/P 5 0 R/Pg 4 0 R/K {at}>>" for at, name in enumerate(("H2", "P"))),
    ]
    body = pdf(drawing, catalog="/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R", page="/StructParents 0", extra=tags)
    [heading] = [node for node in extract(body).tree.root.walk() if node.kind == "heading"]
    assert (heading.text, heading.level, heading.is_inferred) == ("Tides", 4, False)


def test_the_stroke_through_an_equals_sign_is_no_six():
    drawing = "BT /plain 10 Tf 50 700 Td (if a ) Tj /sign 10 Tf (A) Tj /plain 10 Tf (= 0 or 6=6) Tj ET"
    assert in_font("CMSY10", "6", drawing).content.endswith("if a != 0 or 6=6")


def test_wrapped_chinese_cells_that_are_drawn_line_by_line_stay_one_row():
    cells = [("AB", "CD")] + [("ABCD", "DCBA")] * 3 + [("BA", "DC"), ("CA", "DB")]
    drawing = rows((50, 100), 700, *cells, font="sign") + grid((45, 95, 145), (712, 696, 648, 632, 616))
    assert f"| {'春眠不觉' * 3} | {'觉不眠春' * 3} |" in in_font("Courier", "春眠不觉", drawing).content
