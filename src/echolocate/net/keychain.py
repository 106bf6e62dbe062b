"""The authorities that a Mac's user or administrator has chosen to trust, as Apple's `security` program lists them."""

from __future__ import annotations

import hashlib
import plistlib
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from echolocate.net.pem import certificates_in

SECURITY = "/usr/bin/security"
_TRUST_ROOT, _TRUST_AS_ROOT, _DENY = 1, 2, 3


def trusted_roots() -> list[bytes]:
    """In DER. A keychain also holds certificates that nobody trusts, so its trust settings decide."""
    settings = _trust_settings("-d") | _trust_settings()  # the user's word goes before the administrator's
    trusted = {digest.lower() for digest, entry in settings.items() if _allows_tls(entry.get("trustSettings"))}
    held = certificates_in(_security("find-certificate", "-a", "-p")) if trusted else ()
    return [root for root in held if hashlib.sha1(root, usedforsecurity=False).hexdigest() in trusted]


def _allows_tls(rules: list[dict[str, Any]] | None) -> bool:
    """No rules at all mean "always trust". A rule for one host only does not make an authority."""
    if not rules:
        return True
    results = {
        rule.get("kSecTrustSettingsResult", _TRUST_ROOT)
        for rule in rules
        if rule.get("kSecTrustSettingsPolicyName", "sslServer") == "sslServer"
        and "kSecTrustSettingsPolicyString" not in rule
    }
    return _DENY not in results and bool(results & {_TRUST_ROOT, _TRUST_AS_ROOT})


def _trust_settings(*domain: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trust.plist")
        _security("trust-settings-export", *domain, str(file))
        try:
            return dict(plistlib.loads(file.read_bytes())["trustList"])
        except (OSError, ValueError, KeyError):  # with no settings, no file is written
            return {}


def _security(*arguments: str) -> bytes:
    try:
        return subprocess.run([SECURITY, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""
