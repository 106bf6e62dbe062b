"""A labelled page as the model learns from it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from echolocate.extraction.formats.html.about.metadata import Metadata, find_headline
from echolocate.extraction.formats.html.extract import parse
from echolocate.extraction.formats.html.model.arrays import group_total
from echolocate.extraction.formats.html.model.features import Features, describe
from echolocate.extraction.formats.html.model.tokens import Flags, Floats
from echolocate.extraction.formats.html.page import ParsedPage
from training.corpus import Sample
from training.labels import label_blocks
from training.shortening import shortened

SHORT_ENGLISH_SHARE, SHORT_CHINESE_COPIES = 0.6, 3
SHORT_IMPORTANCE = 0.6
_ARTICLES = ("article", "news", "notice", "blog")


@dataclass(frozen=True, slots=True)
class Example:
    sample: Sample
    features: Features
    labels: Floats
    shares: Floats
    """Each block's size as a share of the content's, which is what a mistake about it costs."""
    weights: Floats
    """The same with outliers tamed, so that every page counts about the same."""
    is_shortened: bool = False


def make_examples(sample: Sample) -> list[Example]:
    """The page as it is and, if it is an article, cut short. None if its label is of text that it does not have."""
    return examples_of(sample, *parse(sample.html, sample.url))


def examples_of(sample: Sample, page: ParsedPage, metadata: Metadata) -> list[Example]:
    texts = [block.text for block in page.blocks if block.text]
    if not texts:
        return []
    labels = label_blocks(texts, sample.text)
    headline = find_headline(page.blocks, metadata)
    features = describe(page, metadata, headline)
    content = features.size @ labels
    if content < 0.3 * len(sample.text) or not content:  # the label is of text that a script would have fetched
        return []
    examples = [_weighed(sample, features, labels)]
    is_announced = sample.is_chinese or any(features.columns[name] for name in ("declared_article", "lead_is_dated"))
    # With nothing to say that it is an article, a short one would look like the introduction of a list.
    if sample.type in _ARTICLES and is_announced and not _is_past_the_label(sample, features, labels).any():
        random = np.random.default_rng(len(sample.text))
        for _ in range(SHORT_CHINESE_COPIES if sample.is_chinese else random.random() < SHORT_ENGLISH_SHARE):
            for short, short_labels, is_undeclared in shortened(page, features, labels, random):
                types = str(random.choice(["", "article"]))  # many sites say this of every page
                bare = replace(metadata, types=types, description="", published_at=None)
                declared = bare if is_undeclared else metadata
                short_features = describe(short, declared, find_headline(short.blocks, declared))
                examples.append(_weighed(sample, short_features, short_labels, is_shortened=True))
    return examples


def _weighed(sample: Sample, features: Features, labels: Floats, *, is_shortened: bool = False) -> Example:
    content = features.size @ labels
    weights = np.minimum((features.size + 15) / (content + 500), 0.15)
    weights /= max(weights.sum() / 2.5, 1)
    importance = SHORT_IMPORTANCE if is_shortened else 2 if sample.is_chinese or sample.type == "listing" else 1
    counts = importance * ~_is_past_the_label(sample, features, labels)
    shares = counts * (features.size + 3) / content
    return Example(sample, features, labels, shares, counts * weights, is_shortened)


def _is_past_the_label(sample: Sample, features: Features, labels: Floats) -> Flags:
    """The labels of long texts often stop early, or skip listings. What goes on in the same vein teaches nothing."""
    paths = features.layout.own_path
    content = features.size * labels
    order = np.arange(len(labels))
    end = np.argmax(np.cumsum(content) >= 0.98 * content.sum())
    is_missed = (labels < 0.5) & (group_total(paths, content) > 0.02 * content.sum())
    is_skipped_listing = (labels < 0.5) & features.columns["code"] & (order > np.argmax(content > 0))
    if sample.type in ("forum", "documentation"):
        return is_missed & (order > end) | is_skipped_listing
    # A few paragraphs after an article are its author's biography or a plea, and are rightly left out.
    is_cut_short = sample.type == "article" and features.size @ is_missed > 0.3 * content.sum()
    return is_missed & is_cut_short | is_skipped_listing & (order < end)
