"""The languages to ask a site for."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?(?![a-z])", re.IGNORECASE | re.ASCII)
_USUAL_REGION = {"en": "US", "zh": "CN", "zh-hant": "TW"}  # some sites know only the full form


def accept_language(language: str, environ: Mapping[str, str]) -> str:
    """The Accept-Language header for `language`, or for "" the user's own. English is the one fallback."""
    own = (environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    tag = next(filter(None, map(_TAG.match, (language, *own, _windows_language()))), None)
    base, script, region = tag.groups("") if tag else ("en", "", "")
    base = base.lower()
    region = region.upper() or _USUAL_REGION.get(f"{base}-{script.lower()}") or _USUAL_REGION.get(base, "")
    first, *others = dict.fromkeys([f"{base}-{region}" if region else base, base, "en"])
    return ",".join([first, *(f"{other};q=0.{9 - place}" for place, other in enumerate(others))])


def _windows_language() -> str:
    language = ""
    if sys.platform == "win32":
        import ctypes
        import locale

        language = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return language
