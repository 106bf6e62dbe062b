"""`echolocate logout`."""

from __future__ import annotations

import argparse

from echolocate.core.errors import EcholocateError
from echolocate.frontends.cli.loop import with_client
from echolocate.logins import manage


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="echolocate logout", description="Delete all that is stored of one site.")
    parser.add_argument("url", metavar="URL")
    url = parser.parse_args(argv).url
    if not with_client(lambda client: manage.logout(client.settings(), client.shared_state(client.settings()), url)):
        raise EcholocateError("There is no login for that site. To see them all: echolocate login --list")
    print("The login is deleted. The site was not told, so end the session there if others may have copied it.")
    return 0
