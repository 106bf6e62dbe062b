"""Noticing a private page's text in a URL or a query that is meant for another party.

Each private reply leaves a file of marks in `private/`, so that every process knows it. A mark is a hash of a piece of
text with all but its letters and digits removed. The pieces are runs of `RUN` bytes, taken every `STRIDE` bytes, and
words that look like keys or account numbers. An outgoing text is tried at every position, in each of its decodings.
"""

from __future__ import annotations

import binascii
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from urllib.parse import unquote

from echolocate.core.errors import SettingsError
from echolocate.logins.store import name_of
from echolocate.net.url import Url, locate
from echolocate.settings.files import PRIVATE, replace_file

SECONDS = 24 * 3600
RUN, STRIDE = 24, 8  # so any 31 letters are noticed, or 11 Chinese characters
SHORTEST_SECRET = 10
_MARK_BYTES = 8
_DECODINGS = 3
_URL = re.compile(r"https?://[^\s<>()\"']+")
_WORD = re.compile(r"[!#-'*+\-.0-9?-Z^_a-z~]{10,}")
# Letters and digits that alternate, a long number, or an address for mail.
_SECRET = re.compile(r"(?i)[a-z][^a-z]*\d[^a-z]*[a-z].*\d|\d[^a-z]*[a-z]{2}.*\d|\d{10}|\w@[\w-]+\.[a-z]")
_OTHER_URL = re.compile(r"[/\\]{2}[\w-]+[.:].*", re.DOTALL)


def remember(home: Path, origin: str, text: str, links: Iterable[str]) -> None:
    """The page's own links may still be followed, and their words are common on the sites that they lead to."""
    prose = _letters(_URL.sub("", text))
    pieces = {prose[start : start + RUN] for start in range(0, len(prose) - RUN + 1, STRIDE)} | {prose[-RUN:]}
    pieces |= {_letters(word)[:RUN] for word in _WORD.findall(text) if _SECRET.search(word[: 2 * RUN])}
    for link in (*links, *_URL.findall(text)):
        with suppress(ValueError):
            pieces |= {locate(form).url.encode() for form in (link, link.partition("#")[0])}
    marks = b"".join(sorted(map(_mark, pieces)))
    try:
        (home / PRIVATE).mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(home / PRIVATE / f"{name_of(origin)}.{_mark(marks).hex()}", marks)
    except OSError as error:
        raise SettingsError(f"A private page is not shown unless {home} can be written: {error.strerror}.") from None


def is_leak(home: Path, text: str, to: Url | None = None) -> bool:
    """Whether `text`, which goes to a search engine or is the address `to`, repeats another party's private page."""
    own_marks, others = bytearray(), bytearray()
    own_name = to and name_of(to.origin)
    for file in _recent(home):
        with suppress(OSError):
            marks = file.read_bytes()
            (own_marks if file.stem == own_name else others).extend(marks[: len(marks) - len(marks) % _MARK_BYTES])
    if to and not to.userinfo and _holds_any(own_marks + others, [to.url.encode()]):
        return False
    # A site may get its own text back, but not inside an address that it could redirect to.
    onward = _OTHER_URL.search(unquote(unquote(to.target + to.fragment))) if to else None
    return _repeats(text, others) or bool(onward and _repeats(onward[0], own_marks))


def forget(home: Path, origin: str = "") -> None:
    for file in (home / PRIVATE).glob(f"*{name_of(origin)}*" if origin else "*"):
        file.unlink(missing_ok=True)


def _recent(home: Path) -> Iterator[Path]:
    for file in (home / PRIVATE).glob("[!.]*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime < SECONDS:
                yield file
            else:
                file.unlink()


def _repeats(text: str, marks: bytearray) -> bool:
    pieces = (
        letters[start : start + size]
        for letters in set(map(_letters, _decodings(text, _DECODINGS) if marks else ()))
        for size in range(SHORTEST_SECRET, RUN + 1)
        for start in range(len(letters) - size + 1)
    )
    return _holds_any(marks, pieces)


def _holds_any(marks: bytearray, pieces: Iterable[bytes]) -> bool:
    """A day's marks far outnumber the pieces, so the set is made of the pieces. Both are compared as numbers."""
    wanted = set(memoryview(b"".join(map(_mark, pieces))).cast("Q"))
    return bool(wanted) and not wanted.isdisjoint(memoryview(marks).cast("Q"))


def _decodings(text: str, depth: int) -> set[str]:
    """`text`, and what it says if parts of it are percent-encoded, base64 or hexadecimal, wherever those begin."""
    if not depth:
        return {text}
    found = {unquote(text)}
    url_safe = text.replace("-", "+").replace("_", "/")
    for digits in {re.sub("[^A-Za-z0-9+/]", "", url_safe), re.sub("[^A-Za-z0-9]", "", text)}:
        found |= {_readable(binascii.a2b_base64(_whole_groups(digits[skip:], 4, "A"))) for skip in range(4)}
    digits = re.sub("[^0-9A-Fa-f]", "", text)
    found |= {_readable(bytes.fromhex(_whole_groups(digits[skip:], 2, "0"))) for skip in range(2)}
    return {text}.union(*(_decodings(one, depth - 1) for one in found - {text, ""}))


def _whole_groups(digits: str, size: int, zero: str) -> str:
    return digits + zero * (-len(digits) % size)


def _readable(data: bytes) -> str:
    """A wrong guess gives bytes that are not text, which are left out."""
    stretches = re.split(r"[\ufffd\0-\x08\x0e-\x1f]", data.decode(errors="replace"))
    return " ".join(stretch for stretch in stretches if len(stretch.encode()) >= SHORTEST_SECRET)


def _letters(text: str) -> bytes:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()).encode()


def _mark(piece: bytes) -> bytes:
    return blake2b(piece, digest_size=_MARK_BYTES).digest()
