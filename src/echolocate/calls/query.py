"""`site:` and `-site:` typed into a query. They are the site filters, whether or not an engine knows them."""

from __future__ import annotations

import re
from typing import NamedTuple

from echolocate.core.errors import UsageError
from echolocate.text.urls import site_of

_DOMAIN = r"(?:https?://)?\*?\.?(?:[a-z0-9-]+\.)+[a-z0-9-]{2,}(?:\.(?!\S))?(?::\d+)?"
_TOP_LEVEL = r"\*?\.[a-z]{2,}|(?:com|edu|gov|int|mil|net|org|[a-z]{2})(?![\w.-])"
_IN_ANOTHER_SCRIPT = r"(?:[\w-]+\.)+\w{2,}"
# A phrase in quotes is matched first, so that an operator inside it stays text. Chinese puts no space around an
# operator, so only an ASCII word before it makes it part of something else, as in "website:".
_OPERATOR = rf"""(?ix) "[^"]*" | “[^“”]*”
    | (?<![a-z0-9_/.=-]) (?P<minus>-|(?-i:NOT)\ )? site[:：] (?P<quote>["']?)
      (?P<site>\ ?{_DOMAIN}|{_TOP_LEVEL}|{_IN_ANOTHER_SCRIPT})
      (?P<path>/[!#-&*+\--~]*)? (?P=quote) [,，]?"""
_GAP = "\0"
_JOINED_GAPS = rf"(?:(?:\b(?:OR|AND)|\|) )?{_GAP}(?: ?(?:(?:OR|AND)\b|\|))?"


class SiteOperators(NamedTuple):
    text: str
    """The query without them."""
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    has_path: bool = False


def site_operators(typed: str) -> SiteOperators:
    """The operators in a query of one line. Words that only look like one, such as "site: safety", stay."""
    if "site" not in typed.lower():
        return SiteOperators(typed)
    wanted: list[str] = []
    unwanted: list[str] = []
    paths: list[str] = []
    path_words: list[str] = []

    def take(found: re.Match[str]) -> str:
        try:
            site = site_of(found["site"] or "")
        except UsageError:
            return found[0]
        (unwanted if found["minus"] else wanted).append(site)
        if path := (found["path"] or "").strip("/*"):
            paths.append(path)
            path_words.extend([] if found["minus"] else path.split("/"))
        return _GAP

    text = re.sub(_OPERATOR, take, typed)
    if not (wanted or unwanted):
        return SiteOperators(typed)
    text = re.sub(_JOINED_GAPS, _GAP, text)
    text = re.sub(rf"\( ?{_GAP}[ {_GAP}]*+\)|{_GAP}", " ", text)
    # No engine filters by path, but its words steer the search to the right part of the site.
    words = [*text.split(), *path_words]
    return SiteOperators(" ".join(words or wanted), tuple(wanted), tuple(unwanted), bool(paths))
