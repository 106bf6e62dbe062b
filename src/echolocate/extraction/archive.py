"""The ZIP packages of Office files and EPUB books: their parts, read within limits, and their relations."""

from __future__ import annotations

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.extraction.format import MB

MAX_UNPACKED_BYTES = 128 * MB
"""Of the parts that are read. Pictures and videos are not."""
MAX_TREE_BYTES = 48 * MB
"""Of a part that is held whole, which takes ten times its size."""
MAX_PARTS = 20_000
_INDEXES = ("meta-inf/container.xml", "meta-inf/manifest.xml", "[content_types].xml")
LOCKED = Note("The file is locked with a password, so its text cannot be read.", "该文件有密码保护，无法读取其文字。")
_DAMAGED = Note("The file is damaged or incomplete, so its text cannot be read.", "该文件已损坏或不完整，无法读取。")


class Relation(NamedTuple):
    kind: str
    """The last word of its type, such as `styles`."""
    target: str
    """A part's name, or an address."""


@contextmanager
def damage_reported() -> Iterator[None]:
    """A damaged file can make a parser raise nearly anything."""
    try:
        yield
    except (Failure, MemoryError, ImportError):
        raise
    except RecursionError:
        raise Failure(Kind.UNUSABLE, "The file is too deeply nested to read.") from None
    except Exception as error:
        raise Failure(Kind.UNUSABLE, _DAMAGED) from error


class Package:
    """Programs differ in the case and the slashes of names, and in XML's namespaces, so none of these counts."""

    def __init__(self, body: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(body))
        entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        # Someone who packs an unpacked file again often packs its folder.
        indexes = (name.removesuffix(index) for name in entries for index in _INDEXES if name.endswith(index))
        folder = min(indexes, key=len, default="")
        self._entries = {name.removeprefix(folder): entry for name, entry in entries.items()}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._unpacked = 0
        if len(self._entries) > MAX_PARTS:
            raise Failure(Kind.UNUSABLE, f"The file has more than {MAX_PARTS:,} parts, the most that is read.")

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def open(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> IO[bytes]:
        """zipfile reads no more than a part's stated size."""
        entry = self._entries[_key(name)]
        self._unpacked += entry.file_size
        if entry.flag_bits & 1:
            raise Failure(Kind.UNUSABLE, LOCKED)
        if self._unpacked > MAX_UNPACKED_BYTES or entry.file_size > limit:
            size = f"{(MAX_UNPACKED_BYTES if self._unpacked > MAX_UNPACKED_BYTES else limit) // MB} MB"
            raise Failure(Kind.UNUSABLE, f"Unpacked, the file is larger than {size}, the most that is read.")
        return self._archive.open(entry)

    def read(self, name: str) -> bytes:
        return self.open(name).read(MAX_UNPACKED_BYTES)

    def xml(self, name: str) -> Element:
        """With plain names. A part that is absent is an empty element."""
        if name not in self:
            return Element("absent")
        return with_plain_names(ElementTree.parse(self.open(name, MAX_TREE_BYTES)).getroot())

    def elements(self, name: str) -> Iterator[Element]:
        """Each element of a large part once it has ended, with plain names. Clear those that you have read."""
        for _, element in ElementTree.iterparse(self.open(name)):
            _rename(element)
            yield element

    def relations(self, part: str) -> dict[str, Relation]:
        """By their ids. Those of the package itself belong to the part with no name."""
        if part not in self._relations:
            folder, name = posixpath.split(part)
            self._relations[part] = {}
            for one in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
                target = one.get("Target", "")
                target = target if one.get("TargetMode") == "External" else beside(part, target)
                self._relations[part][one.get("Id", "")] = Relation(one.get("Type", "").rpartition("/")[2], target)
        return self._relations[part]

    def target(self, part: str, relation_id: str | None) -> str:
        relation = self.relations(part).get(relation_id or "")
        return relation.target if relation else ""

    def related(self, part: str, kind: str) -> str:
        """The first part of a kind that `part` refers to, if there is one."""
        return next((one.target for one in self.relations(part).values() if one.kind == kind), "")


def beside(part: str, reference: str) -> str:
    """The name of the part that a reference in another leads to."""
    path = reference.partition("#")[0].replace("\\", "/")
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), path)).lstrip("/")


def with_plain_names(root: Element) -> Element:
    """`w:val` becomes `val`. Only the id of a relation keeps a prefix, as in `r:id`."""
    for element in root.iter():
        _rename(element)
    return root


def _rename(element: Element) -> None:
    element.tag = _plain_name(element.tag)
    if attributes := element.items():
        element.attrib = {_plain_name(name): value for name, value in attributes}


@lru_cache(maxsize=4096)
def _plain_name(name: str) -> str:
    space, _, plain = name.rpartition("}")
    return f"r:{plain}" if space.endswith("/relationships") and "officeDocument" in space else plain


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
