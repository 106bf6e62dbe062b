"""PDFs made by hand, so that a test says exactly what is drawn where. A page is 600 by 800 points, from bottom left."""

import zlib

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}
PICTURE = "600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


def text(x, y, words, size=10, font="plain"):
    words = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n"


def lines(x, y, *texts, leading=12, **style):
    return "".join(text(x, y - leading * index, words, **style) for index, words in enumerate(texts))


def rows(xs, y, *cells, leading=16, **style):
    placed = (
        (x, y - leading * index, cell) for index, row in enumerate(cells) for x, cell in zip(xs, row, strict=True)
    )
    return "".join(text(x, y, cell, **style) for x, y, cell in placed if cell)


def rule(x1, y1, x2, y2):
    return f"0.5 w {x1} {y1} m {x2} {y2} l S\n"


def grid(xs, ys):
    return "".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


def pdf(*drawings, trailer="", catalog="", page="", resources="", fonts="", extra=()):
    """A page for each drawing. Page N is object 2N + 2, and `extra` objects are numbered on from the last page."""
    fonts += "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}>>" for name, font in FONTS.items())
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(drawings)))
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Count {len(drawings)}/Kids[{kids}]>>"]
    for drawing in drawings:
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        sheet = f"/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>{resources}>>{page}"
        objects.append(f"<</Type/Page/Parent 2 0 R{sheet}/Contents {len(objects)} 0 R>>")
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in enumerate([*objects, *extra], start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode("latin-1")


def picture_of(drawing, crop=(0, 0, 0, 0)):
    """A drawing as a PIL image."""
    import pypdfium2

    return pypdfium2.PdfDocument(pdf(drawing))[0].render(scale=2, crop=crop, grayscale=True).to_pil()


def scan(*drawings):
    """A PDF whose pages are pictures of the drawings."""
    pictures = [picture_of(drawing) for drawing in drawings]
    data = [zlib.compress(picture.tobytes()).decode("latin-1") for picture in pictures]
    image = "/Subtype/Image/Width 1200/Height 1600/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    names = "".join(f"/P{index} {3 + 2 * len(data) + index} 0 R" for index in range(len(data)))
    return pdf(
        *(f"600 0 0 800 0 0 cm /P{index} Do" for index in range(len(data))),
        resources=f"/XObject<<{names}>>",
        extra=[f"<<{image}/Length {len(bytes_)}>>stream\n{bytes_}\nendstream" for bytes_ in data],
    )
