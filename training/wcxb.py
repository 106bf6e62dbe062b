"""Rebuilding the English corpus from a clone of WCXB, the Web Content Extraction Benchmark."""

from __future__ import annotations

import gzip
import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CORPUS_FILE = "pages-en.jsonl.xz"


def rebuild(clone: Path, corpus: Path) -> int:
    """Write the pages of the development split to the corpus folder, and return how many they are."""
    if not (clone / "dev" / "ground-truth").is_dir():
        raise FileNotFoundError(f"{clone} is no clone of WCXB: it has no dev/ground-truth folder.")
    corpus.mkdir(parents=True, exist_ok=True)
    count = 0
    with lzma.open(corpus / CORPUS_FILE, "wt", encoding="utf-8", preset=1) as lines:
        for page in _pages(clone):
            lines.write(json.dumps(page, ensure_ascii=False) + "\n")
            count += 1
    return count


def _pages(clone: Path) -> Iterator[dict[str, str]]:
    # Some pages are in both splits, and a model that saw them could not be scored on the test split.
    for_testing = {path.name for path in (clone / "test" / "ground-truth").glob("*.json")}
    for path in sorted((clone / "dev" / "ground-truth").glob("*.json")):
        if path.name in for_testing:
            continue
        record = json.loads(path.read_text(encoding="utf-8"))
        html = gzip.decompress((clone / "dev" / "html" / f"{path.stem}.html.gz").read_bytes())
        yield {
            "id": path.stem,
            "url": record.get("url") or "",
            "type": _page_type(record),
            "html": html.decode(errors="replace"),
            "text": (record.get("ground_truth") or {}).get("main_content") or "",
        }


def _page_type(record: dict[str, Any]) -> str:
    page_type = (record.get("_internal") or {}).get("page_type")
    if isinstance(page_type, dict):
        page_type = page_type.get("primary")
    return "collection" if page_type == "category" else page_type or "article"
