"""The few settings that matter before any package is installed. `Settings` itself needs those packages."""

from __future__ import annotations

import contextlib
import os

from echolocate.core.errors import SettingsError, UsageError
from echolocate.settings import files
from echolocate.text import coerce


def proxy() -> str:
    """The `proxy` setting, if it is one that both installers speak."""
    address = _value("proxy").strip()
    return address if address.startswith("http") else ""


def is_off(switch: str) -> bool:
    try:
        return not coerce.switch(_value(switch), switch)
    except UsageError:  # unset, or a fault that the call itself will report
        return False


def has_logins() -> bool:
    return any((files.home_folder(os.environ) / files.LOGINS).glob("*.json"))


def _value(name: str) -> str:
    stored = {}
    with contextlib.suppress(SettingsError):
        stored = files.load(files.home_folder(os.environ) / files.CONFIG)
    for source, key in ((os.environ, f"ECHOLOCATE_{name}"), (stored, name)):
        for spelled, value in source.items():
            if coerce.loose(spelled) == coerce.loose(key) and value not in (None, ""):
                return str(value)
    return ""
