"""The smallest Word and Excel files that hold a given text."""

import io
import zipfile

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
