"""How far HTML extraction agrees with Chromium on what a page says: `python -m bench.markup`.

Chromium has scripts off and no network, so both see only the page's own style rules. The whole page is compared.
"""

from __future__ import annotations

import argparse
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from echolocate.extraction.formats.html.extract import extract_html
from tests.support.judge.agreement import compare
from tests.support.judge.chromium import URL, observer
from tests.support.judge.markup import made_up_page
from tests.support.tools import TOOLS
from training.corpus import CORPUS, load_samples


def observed(pages: list[str], cache: Path) -> Iterator[tuple[str, dict[str, object]]]:
    """Each page with what Chromium showed of it. A page is drawn only once."""
    cache.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        observe = None
        for html in pages:
            path = cache / f"{sha256(html.encode(errors='replace')).hexdigest()[:20]}.json"
            if not path.exists():
                observe = observe or stack.enter_context(observer(shutil.which("chromium")))
                path.write_text(json.dumps(observe(html)), "utf-8")
            yield html, json.loads(path.read_text("utf-8"))


def measure(pages: list[str], cache: Path) -> dict[str, str]:
    agreed: Counter[str] = Counter()
    checked: Counter[str] = Counter()
    for html, seen in observed(pages, cache):
        for name, checks in compare(seen, extract_html(html, URL, whole_page=True).content).items():
            agreed[name] += sum(agrees for agrees, _ in checks)
            checked[name] += len(checks)
    return {name: f"{agreed[name] / (count or 1):.2%} of {count:,}" for name, count in checked.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="the folder of the pages-*.jsonl.xz files")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth page")
    parser.add_argument("--seeds", type=int, default=1000, help="how many pages to make up")
    parser.add_argument("--cache", type=Path, default=TOOLS / "judge", help="where Chromium's answers are kept")
    arguments = parser.parse_args()
    real = [sample.html for sample in load_samples(arguments.corpus)[:: arguments.every]]
    made_up = [made_up_page(seed) for seed in range(arguments.seeds)]
    columns = [measure(pages, arguments.cache) for pages in (real, made_up)]
    print(
        f"| Agreement with Chromium | {len(real):,} real pages | {len(made_up):,} made-up pages |\n| --- | --- | --- |"
    )
    for name in columns[0]:
        print(f"| {name.capitalize()} | {columns[0][name]} | {columns[1][name]} |")


if __name__ == "__main__":
    main()
