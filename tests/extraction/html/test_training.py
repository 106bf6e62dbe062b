"""The labels, metrics and gradients that the main-content model is fitted with."""

import numpy as np
import pytest

from echolocate.extraction.formats.html.model import Network
from training.corpus import Sample
from training.examples import make_example
from training.labels import label_blocks
from training.metrics import page_f1, structure_kept

FIRST, SECOND = "The bridge will be rebuilt next spring.", "A ferry will run until the work is done."


def sample(html="", text=""):
    return Sample("1", "", "example.com", "article", False, html, text)


def test_of_two_copies_the_one_amid_content_is_labelled():
    blocks = ["Costs", "Home", "About us", "Contact", "Log in", FIRST, "Costs", SECOND]
    assert label_blocks(blocks, f"{FIRST}\nCosts\n{SECOND}").tolist() == [0, 0, 0, 0, 0, 1, 1, 1]


def test_f1_counts_visible_words():
    assert page_f1(sample(text="a b c d"), "[a](https://example.com/c) b ![d](x.png)") == pytest.approx(2 / 3)


def test_code_counts_only_when_fenced_line_for_line():
    page = sample("<pre>a = 1\nb = 2</pre>", "a = 1\nb = 2")
    assert structure_kept(page, "```\na = 1\nb = 2\n```") == {"code": 1}
    assert structure_kept(page, "```\na = 1 b = 2\n```") == structure_kept(page, "a = 1\nb = 2") == {"code": 0}


def test_the_gradient_is_that_of_the_loss():
    pytest.importorskip("scipy")
    from training import fit

    html = f"<ul><li>Home<li>About</ul><div><p>{FIRST}<h2>Ferry</h2><p>{SECOND}</div><p>Contact"
    example = make_example(sample(html, f"{FIRST}\n{SECOND}"))
    random = np.random.default_rng(0)
    lesson = fit.make_lesson(example, random.normal(size=(len(example.labels), 5)))
    network = fit.new_network(5, lesson.surroundings.starts.shape[1], random)

    def loss(layers):
        chances, labels = Network(*layers).run(lesson.inputs, lesson.surroundings).chances, example.labels
        entropy = -example.weights @ np.log(np.where(labels > 0.5, chances, 1 - chances))
        return entropy - 2 * example.shares @ (chances * labels) / (example.shares @ (chances + labels))

    for i, gradient in enumerate(fit.page_gradient(network, lesson, lesson.inputs, f1_weight=1)):
        step = 1e-4 * random.normal(size=gradient.shape)
        up, down = ([layer + sign * step if j == i else layer for j, layer in enumerate(network)] for sign in (1, -1))
        assert (loss(up) - loss(down)) / 2 == pytest.approx((gradient * step).sum(), rel=0.05)
