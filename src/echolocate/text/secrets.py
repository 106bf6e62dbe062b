"""Keeping keys and passwords out of everything that leaves the process."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote, unquote

from echolocate.core.note import Note
from echolocate.text.clean import INVISIBLE

HIDDEN = "***"
_UNSEEN = f"{INVISIBLE}|[\xad\u200c-\u200f\ufe00-\ufe0f]"
_PLAIN_ASCII = b"\n" + bytes(range(32, 127))
_PASSWORD = r"(?<=://)([^/\s:@]*:)?[^/\s]+(?=@)"
_NAMED = r"(?i)((?:key|token|secret|password|passwd|signature|auth|authorization)[=:] ?(?:bearer )?)([^\s&\"']+)"
_LONG_WORD = r"(?a)(?<![\w.-])[\w-]{16,}+(?!\.)"  # not a part of a host's name


class Mask:
    def __init__(self, keys: Sequence[str], passwords: Sequence[str] = ()) -> None:
        # A short key or a password may be an ordinary word, which a result must keep.
        self._in_content = _spellings(
            [*(key for key in keys if len(key) >= 8), *(one for one in passwords if len(one) >= 12)]
        )
        self._in_messages = _spellings(secret for secret in (*keys, *passwords) if len(secret) >= 4)

    def add(self, keys: Iterable[str]) -> None:
        """Long ones. A copy that was made before does not get them."""
        added = _spellings(keys)
        self._in_content = sorted({*self._in_content, *added}, key=len, reverse=True)
        self._in_messages = sorted({*self._in_messages, *added}, key=len, reverse=True)

    def content(self, text: str) -> str:
        """Mask a result or a page. Its length stays the same, so offsets into it still hold."""
        for secret in _forms_in(text, self._in_content):
            text = text.replace(secret, "*" * len(secret))
        return text

    def finds(self, text: str) -> bool:
        return bool(_forms_in(text, self._in_content))

    def message(self, text: str) -> str:
        """Mask an error, a warning or a setting. A `Note` stays one."""
        masked = self._hidden(text)
        if masked == text:
            return text
        return Note.restore(masked, self._hidden(text.zh), text.is_ours) if isinstance(text, Note) else masked

    def _hidden(self, text: str) -> str:
        for secret in _forms_in(text, self._in_messages):
            text = text.replace(secret, HIDDEN)
        return without_password(text)


def _forms_in(text: str, secrets: list[str]) -> list[str]:
    """The secrets as `text` spells them: perhaps with characters inside that nobody sees, or that we remove later."""
    if not secrets or not re.search(_UNSEEN, _without_plain_ascii(text)):
        return [secret for secret in secrets if secret in text]
    patterns = (f"(?:{_UNSEEN})*+".join(map(re.escape, secret)) for secret in secrets)
    return list(dict.fromkeys(found for pattern in patterns for found in re.findall(pattern, text)))


def _without_plain_ascii(text: str) -> str:
    """Most of a page and of its tree. Taking it out is many times quicker than searching it."""
    return text.encode(errors="surrogatepass").translate(None, _PLAIN_ASCII).decode(errors="surrogatepass")


def without_password(text: str) -> str:
    return re.sub(_PASSWORD, rf"\1{HIDDEN}", text) if "@" in text else text


def secrets_in(value: str | tuple[str, ...]) -> list[str]:
    """The passwords and keys that a user wrote into an address or a command line."""
    if isinstance(value, tuple):
        value = re.sub(r"(--[\w-]+) (?!-)", r"\1=", " ".join(value))
    elif "://" not in value:
        return []
    passwords = [found[0].removeprefix(found[1] or "") for found in re.finditer(_PASSWORD, value)]
    passwords += re.findall(r"^\w+://[^/:@]*:(\S+)@", value)  # people leave a `/` in a password unescaped
    named = [found[2] for found in re.finditer(_NAMED, value)]
    # A gateway or an MCP server may take its key under any name or none: in the path, say, or as a bare argument.
    unnamed = filter(looks_random, re.findall(_LONG_WORD, value))
    return [form for secret in (*passwords, *named, *unnamed) for form in (secret, unquote(secret))]


def looks_random(word: str) -> bool:
    parts = re.split(r"[-_]", word)
    return any(len(part) >= 12 and not part.isalpha() for part in parts)


def _spellings(secrets: Iterable[str]) -> list[str]:
    forms = {form for secret in secrets for form in (secret, quote(secret, safe=""), secret.replace("/", "\\/"))}
    return sorted(forms, key=len, reverse=True)
