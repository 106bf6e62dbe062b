"""The smallest Word and Excel files that hold a given text."""

import io
import struct
import zipfile
from itertools import accumulate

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


def word(body, **others):
    space = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
    parts = {f"word/{name}.xml": f"<w:{name} {space}>{xml}</w:{name}>" for name, xml in others.items()}
    parts["word/_rels/document.xml.rels"] = relations(*((name, f"{name}.xml") for name in others))
    parts["word/document.xml"] = f"<w:document {space}><w:body>{body}</w:body></w:document>"
    return office("word/document.xml", parts)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def workbook(rows, merged=(), styles=""):
    def cell(column, number, value):
        if isinstance(value, int):
            return f'<c r="{chr(65 + column)}{number}" s="1"><v>{value}</v></c>'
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
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")),
        "xl/styles.xml": f"<styleSheet {spaces}>{styles}</styleSheet>",
        "xl/worksheets/sheet1.xml": f"<worksheet {spaces}>{sheet}</worksheet>",
    }
    return office("xl/workbook.xml", parts)


def open_document(kind, xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    body = f"<office:body><office:{kind}>{xml}</office:{kind}></office:body>"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    return package({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def old_word_file(runs, header="", box=""):
    """Only as much of a .doc as says where its text is and how it is set. A run is its text and its properties."""
    text = "".join(words for words, _ in runs)
    main = bytearray(4096)
    struct.pack_into("<HH", main, 0, 0xA5EC, 0xC1)
    struct.pack_into("<8I", main, 0x4C, len(text), 0, len(header), 0, 0, 0, len(box), 0)
    whole = (text + header + box).encode("utf-16-le")
    main[1024 : 1024 + len(whole)] = whole

    edges = list(accumulate((2 * len(words) for words, _ in runs), initial=1024))
    struct.pack_into(f"<{len(edges)}I", main, 512, *edges)
    for at, (_, properties) in enumerate(runs):
        main[512 + 4 * len(edges) + at] = 128 + 8 * at
        struct.pack_into("<16p", main, 768 + 16 * at, properties)
    main[1023] = len(runs)
    table = struct.pack("<3I", edges[0], edges[-1], 1) + struct.pack("<BI2IHIH", 2, 16, 0, len(whole) // 2, 0, 1024, 0)
    struct.pack_into("<II", main, 0xFA, 0, 12)
    struct.pack_into("<II", main, 0x1A2, 12, 21)
    font = bytes(39) + "Symbol\0".encode("utf-16-le")
    struct.pack_into("<II", main, 0x112, len(table), 5 + len(font))
    table += struct.pack("<HHB", 1, 0, len(font)) + font
    return _compound_file({"WordDocument": main, "0Table": table.ljust(4096, b"\0")})


def _compound_file(streams):
    """Two streams of eight sectors each, after the sector of chains and the directory."""
    end = 0xFFFFFFFE
    head = b"\xd0\xcf\x11\xe0" + struct.pack("<26xH16xI8xI4xI4xI", 9, 1, end, end, 0)
    chains = struct.pack("<18I", end, end, *range(3, 10), end, *range(11, 18), end)
    first, second = streams
    entries = [("Root Entry", end, 1, end, 0), (first, 2, end, 2, 4096), (second, end, end, 10, 4096)]
    directory = b"".join(
        struct.pack("<64sH2xIII36xII4x", name.encode("utf-16-le"), 2 * len(name) + 2, end, *rest)
        for name, *rest in entries
    )
    return b"".join(part.ljust(512, b"\xff") for part in (head, chains, directory, *streams.values()))
