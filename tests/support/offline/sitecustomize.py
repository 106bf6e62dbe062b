"""Refuses every connection and name look-up beyond loopback. On PYTHONPATH, it reaches child processes too."""

import socket
import sys


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    return host in (None, "", "localhost", "::1") or host.startswith("127.")


def _refuse(event, args):
    if event == "socket.connect" and isinstance(args[1], tuple) and not _is_loopback(args[1][0]):
        raise ConnectionRefusedError(f"tests may not connect to {args[1][0]}")
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and not _is_loopback(args[0]):
        raise socket.gaierror(socket.EAI_NONAME, f"tests may not look up {args[0]}")


sys.addaudithook(_refuse)
