"""A plain changelog that is put into a page keeps each change under its release."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.extraction.formats.html.extract import extract_html
from tests.extraction.html.test_labels import over
from tests.extraction.html.trees import containers

RELEASES = [
    f"Release 2.{minor}.0 (1 May 202{minor})\n~~~~~~~~\n* Moor boat{minor} at high water." for minor in (3, 2, 1)
]
PASTED = {
    "listing": "<pre>{}</pre>".format("\n\n".join(RELEASES)),
    "paragraphs": "".join(f"<p>\n{release}</p>" for release in RELEASES),
    "breaks": "<p>{}</p>".format("\n\n".join(RELEASES).replace("\n", "<br>\n")),
    "one paragraph": "<p>{}</p>".format("\n".join(RELEASES)),
}


@pytest.mark.parametrize("form", PASTED)
def test_each_change_stands_under_its_release(form):
    document = extract_html(f"<h1>Changelog</h1><div>{PASTED[form]}</div><p>Write to us.", whole_page=True)
    for minor in (3, 2, 1):
        assert over(document, f"boat{minor}")[1:] == [("section", f"Release 2.{minor}.0 (1 May 202{minor})")]
    assert over(document, "Write to us") == [("section", "# Changelog")]


def test_prices_are_no_releases():
    cards = "".join(f"<p>Lamp<p>${price}.99<p>It burns all night." for price in (12, 15, 19, 24))
    assert len(containers(extract_html(f"<h1>Lamps</h1>{cards}", whole_page=True))) == 1


def test_a_release_that_is_only_mentioned_under_a_heading_is_no_label():
    page = "".join(f"<h2>2.{minor}.0</h2><p>Added in: v1.{minor}.0<p>Moor." for minor in (3, 2, 1))
    assert len(containers(extract_html(f"<h1>Changes</h1>{page}", whole_page=True))) == 4


@given(st.lists(st.sampled_from(["\nVersion 1.2\n", "Version ", "3.4", "<br>", "<p>", "<b>", "</b>", " tide ", "\n"])))
def test_no_word_is_lost(parts):
    body = "<p>Version 0.1<p>Version 0.2<p>Version 0.3<p>" + "".join(parts)
    cut, whole = (extract_html(f"<h1>{title}</h1>{body}", whole_page=True).content for title in ("News", "Oars"))
    assert re.findall(r"\w", cut)[4:] == re.findall(r"\w", whole)[4:]
