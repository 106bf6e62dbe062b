"""PDF files."""

from echolocate.extraction import sniff
from echolocate.extraction.format import MB, Converted, Format, Source


def _convert(source: Source) -> Converted:
    from echolocate.extraction.formats.pdf.reader import read_pdf

    return Converted(read_pdf(source))


FORMAT = Format("PDF", 10, 50 * MB, lambda source: sniff.is_pdf(source.body), _convert, is_document=True)
