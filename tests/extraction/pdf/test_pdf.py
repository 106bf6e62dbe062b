import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.core.failure import Failure, Kind
from echolocate.excerpt.paging import view
from echolocate.extraction.convert import extract, read_response
from echolocate.extraction.formats.pdf.hyphens import BREAK, mended

URL = "https://example.com/paper"


def pdf(*pages, trailer="", font="Helvetica", catalog="", extra=()):
    """A PDF with one page for each text. None is a page that is one picture."""
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", "", f"<</Type/Font/Subtype/Type1/BaseFont/{font}>>"]
    for text in pages:
        picture = "600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        drawing = picture if text is None else f"BT /F 12 Tf 14 TL 50 700 Td ({text}) Tj ET"
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate([*objects, *extra], start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def test_a_pdf_is_known_by_its_bytes_and_read_by_page():
    document = extract(pdf("First words.", None, "# Last words."), URL, "text/html")
    assert document.content == (
        "## Page 1\n\nFirst words.\n\n## Page 2\n\n(No text on this page.)\n\n## Page 3\n\n\\# Last words."
    )
    assert document.notes[0].endswith("was not read: 2.")
    assert view(document, fragment="page=3", max_chars=100).content.startswith("## Page 3")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("body", "word"),
    [(pdf(None, None), "scanned"), (pdf("Secret", trailer=LOCK), "locked"), (b"%PDF-1.7\nnothing more", "damaged")],
    ids=["scanned", "locked", "damaged"],
)
def test_an_unreadable_pdf_says_why(body, word):
    with pytest.raises(Failure, match=word) as raised:
        read_response(body, URL, 200, {}, False)
    assert (raised.value.kind, raised.value.status) == (Kind.UNUSABLE, 200)


def lines(*texts):
    return ") Tj T* (".join(texts)


def text_of(body):
    return extract(body).content.removeprefix("## Page 1\n\n")


def test_a_hyphen_at_a_lines_end_is_judged_by_the_whole_document():
    first = lines("Pass --log-", "file to re-", "sign the docu-", "ment.")
    content = extract(pdf(first, "We re-sign a document.")).content
    assert "Pass --log-file to re-sign the document." in content


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SARS~2 x86~64 Rayleigh~Taylor RISC~like", "SARS-2 x86-64 Rayleigh-Taylor RISC-like"),
        ("a sub~tree, day~to-day, pre~1990, anti~NATO", "a sub-tree, day-to-day, pre-1990, anti-NATO"),
        ("the algo~rithm is Rus~sian", "the algorithm is Russian"),
        (
            "encryp~tion of back~ups, day~to-day, pre~1990, anti~NATO",
            "encryption of backups, day-to-day, pre-1990, anti-NATO",
        ),
        ("func~tion, write~back: write it back", "function, write-back: write it back"),
        ("Java~Script is JavaScript, DIS~CLAIMED", "JavaScript is JavaScript, DISCLAIMED"),
    ],
)
def test_real_hyphens_stay_and_typeset_ones_go(text, expected):
    assert mended([text.replace("~", BREAK)]) == [expected]


@given(st.text(f"abA1- \n{BREAK}"))
def test_mending_changes_only_the_breaks(text):
    assert mended([text])[0].replace("-", "") == text.replace(BREAK, "").replace("-", "")


def test_code_keeps_its_indentation_and_prose_gains_none():
    code = r"def f\(\):) Tj 28.8 -14 Td (# why) Tj T* (if x:) Tj 28.8 -14 Td (stop\(\)"
    assert text_of(pdf(code, font="Courier")) == "def f():\n    # why\n    if x:\n        stop()"
    assert text_of(pdf(r"It is \(so\):) Tj 30 -14 Td (Indented words")).split("\n")[-1] == "Indented words"


def test_a_power_does_not_become_another_number():
    assert "Take 103 or 10^3" in text_of(pdf("Take 103 or 10) Tj /F 8 Tf 5 Ts (3"))


def test_the_reader_is_told_what_pdf_text_loses():
    assert "empty cells" in extract(pdf("Words.")).notes[0]


def test_deep_bookmarks_print_nothing():
    marks = [f"<</Title(Part {n})/Dest[5 0 R/Fit]/First {n + 1} 0 R>>" for n in range(6, 12)]
    body = pdf("Words.", catalog="/Outlines 6 0 R", extra=marks)
    script = "import sys, echolocate; print(echolocate.extract(sys.stdin.buffer.read()).content)"
    done = subprocess.run([sys.executable, "-c", script], input=body, capture_output=True, check=True)
    assert done.stdout.startswith(b"## Page 1: Part 7") and not done.stderr
