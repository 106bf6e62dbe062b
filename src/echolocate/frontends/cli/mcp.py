"""`echolocate mcp`."""

from __future__ import annotations

import argparse
import gc
import sys


def main(argv: list[str]) -> int:
    description = "Serve web_search, x_search and read_page over MCP on stdin and stdout."
    argparse.ArgumentParser(prog="echolocate mcp", description=description).parse_args(argv)
    if sys.stdin.isatty():
        print("Waiting for an MCP client on stdin. To register with one: echolocate setup --help", file=sys.stderr)
    from echolocate.frontends.mcp.stdio import serve

    gc.freeze()
    gc.enable()
    serve()
    return 0
