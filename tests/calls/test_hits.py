"""The controls that every engine gets."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from echolocate.calls import hits
from echolocate.calls.arguments import request_of
from echolocate.engines.kit.declaration import Filter, Found, Hit
from echolocate.text.secrets import Mask
from tests.support.simulation import Fake

PLAIN = Fake("plain", max_query=20).engine


def options_for(query="bats", blocked=(), truncate=0, **options):
    return hits.ResultOptions(request_of(query, options, 8, date(2026, 3, 10)), blocked, truncate, Mask([]))


def test_results_are_clean_and_merged():
    found = [
        Hit("javascript:alert(1)", "x"),
        Hit(None, "no link"),
        Hit("https://a.com/x y", "<b>Bats</b>\n", "short"),
        Hit("http://www.a.com/x%20y/?utm_medium=z", None, "a longer text", "Mar 1, 2026"),
    ]
    [item] = hits.cleaned(Found(found), PLAIN, options_for()).items
    assert item.to_json() == {
        "title": "Bats",
        "url": "https://a.com/x%20y",
        "snippet": "a longer text",
        "source": "a.com",
        "published_at": "2026-03-01",
    }


def test_blocked_sites_are_made_up_for_by_asking_for_more():
    wanted = options_for(blocked=("spam.com",), max_results=2)
    assert hits.query_for(PLAIN, wanted).count == 7
    found = Found(
        [
            Hit(f"https://{host}/")
            for host in ("blog.spam.com", "spam.com\\@ok.com", "spam%2Ecom", "a.com", "b.com", "c.com")
        ]
    )
    assert [item.source for item in hits.cleaned(found, PLAIN, wanted).items] == ["a.com", "b.com"]


def test_a_filter_is_applied_here_or_named():
    found = Found(
        [Hit("https://a.com/old", published="2020-01-01"), Hit("https://a.com/undated"), Hit("https://b.com/")]
    )
    listing = hits.cleaned(found, PLAIN, options_for(since="week", sites="a.com", region="cn"))
    assert [item.url for item in listing.items] == ["https://a.com/undated"]
    assert "searched the whole web" in listing.warnings.pop(1)
    assert "2 of plain's results" in listing.warnings[0] and "not applied: region" in listing.warnings[1]
    assert "1 undated result(s): since" in listing.warnings[2]


def test_a_native_filter_and_a_guessed_language_need_no_warning():
    engine = Fake("able", filters=frozenset({Filter.SINCE})).engine
    found = Found([Hit("https://a.com/")])
    assert hits.cleaned(found, engine, options_for("蝙蝠", since="day")).warnings == []
    assert hits.cleaned(found._replace(unapplied=engine.filters), engine, options_for(since="day")).warnings


def test_pages_of_text_keep_the_passage_that_matches_and_cuts_are_told():
    text = "Filler about nothing much. " * 300 + "The bulldog bat calls at 140 decibels. " + "More filler. " * 300
    found = Found([Hit("https://a.com/", "A", text)], summary="word " * 100)
    for truncate, most in ((0, 1000), (80, 80)):
        listing = hits.cleaned(found, PLAIN, options_for("how many decibels is a bulldog bat", truncate=truncate))
        assert "140 decibels" in listing.items[0].snippet and len(listing.items[0].snippet) <= most
    assert len(listing.summary) <= 80 and "rest was cut" in listing.warnings[0]


ODD = st.none() | st.integers() | st.text() | st.text(max_size=20).map("https://a.com/{}".format)


@given(st.lists(st.builds(Hit, ODD, ODD, ODD, ODD)))
def test_whatever_a_vendor_sends_the_items_are_well_formed(odd):
    items = hits.cleaned(Found([*odd, Hit("https://b.com/")]), PLAIN, options_for()).items
    assert 1 <= len(items) == len({item.url for item in items}) <= 8
    assert all(item.url.startswith("https://") and "\n" not in item.url + item.title + item.snippet for item in items)


def test_a_servers_own_count_replaces_the_setting_but_not_the_callers():
    engine = Fake("server", own_count=12).engine
    found = Found([Hit(f"https://a.com/{n}") for n in range(15)])
    assert hits.query_for(engine, options_for()).count == len(hits.cleaned(found, engine, options_for()).items) == 12
    assert hits.query_for(engine, options_for(max_results=3)).count == 3


def test_each_snippet_keeps_the_anchor_that_it_came_with():
    found = [
        Hit("https://a.com/api#open", "API", "Opens it."),
        Hit("https://a.com/api#close", "API", "Closes it, and frees the handle."),
        Hit("https://a.com/api#top", "API", "Opens it."),
        Hit("https://a.com/api#close:~:text=frees", "API", "Closes."),
    ]
    items = hits.cleaned(Found(found), PLAIN, options_for()).items
    assert [(item.url, item.snippet) for item in items] == [(hit.url, hit.text) for hit in found[:2]]


def test_a_long_query_is_cut_between_words():
    assert hits.query_for(PLAIN, options_for("how do the bulldog bats hunt")).text == "how do the bulldog"
