"""Certificates in PEM text."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress


def certificates_in(pem: bytes) -> Iterator[bytes]:
    """In DER. A damaged one is passed over."""
    for encoded in re.findall(rb"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----", pem):
        with suppress(binascii.Error):
            yield binascii.a2b_base64(encoded)
