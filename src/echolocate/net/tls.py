"""Whom TLS trusts. wreq has its own TLS library, so it is handed the certificates.

They are the system's, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR` if either is set. Those that Node, Requests and
curl are told to trust are added, since that is where companies put theirs.
"""

from __future__ import annotations

import os
import ssl
import sys
from contextlib import suppress
from pathlib import Path

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.net.pem import certificates_in

_EXTRA = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_LINUX_BUNDLES = (
    *("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"),
    *("/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"),
)
_MEND = Note(
    "Point SSL_CERT_FILE or SSL_CERT_DIR at PEM certificates, or unset them",
    "请把 SSL_CERT_FILE 或 SSL_CERT_DIR 指向 PEM 证书，或取消这两个变量",
)


def trusted_roots() -> list[bytes]:
    """In DER, each once. It reads files, so call it off the event loop."""
    if chosen := _paths_in("SSL_CERT_FILE", "SSL_CERT_DIR"):
        roots = _read(*chosen)
        if not roots:
            raise Failure(Kind.NETWORK, "the trusted TLS certificates cannot be loaded", fix=Fix(_MEND))
    else:
        roots = _system_roots()
    return list(dict.fromkeys([*roots, *_read(*_paths_in(*_EXTRA))]))


def context() -> ssl.SSLContext:
    """The same trust, for Python's own TLS. Slow."""
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for root in trusted_roots():
        with suppress(ssl.SSLError, ValueError):  # system stores hold the odd damaged certificate
            made.load_verify_locations(cadata=root)
    return made


def _system_roots() -> list[bytes]:
    """Windows fetches public roots only as its own programs need them, so there and on macOS Mozilla's are added."""
    if sys.platform == "win32":
        for_servers = ssl.Purpose.SERVER_AUTH.oid
        own = [
            certificate
            for store in ("ROOT", "CA")
            for certificate, encoding, purposes in ssl.enum_certificates(store)
            if encoding == "x509_asn" and (purposes is True or for_servers in (purposes or ()))
        ]
    elif sys.platform == "darwin":
        from echolocate.net import keychain

        own = keychain.trusted_roots()
    else:
        own = _read(ssl.get_default_verify_paths().cafile or "", *_LINUX_BUNDLES)
    if own and sys.platform == "linux":
        return own
    import certifi

    return own + _read(certifi.where())


def _paths_in(*variables: str) -> list[str]:
    paths = (path.strip(' "') for name in variables for path in os.environ.get(name, "").split(os.pathsep))
    return list(filter(None, paths))


def _read(*paths: str) -> list[bytes]:
    """The certificates in these files, and in these folders of the kind that OpenSSL reads."""
    found: list[bytes] = []
    for path in map(Path, filter(None, paths)):
        for file in path.glob("*.[0-9]") if os.path.isdir(path) else [path]:  # noqa: PTH112 (`is_dir` can raise)
            with suppress(OSError):
                found += certificates_in(file.read_bytes())
    return found
