"""A sign or a fraction is part of its figure, however the PDF draws it."""

from echolocate import extract
from echolocate.extraction.formats.pdf import spelling
from tests.support.pdf import pdf, rule, text

BAR, CROSS = "50 230 600 40 re f", "50 230 500 40 re 280 0 40 500 re f"


def with_unnamed_glyph(shape, code):
    """A pressure of 10, the glyph, and 8 bar."""
    glyph = f"700 0 50 {0 if shape == CROSS else 230} 650 {500 if shape == CROSS else 270} d1 {shape}"
    font = (
        "/sign<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 700 700]/CharProcs<</C0 5 0 R>>"
        f"/Encoding<</Differences[{code}/C0]>>/FirstChar {code}/LastChar {code}/Widths[700]>>"
    )
    drawing = f"BT /plain 10 Tf 50 700 Td (At 10) Tj /sign 10 Tf <{code:02X}> Tj /plain 10 Tf (8 bar) Tj ET"
    return extract(pdf(drawing, fonts=font, extra=[f"<</Length {len(glyph)}>>stream\n{glyph}\nendstream"]))


def test_a_minus_without_a_name_is_known_by_its_shape():
    for code in (0, 2, 4):
        document = with_unnamed_glyph(BAR, code)
        assert document.content.endswith("At 10−8 bar")
        assert not document.notes


def test_another_sign_without_a_name_is_shown_as_unknown():
    document = with_unnamed_glyph(CROSS, 3)
    assert document.content.split("\n\n")[1] == "At 10\ufffd8 bar"
    assert "does not name" in str(document.notes[0])


def test_a_journals_sign_does_not_pass_for_a_letter_or_a_digit():
    names = {"body": "AdvOT1234", "greek": "AdvPi1", "more": "AdvEls-ent5"}
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in names.items())
    runs = [("body", "A film of 3 "), ("greek", "m"), ("body", "m at 40 "), ("more", "1"), ("body", "C")]
    drawing = "BT 50 700 Td " + "".join(f"/{font} 10 Tf ({words}) Tj " for font, words in runs) + "ET"
    assert extract(pdf(drawing, fonts=fonts)).content.split("\n\n")[1] == "A film of 3 μm at 40 \ufffdC"


def test_the_glyph_numbers_of_a_font_without_names_do_not_pass_for_text():
    glyphs = "<</Type/Font/Subtype/CIDFontType2/BaseFont/Hei/FontDescriptor<</FontName/Hei/Flags 4>>>>"
    font = f"/hei<</Type/Font/Subtype/Type0/BaseFont/Hei/Encoding/Identity-H/DescendantFonts[{glyphs}]>>"
    drawing = "BT /plain 10 Tf 50 700 Td (Title ) Tj /hei 10 Tf <033E01934E2D> Tj ET"
    document = extract(pdf(drawing, fonts=font))
    assert document.content.split("\n\n")[1] == "Title \ufffd\ufffd\ufffd"
    assert document.notes


def test_a_formulas_italic_letters_match_a_question():
    assert spelling.respelled("\U0001d4341\U0001d443 = \U0001d706") == "A1P = λ"


def test_a_fraction_is_written_with_a_stroke():
    half = text(50, 700, "Add 3") + text(79, 706, "1", 7) + rule(78.5, 702.7, 83.5, 702.7) + text(79, 696, "2", 7)
    ratio = text(87, 700, "cups, or") + text(128, 706, "a + b") + rule(128, 702.7, 151, 702.7) + text(137, 693, "c")
    assert extract(pdf(half + ratio)).content.endswith("Add 3 1/2 cups, or (a + b)/c")


def test_a_figure_over_its_total_is_no_fraction():
    drawing = text(50, 700, "Fees") + text(75, 700, "120") + rule(75, 697, 92, 697)
    assert "/" not in extract(pdf(drawing + text(50, 688, "Sum") + text(75, 688, "450"))).content


def test_text_that_is_drawn_twice_is_read_once():
    drawing = text(50, 700, "Fee 120") + text(50.3, 700.2, "Fee 120 yuan")
    assert extract(pdf(drawing)).content.endswith("\n\nFee 120 yuan")


