"""A labelled page as the model learns from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from echolocate.extraction.formats.html.extract import parse
from echolocate.extraction.formats.html.features import Description, describe
from echolocate.extraction.formats.html.layout import group_total
from echolocate.extraction.formats.html.metadata import find_headline
from echolocate.extraction.formats.html.tokens import Flags, Floats
from training.corpus import Sample
from training.labels import label_blocks


@dataclass(frozen=True, slots=True)
class Example:
    sample: Sample
    description: Description
    labels: Floats
    shares: Floats
    """Each block's size as a share of the content's, which is what a mistake about it costs."""
    weights: Floats
    """The same with outliers tamed, so that every page counts about the same."""


def make_example(sample: Sample) -> Example | None:
    page, metadata = parse(sample.html, sample.url)
    texts = [block.text for block in page.blocks if block.text]
    if not texts:
        return None
    labels = label_blocks(texts, sample.text)
    description = describe(page, metadata, find_headline(page.blocks, metadata))
    content = description.size @ labels
    if content < 0.3 * len(sample.text) or not content:  # the label is of text that a script would have fetched
        return None
    weights = np.minimum((description.size + 15) / (content + 500), 0.15)
    weights /= max(weights.sum() / 2.5, 1)
    counts = ~_is_past_the_label(sample, description, labels) * (2 if sample.is_chinese else 1)
    return Example(sample, description, labels, counts * (description.size + 3) / content, counts * weights)


def _is_past_the_label(sample: Sample, description: Description, labels: Floats) -> Flags:
    """The labels of long threads and manuals often stop early. What goes on in the same vein teaches nothing."""
    if sample.type not in ("forum", "documentation"):
        return np.zeros(len(labels), dtype=bool)
    paths = description.layout.path[description.layout.own_box]
    content = description.size * labels
    is_later = np.arange(len(labels)) > np.argmax(np.cumsum(content) >= 0.98 * content.sum())
    return is_later & (labels < 0.5) & (group_total(paths, content) > 0.02 * content.sum())
