"""A sentence of ours, in English and Chinese, that knows whether it quotes anybody else."""

from __future__ import annotations

from typing import Any, LiteralString, Self


class Note(str):
    """A string whose value is the English: `Note("{n} pages were cut.", "已截去 {n} 页。", n=3)`.

    Only a note that `is_ours` may stand outside the frame that marks a reply's untrusted text. It is ours when every
    value in it is a number or is ours in turn. Any string operation gives a plain `str`, which is never ours.
    A note with no Chinese is for a model alone, and a page for people leaves it out.
    """

    zh: str
    is_ours: bool

    def __new__(cls, en: LiteralString, zh: LiteralString, /, **values: str | float) -> Self:
        chinese = {name: in_chinese(value) if isinstance(value, str) else value for name, value in values.items()}
        ours = all(is_ours(value) for value in values.values() if isinstance(value, str))
        return cls.restore(en.format(**values), zh.format(**chinese), ours)

    @classmethod
    def restore(cls, en: str, zh: str, ours: bool) -> Self:
        note = str.__new__(cls, en)
        note.zh, note.is_ours = zh, ours
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return Note.restore, (str(self), self.zh, self.is_ours)


def own(name: str) -> Note:
    """Vouch for a name that we or the user chose, such as an engine's or a setting's."""
    return Note.restore(name, name, True)


def is_ours(text: str) -> bool:
    return isinstance(text, Note) and text.is_ours


def in_chinese(text: str) -> str:
    return text.zh if isinstance(text, Note) else text


def clause(sentence: Note) -> Note:
    """Without its full stop."""
    return Note.restore(sentence.removesuffix("."), sentence.zh.removesuffix("。"), sentence.is_ours)


def to_json(text: str) -> str | list[Any]:
    return [str(text), text.zh, text.is_ours] if isinstance(text, Note) else text


def from_json(value: str | list[Any]) -> str:
    return value if isinstance(value, str) else Note.restore(*value)
