"""Speed and F1 of HTML to Markdown, beside trafilatura in the same run: `python -m bench.extraction`.

The model was fitted to these pages, so its F1 here flatters it. `python -m training validate` gives the fair one.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from statistics import fmean, median

import trafilatura

from training.corpus import Sample, add_corpus_option, load_samples
from training.metrics import returned, summarise


def with_trafilatura(sample: Sample) -> str:
    markdown = trafilatura.extract(
        sample.html, url=sample.url or None, output_format="markdown", include_links=True, include_comments=False
    )
    return markdown or ""


EXTRACTORS: dict[str, Callable[[Sample], str]] = {
    "echolocate (on its training pages)": lambda sample: returned(sample).content,
    f"trafilatura {trafilatura.__version__}": with_trafilatura,
}


def measure(samples: list[Sample]) -> dict[str, dict[str, float]]:
    """The extractors take turns on each page, so that a change in the machine's load falls on both."""
    outputs: dict[str, list[str]] = {name: [] for name in EXTRACTORS}
    times: dict[str, list[float]] = {name: [] for name in EXTRACTORS}
    for extractor in EXTRACTORS.values():
        extractor(samples[0])  # each loads its libraries on first use
    for sample in samples:
        for name, extractor in EXTRACTORS.items():
            start = time.process_time()
            outputs[name].append(extractor(sample))
            times[name].append(1000 * (time.process_time() - start))
    return {
        name: {
            "CPU ms a page, mean": fmean(times[name]),
            "CPU ms a page, median": median(times[name]),
            **summarise(samples, outputs[name]),
        }
        for name in EXTRACTORS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_option(parser)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth page")
    arguments = parser.parse_args()
    try:
        samples = load_samples(arguments.corpus)[:: arguments.every]
    except FileNotFoundError as error:
        parser.error(str(error))
    results = measure(samples)
    print(f"| {len(samples):,} pages | {' | '.join(results)} |\n| --- | --- | --- |")
    for figure in next(iter(results.values())):
        digits = 1 if figure.startswith("CPU") else 3
        print(f"| {figure} | {' | '.join(f'{figures[figure]:.{digits}f}' for figures in results.values())} |")


if __name__ == "__main__":
    main()
