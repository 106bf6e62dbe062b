"""The `cloudRead` rule: whether a URL may be shown to a cloud reader."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal

from echolocate.core.note import Note
from echolocate.net import guard
from echolocate.net.addresses import is_local_name, looks_poisoned, placeholders, why_not_public_name, why_private
from echolocate.net.proxy import choose
from echolocate.net.url import Address, Url, address_in, locate
from echolocate.routing.public_urls import is_well_known, secret_in

Trust = Literal["auto", "named", "always"]

_MALFORMED = Note("it is malformed, or its host can be read in two ways", "它格式有误，或其主机名有歧义")
_HAS_LOGIN = Note("it holds a user name or a password", "它含有用户名或密码")
_PRIVATE = Note("its host is private or local", "它的主机位于内网或本机")
_UNKNOWN = Note(
    "its host is not known to be public. To allow it, name the reader, or set `cloudRead` to `always`",
    "无法确认它的主机是公开的。如需允许，请指定读取引擎，或把 `cloudRead` 设为 `always`",
)


async def why_not_cloud(
    url: str, *, trust: Trust, from_search: bool, wall: bool, proxy: str, environ: Mapping[str, str]
) -> str:
    """Why `url` may not go to a cloud reader, in a `Note` that quotes nobody; "" if it may.

    `trust` is "named" when the user listed the reader. `wall` says that the site answered with a known bot wall.
    """
    try:
        place = locate(url)
    except ValueError:
        return _withheld(_MALFORMED)
    # A vendor may take what follows a backslash for the host, where a browser takes what comes before it.
    if re.match(r"\s*\w+:/*[^/?#]*\\", url):
        return _withheld(_MALFORMED)
    if place.userinfo:
        return _withheld(_HAS_LOGIN)

    addresses = await _telling_addresses(place, proxied=bool(choose(place, proxy, environ).url))
    if any(map(why_private, addresses)) or (not addresses and why_not_public_name(place.host)):
        return _withheld(_PRIVATE)
    if trust == "always" or from_search:
        return ""
    if secret := secret_in(place):
        reason = Note(
            "it has {secret}, which could be a secret. To allow that, set `cloudRead` to `always`",
            "它含有{secret}，可能是机密。如需允许，请把 `cloudRead` 设为 `always`",
            secret=secret,
        )
        return _withheld(reason)
    if trust == "auto" and not (addresses or wall or is_well_known(place.host)):
        return _withheld(_UNKNOWN)
    return ""


async def _telling_addresses(url: Url, proxied: bool) -> list[Address]:
    """Those of the host's addresses that tell whether it is public."""
    if literal := address_in(url.host):
        return [literal]
    answer = [] if is_local_name(url.host) else await guard.try_resolve(url.host)
    real = [address for address in answer if address not in placeholders(answer)]
    if proxied:  # the proxy's DNS counts, not ours, which may be poisoned. A private address is still a sign.
        return [address for address in real if why_private(address) and not looks_poisoned(address)]
    return real


def _withheld(reason: Note) -> Note:
    return Note(
        "The address was not sent to a cloud reader because {reason}.",
        "该地址未发送给云端读取服务，因为{reason}。",
        reason=reason,
    )
