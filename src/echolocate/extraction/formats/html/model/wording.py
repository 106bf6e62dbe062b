"""The features of what a block says, and of how it is linked and stressed. They count alike in every script."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np

from echolocate.core.tree import IMAGE, STRONG
from echolocate.extraction.formats.html.model import tokens
from echolocate.extraction.formats.html.model.arrays import Columns, as_columns
from echolocate.extraction.formats.html.model.keywords import TEXT_KEYWORDS
from echolocate.extraction.formats.html.model.tokens import Terms
from echolocate.extraction.formats.html.page import Block, Form

# Each choice starts with a plain character, which lets the search skip ahead.
_PROFILE = re.compile(
    r"/(?:u|users?|members?|memberlist|people|profile|space|home/main)\b|u(?<!\wu)id[=-]|user\?id=|=profile\b"
)
_SAYS = [f"says_{name}" for name in TEXT_KEYWORDS.names]
_ELLIPSES = ("...", "…", "…]")
_STOPS = tuple(':：.!?。！？।؟"”」»)')
_OF_RUNS = ("link_share", "outward_share", "strong_share", "starts_with_link", "profile_link", "leaves_site")


def text_columns(blocks: list[Block], terms: Terms) -> Columns:
    repeats = Counter(block.text for block in blocks)
    rows = [
        (len(text := block.text), repeats[text], -1 if text.endswith(_ELLIPSES) else text.endswith(_STOPS))
        for block in blocks
    ]
    lengths, copies, endings = as_columns(rows, float)
    forms = np.array([block.form for block in blocks], dtype=object)
    kinds = terms.kinds.T
    characters = kinds.sum(axis=0)
    sampled = characters + 2 * kinds[tokens.UNSPACED]
    size = lengths * sampled / characters
    return {
        "size": size,
        "size_share": size * (100 / size.sum()),
        "ending": endings,
        "repeats": copies,
        "heading": np.array([block.box.heading for block in blocks]),
        "code": forms == Form.CODE,
        "table": forms == Form.TABLE,
        "punctuation": kinds[tokens.PUNCTUATION] / sampled,
        "digits": kinds[tokens.DIGIT] / sampled,
        "colons": kinds[tokens.COLON],
        "price": kinds[tokens.CURRENCY] > 0,
        **dict(zip(_SAYS, TEXT_KEYWORDS.find(terms).T & (size < 300), strict=True)),
    }


def run_columns(blocks: list[Block], base: str) -> Columns:
    """How much of each block is linked or stressed. An outward link leads to another page."""
    site = "".join(base.split("/")[2:3]).removeprefix("www.")
    plain = (0,) * len(_OF_RUNS)
    rows: list[tuple[float, ...]] = []
    for block in blocks:
        if len(block.runs) == 1 and block.runs[0][1:] == (0, ""):
            rows.append(plain)
            continue
        whole = linked = outward = strong = 0
        first_link = ""
        starts_with_link = False
        for text, style, link in block.runs:
            if style != IMAGE and (length := len(text.strip())):
                if link:
                    linked += length
                    outward += length * (link[0] != "#")
                    if not first_link:
                        first_link, starts_with_link = link, whole < 8
                if style & STRONG:
                    strong += length
                whole += length
        is_profile = first_link != "" and whole < 120 and is_profile_address(first_link)
        leaves_site = first_link.startswith("http") and site not in first_link
        whole = whole or 1
        rows.append((linked / whole, outward / whole, strong / whole, starts_with_link, is_profile, leaves_site))
    return dict(zip(_OF_RUNS, as_columns(rows, float), strict=True))


def is_profile_address(link: str) -> bool:
    return _PROFILE.search(f"/{link}") is not None
