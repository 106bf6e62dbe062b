"""Keeps a Python process to loopback, on any system and with no privileges. On PYTHONPATH, it reaches children too.

Python's own sockets and look-ups pass an audit hook. wreq's are native, so each of its clients is bound to loopback,
from where the system routes nowhere else. It looks up no names: the product hands it addresses.
"""

import socket
import sys
from importlib.machinery import PathFinder


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    return host in (None, "", "localhost", "::1") or host.startswith("127.")


def _refuse(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple) and not _is_loopback(args[1][0]):
        raise ConnectionRefusedError(f"tests may not connect to {args[1][0]}")
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and not _is_loopback(args[0]):
        raise socket.gaierror(socket.EAI_NONAME, f"tests may not look up {args[0]}")


def _bind_to_loopback(wreq):
    from functools import partial
    from ipaddress import ip_address

    wreq.Client = partial(wreq.Client, local_addresses=(ip_address("127.0.0.1"), ip_address("::1")))


class _WreqFinder:
    """Waits for wreq to be imported, since some tests watch what a command loads."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "wreq" else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_bind(module):
                execute(module)
                _bind_to_loopback(module)

            spec.loader.exec_module = execute_and_bind
        return spec


sys.addaudithook(_refuse)
sys.meta_path.insert(0, _WreqFinder)