def test_a_point_that_is_drawn_after_its_figure_goes_back_into_it():
    drawing = "BT /plain 10 Tf 50 700 Td [(Rate 1) -200 (7) 760 (.)] TJ ET"
    assert "\nRate 1.7" in extract(pdf(drawing)).content


def large_sign(code):
    """TeX's font has a sum in the place of P and a root in that of p. Each hangs from its baseline."""
    font = (
        "/large<</Type/Font/Subtype/Type3/BaseFont/CMEX10/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 -1000 1000 0]"
        f"/CharProcs<</{code} 5 0 R>>/Encoding<</Differences[{ord(code)}/{code}]>>"
        f"/FirstChar {ord(code)}/LastChar {ord(code)}/Widths[1000]>>"
    )
    glyph = "1000 0 0 -1000 1000 0 d1 0 -1000 1000 1000 re f"
    return {"fonts": font, "extra": [f"<</Length {len(glyph)}>>stream\n{glyph}\nendstream"]}


def test_a_sum_stays_in_its_line():
    drawing = text(50, 712, "The total is") + text(50, 700, "t =") + text(68, 707.5, "P", font="large")
    assert extract(pdf(drawing + text(81, 700, "x."), **large_sign("P"))).content.endswith("t = ∑ x.")


def test_a_root_shows_how_far_it_reaches():
    drawing = text(50, 700, "r =") + text(68, 708.5, "p", font="large") + rule(78, 708.7, 101, 708.7)
    drawing += text(78, 700, "a + b") + text(105, 700, "+ c")
    assert extract(pdf(drawing, **large_sign("p"))).content.endswith("r = √(a + b) + c")


def in_bitmap_font(shown):
    """A line in a font with no name, whose map gives these characters."""
    pairs = "".join(f"<{code:02X}><{ord(sign):04X}>" for code, sign in enumerate(shown, 65))
    glyph = "700 0 0 0 600 600 d1 0 0 600 600 re f"
    streams = [glyph, f"begincmap {len(shown)} beginbfchar {pairs} endbfchar endcmap"]
    font = (
        "/ec<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 700 700]/CharProcs<</g 5 0 R>>"
        f"/Encoding<</Differences[65{'/g' * len(shown)}]>>/FirstChar 65/LastChar {64 + len(shown)}"
        f"/Widths[{'700 ' * len(shown)}]/ToUnicode 6 0 R>>"
    )
    drawing = f"BT /ec 10 Tf 50 700 Td <{bytes(range(65, 65 + len(shown))).hex()}> Tj ET"
    extra = [f"<</Length {len(one)}>>stream\n{one}\nendstream" for one in streams]
    return extract(pdf(drawing, fonts=font, extra=extra)).content.split("\n\n")[1]


def test_letters_that_a_bitmap_font_names_as_dingbats_are_read_as_letters():
    assert in_bitmap_font("❍❛r❜♦✉r✲❞❡✜♥✐t✐♦♥✲✶✵") == "Harbour-definition-10"
    assert in_bitmap_font("A✓✗★") == "A✓✗★"


def test_a_space_that_is_drawn_as_spacing_between_two_letters_parts_words():
    drawing = "BT /plain 10 Tf 50 700 Td (Ne) Tj 2.6 Tc (we) Tj 0 Tc [260 (mpty graph)] TJ ET"
    spaced = "BT /plain 10 Tf 2.6 Tc 50 600 Td (NOTICE) Tj ET"
    document = extract(pdf(drawing + "\n" + spaced))
    assert "New empty graph" in document.content and "NOTICE" in document.content
    assert not document.notes


def test_dots_in_code_are_values_and_no_leaders():
    printed = ("[1,] 3 . . . .", "[2,] . . . . 7", "[3,] . . . . .")
    drawing = "".join(text(50, 700 - 12 * at, line, font="code") for at, line in enumerate(printed))
    assert "\n".join(printed) in extract(pdf(drawing)).content
