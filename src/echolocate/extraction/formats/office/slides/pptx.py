"""A .pptx: each slide with its shapes, its speaker's notes and its comments."""

from __future__ import annotations

from functools import cache
from xml.etree.ElementTree import Element

from echolocate.core.tree import Node
from echolocate.extraction.archive import Package
from echolocate.extraction.formats.office.blocks import ADDED, Block, comment
from echolocate.extraction.formats.office.drawings import Drawings, attribute, chosen
from echolocate.extraction.formats.office.reading import UNSEEN, Reading
from echolocate.extraction.formats.office.slides.layout import Shape, in_order, mark_hidden, slide

_MARGINS = ("sldNum", "dt", "ftr", "hdr")
_LEAST_LINES = 3  # fewer only adorn a slide
_BULLETS = ("buNone", "buChar", "buAutoNum")


def read(package: Package, part: str, root: Element, reading: Reading) -> list[Block]:
    people = (one for kind in ("commentAuthors", "authors") for one in package.xml(package.related(part, kind)))
    authors = {one.get("id"): one.get("name", "") for one in people}

    @cache
    def templates(name: str) -> list[Element]:
        """The shapes of a layout, and then those of its master."""
        if not name:
            return []
        shapes = list(package.xml(name).iter("sp"))
        for body in (body for one in shapes if not _placeholder(one) for body in one.iterfind("txBody")):
            reading.margins += Drawings(package, name, reading).text(body)  # it stands on each of these slides
        return shapes + templates(package.related(name, "slideMaster"))

    slides: list[Block] = []
    for number, listed in enumerate(root.iterfind("sldIdLst/sldId"), 1):
        name = package.target(part, listed.get("r:id"))
        reading.omitted["cut"] += name not in package
        page, drawings = package.xml(name), Drawings(package, name, reading)
        layout = templates(package.related(name, "slideLayout"))
        shapes = [shape for tree in page.iterfind("cSld/spTree") for shape in _shapes(tree, drawings, layout)]
        if (lines := len(page.findall(".//cxnSp"))) >= _LEAST_LINES:
            said = f"(A diagram. Its {lines} lines and arrows are not read, so the text does not show what they join.)"
            shapes.append(Shape([Node("paragraph", [(said, ADDED, "")])]))
        reading.expect(page)
        notes_part = package.related(name, "notesSlide")
        bodies = (one for one in package.xml(notes_part).iter("sp") if _placeholder(one) not in _MARGINS)
        notes = [block for one in bodies for block in Drawings(package, notes_part, reading).blocks(one)]
        remarks = (one for one in package.xml(package.related(name, "comments")).iter() if one.tag in ("cm", "reply"))
        comments = [Node("paragraph", [comment(authors.get(one.get("authorId"), ""), _said(one))]) for one in remarks]
        slides.append(slide(number, shapes, page.get("show") in ("0", "false"), notes, comments))
    return slides


def _shapes(group: Element, drawings: Drawings, layout: list[Element]) -> list[Shape]:
    shapes = []
    for element in chosen(group):
        kind, lineage = _placeholder(element), [element, *_templates_of(element, layout)]
        if element.tag == "grpSp":
            found = [block for shape in in_order(_shapes(element, drawings, layout)) for block in shape.blocks]
        elif kind == "body" and (body := element.find("txBody")) is not None:
            bullets = (one.tag for each in lineage for one in each.iterfind("txBody/lstStyle/lvl1pPr/*"))
            found = drawings.text(body, has_bullets=next((one for one in bullets if one in _BULLETS), "") != "buNone")
        else:
            found = drawings.blocks(element)
        if attribute(element, "*/cNvPr", "hidden") in ("1", "true"):
            mark_hidden(found)
        if kind in _MARGINS:
            drawings.reading.margins += found
            element.tag = UNSEEN
        else:
            shapes.append(Shape(found, next(filter(None, map(_box, lineage)), None), kind == "title"))
    return shapes


def _placeholder(shape: Element) -> str:
    """What a shape is for; nothing if it is no placeholder."""
    if (placeholder := shape.find("*/nvPr/ph")) is None:
        return ""
    kind = placeholder.get("type", "body")
    return {"ctrTitle": "title", "obj": "body"}.get(kind, kind)


def _templates_of(shape: Element, layout: list[Element]) -> list[Element]:
    kind, index = _placeholder(shape), attribute(shape, "*/nvPr/ph", "idx")
    same = [one for one in layout if kind and _placeholder(one) == kind]
    return [one for one in same if attribute(one, "*/nvPr/ph", "idx") == index] or same[-1:]


def _box(shape: Element) -> tuple[float, float, float, float] | None:
    for frame in [*shape.iterfind("xfrm[off]"), *shape.iterfind("*/xfrm[off]")]:
        x, y = (float(attribute(frame, "off", name, "0")) for name in ("x", "y"))
        return x, y, x + float(attribute(frame, "ext", "cx", "0")), y + float(attribute(frame, "ext", "cy", "0"))
    return None


def _said(remark: Element) -> str:
    return remark.findtext("text") or " ".join("".join(line.itertext()) for line in remark.iterfind("txBody/p"))
