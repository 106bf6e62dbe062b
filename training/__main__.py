"""`python -m training fit` rewrites the model file; `python -m training validate` cross-validates by site."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from echolocate.extraction.formats.html.model import MODEL_FILE, save_model
from training.corpus import CORPUS, Sample, load_samples
from training.examples import Example, make_example
from training.fit import fit_model
from training.metrics import returned_markdown, summarise

FOLDS = 8


def validate(samples: Sequence[Sample], examples: Sequence[Example]) -> dict[str, float]:
    """Score each page on the Markdown returned with a model that saw nothing of its site."""
    outputs: dict[str, str] = {}
    for fold in range(FOLDS):
        model = fit_model([example for example in examples if example.sample.fold(FOLDS) != fold])
        with patch("echolocate.extraction.formats.html.selection.load_model", return_value=model):
            outputs |= {sample.id: returned_markdown(sample) for sample in samples if sample.fold(FOLDS) == fold}
    return summarise(samples, [outputs[sample.id] for sample in samples])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("command", choices=("fit", "validate"))
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="the folder of the pages-*.jsonl.xz files")
    arguments = parser.parse_args()
    if not arguments.corpus.is_dir():
        parser.error(f"there is no corpus at {arguments.corpus}; name its folder with --corpus")
    samples = load_samples(arguments.corpus)
    examples = [example for sample in samples if (example := make_example(sample))]
    if arguments.command == "fit":
        save_model(fit_model(examples))
        print(f"Wrote {MODEL_FILE} from {len(examples):,} pages.")
    else:
        print("| Figure | Cross-validated |\n| --- | --- |")
        for name, figure in validate(samples, examples).items():
            print(f"| {name} | {figure:.4f} |")


if __name__ == "__main__":
    main()
