"""A transport error as a failure that a person can act on.

A library's own text can quote a header or a request line, so none of it is passed on but the system's and OpenSSL's.
"""

from __future__ import annotations

import errno
import socket
import ssl

import socksio

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.net.proxy import Choice

SET_PROXY = "`echolocate config set proxy URL`"
_CHECK_NETWORK = f"Check the address and your network. If this host needs a proxy, set one with {SET_PROXY}."
_TRUST = "If a proxy or firewall of yours inspects TLS, point SSL_CERT_FILE at its CA certificate. Check the clock too."


class ProxyFailure(Failure):
    """The proxy itself is at fault, so every other host will fail the same way."""


def proxy_failure(proxy: Choice, cause: str) -> ProxyFailure:
    fix = (
        f"Start or correct the proxy {proxy.shown}, which comes from {proxy.source}. Choose another with {SET_PROXY},"
        " or go direct with `echolocate config set proxy off`."
    )
    return ProxyFailure(Kind.NETWORK, f"the proxy {proxy.shown} {cause}", fix=fix)


def login_failure(proxy: Choice) -> ProxyFailure:
    return proxy_failure(proxy, "wants a user name and password, or refused those in its URL")


def host_failure(host: str, proxy: Choice, cause: str) -> Failure:
    if not proxy.url:
        return Failure(Kind.NETWORK, f"{host} {cause}", fix=_CHECK_NETWORK)
    fix = f"Check the address, and that the proxy {proxy.shown} (from {proxy.source}) can reach {host}."
    return Failure(Kind.NETWORK, f"{host} {cause} (through the proxy {proxy.shown})", fix=fix)


def explain(error: Exception, host: str, proxy: Choice) -> Failure:
    """The failure of an exchange with `host`, once any proxy has taken the connection."""
    if isinstance(error.__cause__, socksio.SOCKSError):
        return proxy_failure(proxy, "did not answer in SOCKS5")
    failure = host_failure(host, proxy, cause_of(error))
    if isinstance(error, ssl.SSLCertVerificationError):
        failure.fix = Fix(_TRUST)
    return failure


def cause_of(error: Exception) -> str:
    """What a host did, as the rest of a sentence that starts with its name."""
    match error:
        case socket.gaierror():
            return "was not found in DNS"
        case ssl.SSLCertVerificationError():
            detail = getattr(error, "verify_message", "").rstrip(".")
            return f"has a TLS certificate that cannot be trusted: {detail}".removesuffix(": ")
        case ssl.SSLError():
            reason = (getattr(error, "reason", "") or "").lower().replace("_", " ")
            return f"failed to speak TLS: {reason}".removesuffix(": ")
        case ConnectionRefusedError():
            return "refused the connection"
        case ConnectionError():
            return "dropped the connection"
        case TimeoutError():
            return "did not answer"
        case OSError(errno=errno.ENETUNREACH | errno.EHOSTUNREACH):
            return "cannot be reached from this network"
        case OSError():
            return f"could not be reached: {error.strerror or type(error).__name__}"
        case EOFError():
            return "closed the connection before its reply was complete"
        case _:
            return "did not answer in HTTP"
