"""The ZIP packages of Office files and EPUB books, opened within a limit."""

from __future__ import annotations

import io
import zipfile
import zlib

from echolocate.core.failure import Failure, Kind
from echolocate.extraction.format import MB

MAX_UNPACKED_BYTES = 128 * MB
"""Of the parts that hold text. Pictures and videos are never unpacked."""
MAX_PARTS = 20_000
_TEXT_PARTS = (".xml", ".rels", ".opf", ".ncx", ".xhtml", ".html", ".htm", ".rdf", "mimetype")


def unpack(body: bytes) -> dict[str, bytes]:
    """Each part by its name; empty for one that holds no text. zipfile reads no more than a part's stated size."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            entries = archive.infolist()
            texts = [entry for entry in entries if _holds_text(entry.filename)]
            if len(entries) > MAX_PARTS or sum(entry.file_size for entry in texts) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES // MB} MB or {MAX_PARTS:,} parts"
                raise Failure(Kind.UNUSABLE, f"Unpacked, the file is larger than {limit}, the most that is read.")
            parts = dict.fromkeys(archive.namelist(), b"")
            for entry in texts:
                with archive.open(entry) as part:
                    parts[entry.filename] = part.read(entry.file_size)
            return parts
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise Failure(Kind.UNUSABLE, "The file is damaged, incomplete or locked, so its text cannot be read.") from None


def repack(parts: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def _holds_text(name: str) -> bool:
    is_binary_sheet = name.startswith("xl/") and name.endswith(".bin")
    return is_binary_sheet or name.lower().endswith(_TEXT_PARTS)
