"""A part is the same whether its tree is at hand or packed, and it unpacks little more than it shows."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate.calls.fetch import masked
from echolocate.core.document import Document
from echolocate.core.tree import Node
from echolocate.document.outline import with_outline
from echolocate.extraction import pages
from echolocate.text.secrets import Mask
from tests.excerpt.test_labels import FILLER, filler, page
from tests.support.excerpt import view

ROWS = "".join(f'<tr><td><a href="/port/{n}">Port {n}</a><td>{n * 7}' for n in range(700))
LINES = "".join(f"    step({n})\n" for n in range(1500))
MANUAL = page(
    f"<h1>Trade</h1>{filler(150)}<h2 id=cargo>Cargo</h2><p>By port</p><p>In tonnes</p><table><tr><th>Port<th>Load{ROWS}"
    f"</table><blockquote><p>Ann</p>{filler(150)}</blockquote><p>Run this:</p><pre>def run():\n{LINES}</pre>"
    f"<p>Never these:</p><ul>{f'<li>{FILLER}' * 300}</ul>"
)
BOOK = pages.document(
    node for n in range(1, 6) for node in (pages.start_of(n), *(Node("paragraph", FILLER * 9) for _ in range(40)))
)


def sent(document):
    return pickle.loads(pickle.dumps(with_outline(document)))


@settings(max_examples=60, deadline=None)
@given(st.sampled_from([MANUAL, BOOK]), st.floats(0, 0.999), st.sampled_from([300, 2000, None]))
def test_a_part_of_a_packed_tree_is_the_same(document, share, max_chars):
    request = {"offset": int(share * len(document.content)), "max_chars": max_chars}
    assert view(sent(document), **request) == view(document, **request)


@pytest.mark.parametrize("document", [MANUAL, BOOK])
def test_little_is_unpacked_for_a_part_and_all_for_the_root(document):
    every = [(node.kind, node.start, node.end) for node in document.tree.root.walk()]
    tree = sent(document).tree
    assert len(list(tree.around(range(40_000, 41_000)).walk())) < len(every) / 3
    assert [(node.kind, node.start, node.end) for node in tree.root.walk()] == every


def test_a_key_at_the_end_of_a_long_heading_is_not_in_the_outline():
    key = "k3y" * 12
    document = masked(sent(page(f"<h2>{'word ' * 12}{key}</h2>{filler(90)}")), Mask([key]))
    [heading] = view(document).outline
    assert heading.text.startswith("word") and "k3y" not in heading.text


def test_the_writer_knows_where_each_address_is():
    document = page('<p>See <a href="/a">this</a>, <img src="/b.png" alt="A tall ship"> and <code>f[0](walrus)</code>.')
    assert [document.content[start:end] for start, end in document.addresses] == [
        "](https://example.com/a)",
        "](https://example.com/b.png)",
    ]


@pytest.mark.parametrize(
    "document",
    [page(f"{filler(90)}<pre>calls[0](walrus)</pre>"), Document(f"# A\n\n{FILLER * 200}\n\n`calls[0](walrus)`")],
)
def test_code_that_looks_like_a_link_can_be_found(document):
    assert "calls[0](walrus)" in view(document, "walrus").content
