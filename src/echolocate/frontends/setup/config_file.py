"""Another program's configuration file, in JSON or TOML. What we do not change stays as its owner wrote it."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from echolocate.core.errors import SettingsError
from echolocate.frontends.setup import jsonc, toml
from echolocate.settings.files import replace_file

_BOM = "\ufeff"


class ConfigFile:
    """Edits are held in memory until `save`. A file that is not there reads as empty."""

    def __init__(self, path: Path, comments: bool) -> None:
        """`comments` says whether the program accepts them in JSON."""
        self.path = path
        self._toml = path.suffix == ".toml"
        self._syntax = toml if self._toml else jsonc
        self._comments = comments
        saved = self._read()
        self._bom = _BOM if saved.startswith(_BOM) else ""
        self._crlf = saved.count("\r\n") == saved.count("\n") > 0
        self._text = saved.removeprefix(_BOM)
        if self._crlf:
            self._text = self._text.replace("\r\n", "\n")
        if not self._toml and not self._text.strip():
            self._text = "{}\n"

    @property
    def is_plain(self) -> bool:
        """Nothing in it would be lost if a program wrote it out anew."""
        return not (self._bom or self._crlf or self._syntax.has_comments(self._text))

    def table(self, keys: Sequence[str]) -> dict[str, Any] | None:
        """The object at `keys`, if there is one."""
        found = self._parse()
        for depth in range(len(keys) + 1):
            if not isinstance(found, dict):
                raise self._refusal(f": {'.'.join(keys[:depth]) or 'its content'} is not a group of named settings")
            if depth < len(keys) and (found := found.get(keys[depth])) is None:
                return None
        return dict(found)

    def merge(self, keys: Sequence[str], fields: Mapping[str, Any]) -> bool:
        """Give the object at `keys` these fields, keeping its others. Returns whether anything changed."""
        before = self._text
        with self._changing_only(keys):
            self._merge(keys, fields)
        return self._text != before

    def drop(self, keys: Sequence[str]) -> None:
        with self._changing_only(keys):
            while self.table(keys) is not None:  # JSON lets a name appear twice
                self._text = self._syntax.drop(self._text, keys)

    def save(self) -> None:
        replace_file(self.path, (self._bom + (self._text.replace("\n", "\r\n") if self._crlf else self._text)).encode())

    def _merge(self, keys: Sequence[str], fields: Mapping[str, Any]) -> None:
        present = self.table(keys)
        if present is None and self.table(keys[:-1]) is None:
            self._merge(keys[:-1], {keys[-1]: fields})
        elif present is None:
            self._text = self._syntax.put(self._text, keys, fields)
        else:
            for name, value in fields.items():
                if isinstance(value, dict):
                    self._merge([*keys, name], value)
                elif present.get(name) != value:
                    self._text = self._syntax.put(self._text, [*keys, name], value)

    @contextmanager
    def _changing_only(self, keys: Sequence[str]) -> Iterator[None]:
        """TOML has layouts in which a new table swallows the lines after it, so each edit is read back."""
        rest = _without(self._parse(), keys)
        yield
        if _without(self._parse(), keys) != rest:
            raise self._refusal(f": {'.'.join(keys)} cannot be edited as it is laid out; give it a table of its own")

    def _read(self) -> str:
        try:
            return self.path.read_bytes().decode()
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._refusal(f", line {line}: not UTF-8") from None

    def _parse(self) -> Any:
        try:
            return (tomllib.loads if self._toml else jsonc.loads if self._comments else json.loads)(self._text)
        except json.JSONDecodeError as error:
            raise self._refusal(f", line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
        except (ValueError, RecursionError) as error:
            last_line = f"line {len(self._text.splitlines())}"
            raise self._refusal(f": {str(error).replace('end of document', last_line)}") from None

    def _refusal(self, cause: str) -> SettingsError:
        return SettingsError(f"{self.path}{cause}. The file is unchanged. Fix it and run this again.")


def _without(document: Any, keys: Sequence[str]) -> Any:
    """`document` less the member at `keys`, and less any parent that is then empty."""
    if not isinstance(document, dict):
        return document
    inner = _without(document.get(keys[0]), keys[1:]) if keys[1:] else None
    return {name: value for name, value in document.items() if name != keys[0]} | ({keys[0]: inner} if inner else {})
