"""The learned block classifier, run with NumPy alone. `training/` makes the file that it loads.

Linear models score a block's words and the names of the elements around it. A small network encodes each block from
those scores and its features, and judges it together with the mean encoding of each of its surroundings.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from echolocate.extraction.formats.html.model.arrays import Columns
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Floats, Integers, Terms, Vocabulary

MODEL_FILE = Path(__file__).with_name("model.npz")
REACHES = 3
"""A name has a weight of its own for each `Features.reach` but the widest, where names tell nothing."""
SHARED = 12
"""How many numbers of a block's encoding other blocks see."""
_NEIGHBOURS = np.array([(-1, 0), (1, 2), (-6, 0), (1, 7)]).T[..., None]  # ranges, counted from a block
_BOXES = slice(0, 3)
_FIRST_AND_PAST = np.array([0, 1])[:, None, None]
_BATCH = 16
_AT_ONCE = 256  # blocks whose activations fit in a processor's cache


@dataclass(frozen=True, slots=True)
class Lexicon:
    vocabulary: Vocabulary
    weights: Floats
    """One row for each use of the vocabulary."""

    def score(self, terms: Terms) -> Floats:
        owners, places, strength = known_terms(self.vocabulary, terms)
        return np.array([np.bincount(owners, row[places] * strength, len(terms.kinds)) for row in self.weights])


def known_terms(vocabulary: Vocabulary, terms: Terms) -> tuple[Integers, Integers, Floats]:
    """For each term in the vocabulary: its text, its place, and how much it counts, which is less in a long text."""
    found, places = vocabulary.look_up(terms.hashes)
    owners = terms.owners[found]
    return owners, places, 1 / np.sqrt(np.bincount(terms.owners)[owners])


@dataclass(frozen=True, slots=True)
class Normaliser:
    """Brings every feature to about the same range, and keeps a page unlike any in training from leaving it."""

    mean: Floats
    spread: Floats

    def apply(self, matrix: Floats) -> Floats:
        return ((matrix - self.mean) / self.spread).clip(-5, 5)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """For each block, ranges of `order`: its neighbours, its boxes, the page, and the blocks on the same tag path."""

    order: Integers
    """The blocks in page order, and then again by path."""
    weights: Floats
    starts: Integers
    ends: Integers
    shares: Floats
    """One over the weight of each range."""

    @classmethod
    def of(cls, features: Features) -> Surroundings:
        layout, count = features.layout, len(features.size)
        paths, boxes = layout.own_path, layout.ancestors[_BOXES]
        by_path = paths.argsort(kind="stable")
        nearby = np.minimum(np.maximum(layout.order + _NEIGHBOURS, 0), count)
        of_path = count + paths[by_path].searchsorted(paths + _FIRST_AND_PAST)
        of_boxes = np.array([layout.start[boxes], layout.end[boxes]])
        of_page = np.broadcast_to(_FIRST_AND_PAST * count, of_path.shape)
        starts, ends = np.concatenate([nearby, of_boxes, of_page, of_path], axis=1).transpose(0, 2, 1).copy()
        order = np.concatenate([layout.order, by_path])
        weights = np.sqrt(np.minimum(features.size, 400))[order]
        running = np.concatenate([[0], weights.cumsum()])
        shares = 1 / np.maximum(running[ends] - running[starts], 1)
        return cls(order, weights.astype(np.float32)[:, None], starts, ends, shares.astype(np.float32)[..., None])

    def running_sums(self, encodings: Floats) -> Floats:
        """Along `order`, so that the sum over any range is one subtraction."""
        shared = encodings[..., :SHARED].take(self.order, axis=-2)
        shared *= self.weights
        running = np.zeros((*shared.shape[:-2], len(self.order) + 1, SHARED), dtype=np.float32)
        shared.cumsum(axis=-2, out=running[..., 1:, :])
        return running

    def means(self, running: Floats, blocks: slice) -> Floats:
        sums = running.take(self.ends[blocks], axis=-2)
        sums -= running.take(self.starts[blocks], axis=-2)
        sums *= self.shares[blocks]
        return sums.reshape(*sums.shape[:-2], -1)


class Activations(NamedTuple):
    encodings: Floats
    with_surroundings: Floats
    judgements: Floats
    chances: Floats


