"""Word, Excel and PowerPoint, old and new, OpenDocument and RTF. Their bytes tell, since their links often do not."""

import re

from echolocate.extraction.format import HEAD_BYTES, MB, Converted, Format, Source

_PART_NAME = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|customXml/|word/|xl/|ppt/"
    rb"|mimetypeapplication/vnd\.oasis|content\.xml|META-INF/manifest\.xml|Configurations2/)",
    re.DOTALL,
)


def _recognises(source: Source) -> bool:
    if source.body.startswith(b"PK\x03\x04"):
        return _PART_NAME.search(source.body, 0, HEAD_BYTES) is not None
    return source.body.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf"))


def _convert(source: Source) -> Converted:
    from echolocate.extraction.formats.office.convert import convert_office

    return Converted(convert_office(source.body, source.url))


FORMAT = Format("Office file", 25, 50 * MB, _recognises, _convert, is_document=True)
