"""Office files, books, notebooks and CSV. The files are built here, but for the samples."""

import io
import json
import re
import socket
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate import ReadFailed, extract
from echolocate.excerpt.paging import view
from tests.support.shared import outside

URL = "https://example.com/download?id=7"
OFFICE = "http://schemas.openxmlformats.org"
RELATIONS = f"{OFFICE}/officeDocument/2006/relationships"


def package(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()


def relations(*targets):
    listed = (
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(listed)}</Relationships>'


def office(main, parts):
    types = f'<Types xmlns="{OFFICE}/package/2006/content-types"/>'
    return package({"[Content_Types].xml": types, "_rels/.rels": relations(("officeDocument", main)), **parts})


def word(body):
    xml = f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>'
    return office("word/document.xml", {"word/document.xml": xml})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def workbook(rows, merged=()):
    def cell(column, number, value):
        return f'<c r="{chr(65 + column)}{number}" t="inlineStr"><is><t>{value}</t></is></c>' if value else ""

    data = "".join(
        f'<row r="{n}">{"".join(cell(at, n, value) for at, value in enumerate(row))}</row>'
        for n, row in enumerate(rows, 1)
    )
    merges = "".join(f'<mergeCell ref="{span}"/>' for span in merged)
    sheet = f"<sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells>"
    spaces = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    parts = {
        "xl/workbook.xml": f'<workbook {spaces}><sheets><sheet name="预算" sheetId="1" r:id="r0"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "worksheets/sheet1.xml")),
        "xl/worksheets/sheet1.xml": f"<worksheet {spaces}>{sheet}</worksheet>",
    }
    return office("xl/workbook.xml", parts)


def test_raised_text_is_marked_and_hidden_text_is_left_out():
    body = word(
        f"""<w:p>{run("10")}{run("6", '<w:vertAlign w:val="superscript"/>')}{run(" obey", "<w:vanish/>")}</w:p>"""
    )
    assert extract(body, URL).content == extract(rb"{\rtf1\ansi 10{\super 6}\par}").content == "10^6^"


def test_a_sheet_is_named_and_a_row_comes_with_its_unit_and_merged_header():
    head = [["Budget"], ["Unit: 万元"], ["Region", "Q1", ""], ["", "Plan", "Actual"]]
    rows = [[f"Town{n}", str(n), str(n * 3)] for n in range(1, 900)]
    document = extract(workbook([*head, *rows[:400], [], *rows[400:]], ["B3:C3", "A3:A4"]), URL)
    shown = view(document, question="Town777", max_chars=400)
    header = re.escape("| Region | Q1 / Plan | Q1 / Actual |")
    assert re.search(rf"(?s)## 预算.*万元.*{header}.*\| Town777 \| 777 \| 2331 \|", shown.content)
    assert [heading.text for heading in shown.outline] == ["预算"]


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


def test_a_books_chapters_come_in_reading_order_under_their_names():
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
    document = extract(package(parts), URL)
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


def test_every_sample_is_read_and_the_hosted_mode_never_runs(monkeypatch):
    monkeypatch.setenv("FIRECRAWL_API_KEY", "fc-key")
    monkeypatch.delattr(socket, "create_connection")
    for name in ("to_markdown", "to_markdown_bytes", "_parse_hosted"):
        monkeypatch.delattr(f"anydoc.{name}")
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
    assert document.content == text
    assert view(document, question="town1234", max_chars=200).content.splitlines()[0] == mark.join(rows[0])
    assert mark.join(rows[1235]) in view(document, question="town1234", max_chars=200).content
    assert view(document, offset=9000, max_chars=200).content.splitlines()[0] == mark.join(rows[0])
