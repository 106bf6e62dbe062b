"""Whom TLS trusts: `SSL_CERT_FILE` or `SSL_CERT_DIR` if set, else the system."""

from __future__ import annotations

import os
import ssl
import sys

from echolocate.core.failure import Failure, Kind


def context() -> ssl.SSLContext:
    """Slow: it loads every trusted certificate."""
    file, folder = (os.environ.get(name) or None for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
    # truststore asks Windows and macOS themselves, and knows where a Linux keeps what this OpenSSL cannot find.
    if not (file or folder) and (sys.platform != "linux" or not any(ssl.get_default_verify_paths()[:2])):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return ssl.create_default_context(cafile=file, capath=folder)
    except OSError:
        fix = "Point SSL_CERT_FILE at a file of PEM certificates, or unset it."
        raise Failure(Kind.NETWORK, "the trusted TLS certificates cannot be loaded", fix=fix) from None
