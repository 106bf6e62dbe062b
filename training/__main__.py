"""Build the corpus, fit the main-content model, and score it."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from echolocate.core.document import Document
from echolocate.extraction.formats.html.model.network import MODEL_FILE, save_model
from training import wcxb
from training.corpus import Sample, add_corpus_option, load_samples
from training.examples import Example, make_examples
from training.fit import fit_model
from training.metrics import announcements, returned, summarise

FOLDS = 4


def validate(samples: Sequence[Sample], examples: Sequence[Example]) -> dict[str, float]:
    """Score each page on the Markdown returned with a model that saw nothing of its site."""
    outputs: dict[str, Document] = {}
    for fold in range(FOLDS):
        model = fit_model([example for example in examples if example.sample.fold(FOLDS) != fold])
        with patch("echolocate.extraction.formats.html.main.selection.load_model", return_value=model):
            outputs |= {sample.id: returned(sample) for sample in samples if sample.fold(FOLDS) == fold}
    documents = [outputs[sample.id] for sample in samples]
    return summarise(samples, [document.content for document in documents]) | announcements(samples, documents)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    build = commands.add_parser("corpus", help="rebuild the English corpus from a clone of WCXB")
    build.add_argument("clone", type=Path)
    fit = commands.add_parser("fit", help="rewrite the model file")
    score = commands.add_parser("validate", help="cross-validate by site")
    for command in (build, fit, score):
        add_corpus_option(command)
    arguments = parser.parse_args(argv)
    try:
        if arguments.command == "corpus":
            print(f"Wrote {wcxb.rebuild(arguments.clone, arguments.corpus):,} pages to {arguments.corpus}.")
            return
        samples = load_samples(arguments.corpus)
    except FileNotFoundError as error:
        parser.error(str(error))

    examples = [example for sample in samples for example in make_examples(sample)]
    if arguments.command == "fit":
        save_model(fit_model(examples))
        print(f"Wrote {MODEL_FILE} from {len(examples):,} pages, the shortened ones included.")
    else:
        print("| Figure | Cross-validated |\n| --- | --- |")
        for name, figure in validate(samples, examples).items():
            print(f"| {name} | {figure:.4g} |")


if __name__ == "__main__":
    main()
