"""Fitting the whole model. The networks learn from the lexicons' scores for sites that the lexicons did not see."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from echolocate.extraction.formats.html.model.arrays import Columns
from echolocate.extraction.formats.html.model.network import (
    SHARED,
    Model,
    Network,
    Normaliser,
    Surroundings,
    as_matrix,
    lexical_columns,
)
from echolocate.extraction.formats.html.model.tokens import Flags, Floats
from training.examples import Example
from training.lexicons import fit_lexicons

INNER_FOLDS = 5
NETWORKS = 3
ENCODING, JUDGEMENT = 40, 32
EPOCHS = 20
PAGES_PER_STEP = 8
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.25
F1_WEIGHT = 6  # of the page's F1 in the loss, beside the blocks' cross-entropy
BLOCK_DROPOUT, PAGE_DROPOUT = 0.3, 0.1
BLINDFOLDS = {
    ("words_score", "says_", "section_says_"): 0.15,
    ("words_score",): 0.15,
    ("named_", "in_", "names_"): 0.12,
    ("declared_",): 0.15,
}
"""How often a page loses a whole family of features, as one does in an unknown language or with meaningless classes."""


class Lesson(NamedTuple):
    example: Example
    inputs: Floats
    surroundings: Surroundings
    ranges: sparse.csr_array
    """The transpose of the step in `Surroundings.means` from running sums to means."""


def fit_model(examples: Sequence[Example]) -> Model:
    folds = np.array([example.sample.fold(INNER_FOLDS, "inner") for example in examples])
    # A shortened page has the words and names of its original, so it would only count them twice.
    is_original = np.array([not example.is_shortened for example in examples])
    originals = list(compress(examples, is_original))
    subsets = [folds[is_original] != fold for fold in range(INNER_FOLDS + 1)]  # the last is of them all
    lexicons = fit_lexicons(originals, subsets)
    columns = [
        example.features.columns | lexical_columns(*lexicons[fold], example.features)
        for example, fold in zip(examples, folds, strict=True)
    ]
    names = tuple(columns[0])
    return Model(names, *lexicons[-1], *fit_networks(examples, columns, names))


def fit_networks(
    examples: Sequence[Example], columns: Sequence[Columns], names: Sequence[str]
) -> tuple[Normaliser, Network]:
    matrices = [as_matrix(page, names) for page in columns]
    some_rows = np.concatenate([matrix[:: len(matrix) // 100 + 1] for matrix in matrices])
    normaliser = Normaliser(some_rows.mean(axis=0), some_rows.std(axis=0) + np.float32(0.02))
    lessons = [make_lesson(example, normaliser.apply(rows)) for example, rows in zip(examples, matrices, strict=True)]
    families = np.array([[name.startswith(prefixes) for name in names] for prefixes in BLINDFOLDS])
    blank = normaliser.apply(np.zeros_like(normaliser.mean))
    networks = (_fit_network(lessons, families, blank, np.random.default_rng(seed)) for seed in range(NETWORKS))
    return normaliser, Network(*map(np.stack, zip(*networks, strict=True)))


def make_lesson(example: Example, inputs: Floats) -> Lesson:
    surroundings = Surroundings.of(example.features)
    shares = surroundings.shares.ravel()
    rows = np.concatenate([surroundings.ends.ravel(), surroundings.starts.ravel()])
    ranges = sparse.csr_array(
        (np.concatenate([shares, -shares]), (rows, np.tile(np.arange(len(shares)), 2))),
        shape=(len(surroundings.order) + 1, len(shares)),
    )
    return Lesson(example, inputs, surroundings, ranges)


def _fit_network(lessons: Sequence[Lesson], families: Flags, blank: Floats, random: np.random.Generator) -> Network:
    """AdamW, with a learning rate that falls to nothing."""
    network = new_network(len(blank), lessons[0].surroundings.starts.shape[1], random)
    means, squares = [np.zeros_like(layer) for layer in network], [np.zeros_like(layer) for layer in network]
    queue = np.concatenate([random.permutation(len(lessons)) for _ in range(EPOCHS)])
    batches = np.array_split(queue, len(queue) // PAGES_PER_STEP)
    longest = max(len(lesson.inputs) for lesson in lessons)
    masks = _dropout((longest + 20_000, len(blank)), BLOCK_DROPOUT, random)
    for step, batch in enumerate(batches, 1):
        progress = step / len(batches)
        gradients = []
        for lesson in (lessons[i] for i in batch):
            hidden = families[random.random(len(families)) < list(BLINDFOLDS.values())].any(axis=0)
            inputs = np.where(hidden, blank, lesson.inputs) * _dropout(blank.shape, PAGE_DROPOUT, random)
            inputs *= masks[random.integers(20_000) :][: len(inputs)]
            gradients.append(page_gradient(network, lesson, inputs, F1_WEIGHT * min(2 * progress, 1)))
        rate = LEARNING_RATE * (1 - progress) * min(step / 50, 1)
        for layer, mean, square, parts in zip(network, means, squares, zip(*gradients, strict=True), strict=True):
            gradient = sum(parts)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * layer)
    return network


def new_network(features: int, surroundings: int, random: np.random.Generator) -> Network:
    layers = []
    for shape in ((features, ENCODING), (ENCODING + surroundings * SHARED, JUDGEMENT), (JUDGEMENT,)):
        layers += [random.normal(0, shape[0] ** -0.5, shape), np.zeros(shape[1:] or 1)]
    return Network(*(layer.astype(np.float32) for layer in layers))


def _dropout(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> Floats:
    return ((random.random(shape) > rate) / (1 - rate)).astype(np.float32)


def page_gradient(network: Network, lesson: Lesson, inputs: Floats, f1_weight: float) -> Network:
    """Of the page's weighted cross-entropy less its expected F1, by backpropagation."""
    example, surroundings = lesson.example, lesson.surroundings
    [(encodings, with_surroundings, judgements, chances)] = network.run(inputs, surroundings, len(inputs))
    total = example.shares @ (chances + example.labels)
    f1 = 2 * example.shares @ (chances * example.labels) / total
    f1_by_score = example.shares * (2 * example.labels - f1) / total * chances * (1 - chances)
    by_score = (example.weights * (chances - example.labels) - f1_weight * f1_by_score).astype(np.float32)

    by_judgement = np.outer(by_score, network.output) * (judgements > 0)
    by_encoding, by_means = np.split(by_judgement @ network.judge.T, [ENCODING], axis=1)
    by_running_sum = lesson.ranges @ by_means.reshape(-1, SHARED)
    by_member = np.cumsum(by_running_sum[:0:-1], axis=0)[::-1] * surroundings.weights
    count = len(inputs)
    by_encoding[:, :SHARED] += by_member[:count]
    by_encoding[surroundings.order[count:], :SHARED] += by_member[count:]
    by_encoding *= encodings > 0
    return Network(
        encoder=inputs.T @ by_encoding,
        encoder_bias=by_encoding.sum(axis=0),
        judge=with_surroundings.T @ by_judgement,
        judge_bias=by_judgement.sum(axis=0),
        output=by_score @ judgements,
        output_bias=by_score.sum(keepdims=True),
    )
