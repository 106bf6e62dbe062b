"""The labelled pages. They are their publishers' work, so the repository has none."""

from __future__ import annotations

import argparse
import json
import lzma
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

CORPUS = Path(__file__).resolve().parent / "corpus-data"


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


def add_corpus_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="the folder of the pages-*.jsonl.xz files")


def load_samples(folder: Path) -> list[Sample]:
    """Every page of the folder's `pages-*.jsonl.xz` files. Those of `pages-zh` are the Chinese ones."""
    paths = sorted(folder.glob("pages-*.jsonl.xz"))
    if not paths:
        raise FileNotFoundError(f"{folder} has no corpus. docs/extraction.md says how to build one.")
    samples = []
    for path in paths:
        is_chinese = path.name.startswith("pages-zh")
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                site = page.get("site") or _site(page["url"]) or str(page["id"])
                text = without_headline(page["text"], page["type"]) if is_chinese else page["text"]
                samples.append(Sample(str(page["id"]), page["url"], site, page["type"], is_chinese, page["html"], text))
    return samples


def without_headline(text: str, page_type: str) -> str:
    """The Chinese labels open with the headline, and WCXB's do not. A document has a field for it, so it goes."""
    first, _, rest = text.strip().partition("\n")
    return text if page_type == "listing" or first.endswith("。") else rest


def _site(url: str) -> str:
    labels = (urlsplit(url).hostname or "").split(".")
    has_long_suffix = (
        len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in ("co", "com", "org", "gov", "ac", "edu")
    )
    return ".".join(labels[-3 if has_long_suffix else -2 :])
