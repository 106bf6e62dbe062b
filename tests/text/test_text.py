"""Dates, URLs, cleaning and masking."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import UsageError
from echolocate.text.clean import one_line, plain
from echolocate.text.dates import iso_date
from echolocate.text.language import language_of
from echolocate.text.secrets import Mask
from echolocate.text.urls import host_of, identity, site_of, web_url, within

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2025-05-30T23:35:24+08:00", "2025-05-30"),
        ("2025-4-24", "2025-04-24"),
        ("2025年4月24日 10:00", "2025-04-24"),
        ("Tue, 11 Mar 2025 17:00:00 GMT", "2025-03-11"),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10"),
        ("September 9, 2023", "2023-09-09"),
        ("20240229", "2024-02-29"),
        (1743445840, "2025-03-31"),
        (1743445840000, "2025-03-31"),
        ("6 days ago", "2026-03-04"),
        ("3小时前", "2026-03-10"),
        *((unknown, None) for unknown in ("1970-01-01T08:00:00+08:00", "01/02/2024", "2025-02-30", "N/A", None, 0)),
    ],
)
def test_dates(written, day):
    assert iso_date(written, NOW) == day


@given(st.dates(date(1971, 1, 1)), st.sampled_from(["%Y-%m-%d", "%Y/%m/%d 10:00", "%b %d, %Y", "%d %B %Y"]))
def test_a_written_date_is_read_back(day, form):
    assert iso_date(day.strftime(form)) == day.isoformat()


@given(st.text() | st.floats() | st.integers())
def test_anything_gives_a_date_or_none(value):
    assert (day := iso_date(value)) is None or date.fromisoformat(day)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.com/a b\r\n", "https://example.com/a b"),
        ("<HTTP://Example.com>", "http://Example.com"),
        ("example.com:8443/x", "https://example.com:8443/x"),
        ("//example.com", "https://example.com"),
        ("https:/example.com", "https://example.com"),
    ],
)
def test_urls_as_typed(typed, url):
    assert web_url(typed) == url


@pytest.mark.parametrize("typed", ["", "how to cook", "ftp://a.com", "C:\\a.html", "/etc/hosts", "./a.html", "a.com:x"])
def test_what_is_no_web_address(typed):
    with pytest.raises(UsageError):
        web_url(typed)


@pytest.mark.parametrize("typed", ["http://me:sec/ret@host/", "me:secret@host/", "ftp://host/?key=secret"])
def test_a_refused_address_keeps_its_secret(typed):
    with pytest.raises(UsageError) as raised:
        web_url(typed)
    assert "host" in str(raised.value) and "sec" not in str(raised.value)


@given(st.text() | st.text("htps:/.[]@a1#?% "))
def test_a_typed_url_is_http_or_refused(typed):
    try:
        url = web_url(typed)
    except UsageError:
        return
    assert host_of(url) and identity(url)


def test_sites_take_subdomains_and_nothing_that_only_looks_alike():
    sites = [site_of("site:*.Example.com"), site_of("https://例子.中国/x")]
    hosts = ["example.com", "a.b.example.com", "www.例子.中国", "notexample.com", "example.com.evil.net"]
    assert [within(host, sites) for host in hosts] == [True, True, True, False, False]


def test_one_page_has_one_identity():
    assert identity("http://www.a.com/x/?utm_source=b&p=1#top") == identity("https://a.com/x?p=1")
    assert identity("https://a.com/x?p=1") != identity("https://a.com/x?p=2")


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("<strong>Bats</strong> &amp; owls&#x27;\x04 ears", "Bats & owls' ears"),
        ("## Title\n**Bold** [link](https://a.com/x_(y)) ![logo](a.png)", "Title Bold link"),
        *((code, code) for code in ("vector<int> a<b", "the <div> tag", "f(**a, **b)", "fns[0](x)", "?a=1&copy=2;")),
    ],
)
def test_markup_goes_and_code_stays(raw, clean):
    assert one_line(plain(raw)) == clean


@given(st.text())
def test_a_line_has_no_control_character(text):
    assert not [letter for letter in one_line(plain(text, True)) if ord(letter) < 32 or 127 <= ord(letter) < 160]


@given(st.text("abc/+=-0123", min_size=8), st.text(), st.text())
def test_a_key_never_survives_masking(key, before, after):
    mask, text = Mask([key]), before + key + after
    assert key not in mask.message(text) and key not in mask.content(text) and len(mask.content(text)) == len(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("kubernetes ingress 配置", "zh"),
        ("東京の天気", "ja"),
        ("погода", "ru"),
        ("погода в Києві", "uk"),
        ("東京都 天気予報", "ja"),
        ("臺北 天氣預報", "zh"),
        ("café au lait", ""),
        ("the meaning of 道", ""),
    ],
)
def test_language(text, language):
    assert language_of(text) == language
