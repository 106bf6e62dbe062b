"""The `cloudRead` rule: whether a URL may be shown to a cloud reader."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from echolocate.net import guard
from echolocate.net.addresses import is_local_name, placeholders, why_not_public_name, why_private
from echolocate.net.proxy import choose
from echolocate.net.url import Address, Url, address_in, locate
from echolocate.routing.public_urls import is_well_known, secret_in

Trust = Literal["auto", "named", "always"]

_WITHHELD = "The address was not sent to a cloud reader because"
_ALWAYS = "`echolocate config set cloudRead always`"


async def objection(
    url: str, *, trust: Trust, from_search: bool, wall: bool, proxy: str, environ: Mapping[str, str]
) -> str:
    """Why `url` may not go to a cloud reader, in a sentence; "" if it may.

    `trust` is "named" when the user listed the reader. `wall` says that the site answered with a known bot wall.
    """
    try:
        location = locate(url)
    except ValueError as error:
        return f"{_WITHHELD} {error}."
    # A vendor may take what follows a backslash for the host, where a browser takes what comes before it.
    if re.match(r"\s*\w+:/*[^/?#]*\\", url):
        return f"{_WITHHELD} its host can be read in two ways."
    answer: list[Address] = []
    if not (address_in(location.host) or is_local_name(location.host)):
        answer = await guard.try_resolve(location.host)
    if choose(location, proxy, environ).url:
        # The proxy's DNS counts, not ours, which may be poisoned. A private address is still a telling sign.
        answer = [address for address in answer if not (address.is_loopback or address.is_unspecified)]
        answer = [address for address in answer if why_private(address) and address not in placeholders(answer)]
    return judge(location, answer, trust=trust, from_search=from_search, wall=wall)


def judge(location: Url, answer: Sequence[Address], *, trust: Trust, from_search: bool, wall: bool) -> str:
    """As `objection`, given what DNS says of the host: nothing, if that is unknown."""
    host = location.host
    if location.userinfo:
        return f"{_WITHHELD} it holds a user name or a password."
    made_up = placeholders(answer)
    addresses = [literal] if (literal := address_in(host)) else [a for a in answer if a not in made_up]
    if what := next(filter(None, map(why_private, addresses)), ""):
        return f"{_WITHHELD} {host} {'is' if literal else 'has'} {what}."
    if (not addresses or is_local_name(host)) and (what := why_not_public_name(host)):
        return f"{_WITHHELD} {host} is {what}."
    if trust == "always" or from_search:
        return ""
    if secret := secret_in(location):
        return f"{_WITHHELD} it has {secret}, which could be a secret; to allow that, run {_ALWAYS}."
    if trust == "auto" and not (addresses or wall or is_well_known(host)):
        return (
            f"{_WITHHELD} {host} is not known to be public; to allow it, name the reader with `-e`, or run {_ALWAYS}."
        )
    return ""
