"""The parsers of event streams, of Exa's text and of the links in an answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.engines.kit.declaration import Hit
from echolocate.engines.vendors._exa_text import parse_page, parse_results
from echolocate.net.sse import event_data
from echolocate.text.links import links_in
from echolocate.text.urls import host_of

lines = st.text(st.characters(exclude_characters="\r\n") | st.sampled_from("\u2028\x85: "))
urls = st.from_regex(r"https://[a-z]{1,8}\.example/[a-z0-9]{1,8}(\?q=[a-z]{1,4})?", fullmatch=True)
passages = st.lists(st.sampled_from(["bats", "\n", "\n\n---\n\n", "---", "Title: a", "...", "蝙蝠"])).map("".join)


@given(st.lists(st.lists(lines, min_size=1)), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_events_come_back_as_they_were_sent(events, newline, closed):
    blocks = (newline.join([": ping", "event: message", *(f"data: {line}" for line in event)]) for event in events)
    stream = (newline * 2).join(blocks) + newline * 2 * closed
    assert list(event_data(stream)) == ["\n".join(event) for event in events]


@given(st.lists(st.tuples(urls, passages), min_size=1))
def test_a_separator_in_a_page_starts_no_result(pages):
    blocks = (f"Title: N/A\nURL: {url}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{text}" for url, text in pages)
    assert parse_results("\n\n---\n\n".join(blocks)) == [Hit(url, None, text.strip() or None) for url, text in pages]


def test_exas_text_is_results_or_none_or_unknown():
    header = "Title: T\nURL: https://a.example\nPublished: 2024-03-15\nAuthor: A"
    assert parse_results(header) == [Hit("https://a.example", "T", None, "2024-03-15")]
    assert parse_results(f"{header}\nText: No search results found")[0].text == "No search results found"
    assert parse_results("No search results found. Please try a different query.") == []
    assert parse_results("Something else") is parse_page("Something else") is None
    assert parse_page("# (no title)\nURL: https://a.example\n\nBody")[:3] == ("Body", None, "https://a.example")


@given(
    urls,
    st.sampled_from(["见", "（", "(", "“", "：", " ", "**"]),
    st.sampled_from([*"。，、；！？）)”】.了", "**", "(官网)"]),
)
def test_punctuation_is_no_part_of_a_link(url, before, after):
    assert links_in(f"{before}{url}{after}") == [("", url)]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[蝙蝠](https://a.example/Bat_(animal))。", [("蝙蝠", "https://a.example/Bat_(animal)")]),
        ("(see https://a.example/Bat_(animal))", [("", "https://a.example/Bat_(animal)")]),
        ("见https://a.example/item/北京2022年，以及", [("", "https://a.example/item/北京2022年")]),
        ("https://a.example/x,https://b.example官网", [("", "https://a.example/x"), ("", "https://b.example")]),
        ("[[1]](https://a.example) and [A](https://a.example)", [("A", "https://a.example")]),
        ("![logo](https://a.example/a.png) [x](javascript:void(0)) https://", []),
    ],
)
def test_links(text, links):
    assert links_in(text) == links


@given(st.lists(st.sampled_from([*"[]()!/.。 a中\n", "https://", "a.example"])).map("".join))
def test_every_link_is_a_web_address_from_the_text(text):
    found = [url for _, url in links_in(text)]
    assert len(set(found)) == len(found) and all(url in text and host_of(url) for url in found)
