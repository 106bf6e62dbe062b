"""The labelled pages, which live outside the repository."""

from __future__ import annotations

import json
import lzma
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


@dataclass(frozen=True, slots=True)
class Sample:
    id: str
    url: str
    site: str
    type: str
    is_chinese: bool
    html: str
    text: str
    """The labelled main content."""

    def fold(self, folds: int, salt: str = "") -> int:
        """All of a site's pages fall in one fold."""
        return sha256(f"{self.site}{salt}".encode()).digest()[0] % folds


def load_samples(folder: Path = CORPUS) -> list[Sample]:
    samples = []
    for part in ("1", "2", "zh"):
        with lzma.open(folder / f"pages-{part}.jsonl.xz", "rt", encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                site = page.get("site") or _site(page["url"]) or str(page["id"])
                samples.append(
                    Sample(str(page["id"]), page["url"], site, page["type"], part == "zh", page["html"], page["text"])
                )
    return samples


def _site(url: str) -> str:
    labels = (urlsplit(url).hostname or "").split(".")
    has_long_suffix = (
        len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in ("co", "com", "org", "gov", "ac", "edu")
    )
    return ".".join(labels[-3 if has_long_suffix else -2 :])
