"""The user's settings for one engine."""

from typing import NamedTuple


class Rate(NamedTuple):
    """At most `requests` in any `seconds`."""

    requests: int
    seconds: float = 1.0


class Options(NamedTuple):
    """The user's settings for one engine, defaults filled in."""

    keys: tuple[str, ...] = ()
    base_url: str = ""
    """Empty unless the user set one."""
    model: str = ""
    bin: str = ""
    enabled: bool = True
    monthly_limit: int = 0
    rate: Rate | None = None
    workdir: str = ""
    opted_in: bool = False
    """The user set `enabled` on, which is more than leaving it so."""
