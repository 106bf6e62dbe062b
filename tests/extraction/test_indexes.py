"""A site's indexes, and a page's links as evidence."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from echolocate.core.document import Index
from echolocate.extraction.indexes import read_index
from echolocate.extraction.navigation import navigation_of
from tests.support.damage import damaged

ROOT = "https://example.com/docs/"


def urls(kind, name, text):
    return [reference.url.removeprefix(ROOT) for reference in read_index(Index(kind, ROOT + name), text).references]


def test_an_old_sphinx_index_of_folders():
    text = 'Search.setIndex({docnames:["index","a/index","a/b"],titles:["{x:1}","A","B"],terms:{bat:[1,2]}})'
    assert urls("sphinx-folders", "searchindex.js", text) == ["", "a/", "a/b/"]


def test_zensical_and_a_base_url():
    assert urls("mkdocs", "search.json", json.dumps({"items": [{"location": "a/#b", "title": "B"}]})) == ["a/#b"]
    assert urls("llms", "llms.txt", f"Base URL: {ROOT}v2\n\n- [A](a.md): about a") == ["v2/a.md"]


_KEYS = st.sampled_from(["docs", "items", "location", "title", "text", "docnames", "titles", "terms", "alltitles"])
_JSON = st.recursive(
    st.none() | st.integers(-2, 3) | st.text(max_size=4),
    lambda one: st.lists(one, max_size=3) | st.dictionaries(_KEYS, one),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["llms", "sitemap", "mkdocs", "sphinx", "typedoc", "vitepress"]), _JSON)
def test_any_shape_gives_a_catalogue_of_strings(kind, value):
    text = f"f({json.dumps(value)})" if kind == "sphinx" else json.dumps(value)
    catalogue = read_index(Index(kind, ROOT), text)
    assert not catalogue or all(isinstance(part, str) for one in catalogue.references for part in one)


_SAMPLES = {
    "llms": "Base URL: /v2\n\n## Bats\n\n- [Calls](calls.md): how they hear",
    "sitemap": f"<urlset><url><loc><![CDATA[{ROOT}a?b=1&amp;c]]></loc></url></urlset>",
    "mkdocs": {"docs": [{"location": "a/#b", "title": "Bats", "text": "<p>They hear.</p>"}]},
    "sphinx": {"docnames": ["a"], "titles": ["Bats"], "terms": {"bat": 0}, "alltitles": {"Calls": [[0, "calls"]]}},
}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(sorted(_SAMPLES)), st.randoms(use_true_random=True))
def test_a_damaged_index_gives_a_catalogue_of_strings(kind, random):
    text = damaged(_SAMPLES[kind], random).decode(errors="replace")
    catalogue = read_index(Index(kind, ROOT), f"f({text})" if kind == "sphinx" else text)
    assert not catalogue or all(isinstance(part, str) for one in catalogue.references for part in one)


@pytest.mark.parametrize(("name", "title"), [("a" * 100_000, "A"), ("a", "word " * 20_000)], ids=["name", "title"])
def test_a_small_index_cannot_fill_the_memory(name, title):
    index = {"docnames": [name], "titles": ["A"], "alltitles": {title: [[0, "x"]] * 50_000}}
    catalogue = read_index(Index("sphinx", ROOT), f"f({json.dumps(index)})")
    assert catalogue.is_cut and sum(len(part) for one in catalogue.references for part in one) <= 31_000_000


def test_a_link_comes_with_its_description_and_the_entries_above_it():
    html = """<ul><li>Mammals<ul><li><a href="bats">Bats</a></li><li><a rel="nofollow" href="edit">Edit</a></ul></ul>
        <dl><dt><a href="/owls">Owls</a></dt>
        <dd>They hunt by ear.</dd></dl><a href="#top">Top</a><a href="mailto:a@example.com">Mail</a>"""
    assert navigation_of(LexborHTMLParser(html), html, ROOT).references == (
        (f"{ROOT}bats", "Bats", "Bats Mammals"),
        ("https://example.com/owls", "Owls", "Owls They hunt by ear."),
    )
