"""The labels, metrics and gradients that the main-content model is fitted with."""

import gzip
import json

import numpy as np
import pytest

from echolocate.extraction.formats.html.model.network import Network, as_matrix, load_model
from training import wcxb
from training.corpus import Sample, load_samples, without_headline
from training.examples import make_examples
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


def test_columns_are_taken_by_name_and_other_columns_are_refused():
    columns = {"size": np.array([0.0]), "a": np.array([np.e - 1])}
    assert as_matrix(columns, ("a", "size")).tolist() == [[pytest.approx(1), 0]]
    with pytest.raises(ValueError, match=r"other features \(c, size\)"):
        as_matrix(columns, ("a", "c"))
    assert len(load_model().inputs) == len(load_model().normaliser.mean)


def test_a_chinese_label_loses_its_headline():
    assert without_headline("大桥将重建\n明年开工。", "news") == "明年开工。"
    assert without_headline("第一条\n第二条", "listing") == "第一条\n第二条"


def test_an_article_is_also_learned_cut_short_in_its_own_site():
    paragraphs = [f"第{n}段。" + f"工程师警告，{chr(0x4E00 + n)}桥的锈蚀快于预期。" * 4 for n in range(9)]
    html = f"<h1>大桥</h1><div><p>{'<p>'.join(paragraphs)}</div><p>版权所有，未经许可不得转载"
    whole, *shortened = make_examples(Sample("1", "", "example.com", "news", True, html, "\n".join(paragraphs)))
    assert shortened and whole.labels.sum() == 9
    for example in shortened:
        content = [block.text for block, label in zip(example.features.blocks, example.labels, strict=True) if label]
        is_list = example.features.columns["is_title"] @ example.labels > 3
        assert is_list or content in (paragraphs[:1], paragraphs[:2], paragraphs[:3])
        assert example.features.blocks[-1].text.startswith("版权所有")


def test_the_corpus_is_rebuilt_from_a_clone_without_its_test_pages(tmp_path):
    types = {"1": "forum", "2": {"primary": "category"}, "3": None, "4": "article"}
    for folder in ("dev/html", "dev/ground-truth", "test/ground-truth"):
        (tmp_path / folder).mkdir(parents=True)
    for name, page_type in types.items():
        record = {"url": f"https://www.example.com/{name}", "ground_truth": {"main_content": "桥"}}
        record |= {"_internal": {"page_type": page_type}} if page_type else {}
        (tmp_path / f"dev/ground-truth/{name}.json").write_text(json.dumps(record))
        (tmp_path / f"dev/html/{name}.html.gz").write_bytes(gzip.compress("<p>桥".encode()))
    (tmp_path / "test/ground-truth/4.json").write_text("{}")
    assert wcxb.rebuild(tmp_path, tmp_path / "corpus") == 3
    samples = load_samples(tmp_path / "corpus")
    assert [page.type for page in samples] == ["forum", "collection", "article"]
    assert (samples[0].site, samples[0].html, samples[0].text) == ("example.com", "<p>桥", "桥")
    with pytest.raises(FileNotFoundError, match="no clone"):
        wcxb.rebuild(tmp_path / "dev", tmp_path / "corpus")


def test_the_gradient_is_that_of_the_loss():
    pytest.importorskip("scipy")
    from training import fit

    html = f"<ul><li>Home<li>About</ul><div><p>{FIRST}<h2>Ferry</h2><p>{SECOND}</div><p>Contact"
    [example] = make_examples(sample(html, f"{FIRST}\n{SECOND}"))
    random = np.random.default_rng(0)
    lesson = fit.make_lesson(example, random.normal(size=(len(example.labels), 5)))
    network = fit.new_network(5, lesson.surroundings.starts.shape[1], random)

    def loss(layers):
        parts = Network(*layers).run(lesson.inputs, lesson.surroundings, at_once=2)
        chances, labels = np.concatenate([part.chances for part in parts]), example.labels
        entropy = -example.weights @ np.log(np.where(labels > 0.5, chances, 1 - chances))
        return entropy - 2 * example.shares @ (chances * labels) / (example.shares @ (chances + labels))

    for i, gradient in enumerate(fit.page_gradient(network, lesson, lesson.inputs, f1_weight=1)):
        step = 1e-4 * random.normal(size=gradient.shape)
        up, down = ([layer + sign * step if j == i else layer for j, layer in enumerate(network)] for sign in (1, -1))
        assert (loss(up) - loss(down)) / 2 == pytest.approx((gradient * step).sum(), rel=0.05)