class Network(NamedTuple):
    """One network, or several whose weights are stacked along a first axis, and which then run together."""

    encoder: Floats
    encoder_bias: Floats
    judge: Floats
    judge_bias: Floats
    output: Floats
    output_bias: Floats

    def run(self, inputs: Floats, surroundings: Surroundings, at_once: int) -> Iterator[Activations]:
        """For `at_once` blocks at a time."""
        encodings = _layer(inputs, self.encoder, self.encoder_bias)
        running = surroundings.running_sums(encodings)
        for start in range(0, len(inputs), at_once):
            blocks = slice(start, start + at_once)
            own = encodings[..., blocks, :]
            with_surroundings = np.concatenate([own, surroundings.means(running, blocks)], axis=-1)
            judgements = _layer(with_surroundings, self.judge, self.judge_bias)
            scores = np.einsum("...bj,...j->...b", judgements, self.output) + self.output_bias
            yield Activations(own, with_surroundings, judgements, (1 + np.tanh(scores / 2)) / 2)


def _layer(rows: Floats, weights: Floats, bias: Floats) -> Floats:
    """A few rows at a time: a larger product wakes BLAS's threads, which then spin for longer than it took."""
    count = rows.shape[-2]
    whole = count - count % _BATCH
    batches = rows[..., :whole, :].reshape(*rows.shape[:-2], -1, _BATCH, rows.shape[-1]) @ weights[..., None, :, :]
    parts = batches.reshape(*weights.shape[:-2], whole, weights.shape[-1]), rows[..., whole:, :] @ weights
    outputs: Floats = np.concatenate(parts, axis=-2)
    outputs += bias[..., None, :]
    return np.maximum(outputs, 0, out=outputs)


@dataclass(frozen=True, slots=True)
class Model:
    inputs: tuple[str, ...]
    """The names of the columns that it was fitted to, in the order of its weights."""
    words: Lexicon
    names: Lexicon
    normaliser: Normaliser
    networks: Network

    def chances(self, features: Features) -> Floats:
        """For each block with text, the chance that it is main content."""
        columns = features.columns | lexical_columns(self.words, self.names, features)
        inputs = self.normaliser.apply(as_matrix(columns, self.inputs))
        parts = self.networks.run(inputs, Surroundings.of(features), _AT_ONCE)
        return np.concatenate([part.chances.mean(axis=0) for part in parts])


def lexical_columns(words: Lexicon, names: Lexicon, features: Features) -> Columns:
    layout = features.layout
    scores = names.score(features.name_terms)
    near, further, wide = (
        layout.spread(scores[reach, features.box_names] * (features.reach == reach)) for reach in range(REACHES)
    )
    near += scores[0, features.inline_names]
    return {
        "words_score": words.score(features.text_terms)[0],
        "names_near": near,
        "names_further": further,
        "names_score": near + further + wide,
    }


def as_matrix(columns: Columns, names: Sequence[str]) -> Floats:
    """A row for each block and a column for each feature, on a logarithmic scale."""
    if differing := columns.keys() ^ names:
        raise ValueError(f"The model was fitted to other features ({', '.join(sorted(differing))}). Fit it again.")
    matrix = np.empty((len(names), len(columns["size"])), dtype=np.float32)
    for row, name in enumerate(names):
        matrix[row] = columns[name]
    scaled: Floats = np.copysign(np.log1p(np.abs(matrix)), matrix).T.copy()
    return scaled


@cache
def load_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(
            inputs=tuple(arrays["features"].tolist()),
            words=Lexicon(Vocabulary(arrays["words"]), arrays["word_weights"].astype(np.float32)),
            names=Lexicon(Vocabulary(arrays["names"]), arrays["name_weights"].astype(np.float32)),
            normaliser=Normaliser(arrays["mean"], arrays["spread"]),
            networks=Network(*(arrays[name].astype(np.float32) for name in Network._fields)),
        )


def save_model(model: Model) -> None:
    arrays: dict[str, Any] = {name: layer.astype(np.float16) for name, layer in model.networks._asdict().items()}
    arrays |= {"words": model.words.vocabulary.hashes, "word_weights": model.words.weights}
    arrays |= {"names": model.names.vocabulary.hashes, "name_weights": model.names.weights}
    arrays |= {"mean": model.normaliser.mean, "spread": model.normaliser.spread}
    np.savez(MODEL_FILE, features=model.inputs, **arrays)
