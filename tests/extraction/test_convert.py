import codecs
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.core.document import Link
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.extraction.convert import Redirect, extract, from_markdown, read_response
from echolocate.extraction.format import MAX_TEXT_BYTES, Source
from echolocate.extraction.pictures import as_file
from tests.support.excerpt import view

URL = "https://example.com/docs/page"
CHINESE = "今天的天气很好，我们一起去公园散步，然后在湖边的餐厅吃了午饭。这是一个非常愉快的周末。"
JAPANESE = "今日はとても良い天気ですね。みんなで公園へ散歩に行きましょう。"


def page(text, head=""):
    return f"<html><head>{head}</head><body><p>{text}</p></body></html>"


def respond(html):
    return read_response(html.encode(), URL, 200, {"content-type": "text/html"}, False)


@pytest.mark.parametrize(
    ("text", "head", "codec", "content_type"),
    [
        (CHINESE + "𠮷€", '<meta charset="gb2312">', "gb18030", "text/html"),
        (CHINESE, '<meta charset="utf-8">', "gbk", 'text/html; Charset="GBK"'),
        (CHINESE, "", "gbk", "text/html"),
        (JAPANESE, '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "shift_jis", ""),
        (CHINESE, "", "utf-8-sig", "text/html; charset=gbk"),
        (CHINESE, "", "utf-16", ""),
        (CHINESE, "", "utf-8", "text/html; charset=nonsense"),
        ("“Déjà vu”, à côté, für 5 €.", "", "cp1252", "text/html; charset=iso-8859-1"),
    ],
)
def test_decodes_as_a_browser_does(text, head, codec, content_type):
    document = extract(page(text, head).encode(codec), URL, content_type)
    assert document.content.strip() == text
    assert not document.garbled


@pytest.mark.parametrize(
    ("codec", "label"), [("gbk", "utf-8"), ("utf-8", "latin1"), ("utf-8", "gbk"), ("gbk", "latin1")]
)
def test_wrongly_labelled_text_is_flagged(codec, label):
    document = extract(page(CHINESE * 3).encode(codec), URL, f"text/html; charset={label}")
    assert document.garbled
    assert "garbled" in document.notes[-1]


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ('{\n  "a":   "<b>[x](https://example.com)</b>"\n}\n', "application/json"),
        ('{"html": "<p>one  two</p>"}', "text/html"),
        ("# Title\r\n\r\n    indented *text*  \r\n", "text/markdown"),
        ("<!DOCTYPE html>\n<html><p>source</p></html>", "text/plain"),
        ("A PDF starts with %PDF-1.7, as is known.", ""),
        ("<?xml version='1.0'?>\n<a>  <b/></a>", "application/xml"),
        ("let x = 1;\n", "video/mp2t"),
        ("\x1b[31mred\x1b[0m\n", "text/plain"),
    ],
)
def test_text_is_untouched_but_for_the_ends_of_its_lines(text, content_type):
    assert extract(text.encode(), URL, content_type).content == text.replace("\r\n", "\n")


def test_a_few_rows_of_lost_emoji_are_not_garbled_text():
    assert not extract(((CHINESE * 5 + "\ufffd" * 6) * 4).encode(), URL, "text/plain").garbled


def test_markdown_has_a_title_and_absolute_links_outside_code():
    text = "# Guide\n\n[![b](i.png) next](../b_(c)) ![p](p.png) [top](#top) `[x](y)`\n\n```\n[z](z)\n```\n<https://a.example>"
    document = extract(codecs.BOM_UTF8 + text.encode(), URL, "text/markdown")
    assert document.title == "Guide"
    assert document.links == (Link("next", "https://example.com/b_(c)"), Link("https://a.example", "https://a.example"))


@pytest.mark.parametrize(
    ("body", "content_type", "name"),
    [
        (b"wOF2" + bytes(3000), "text/html", "a font (3 KB)"),
        (b"PK\x03\x04" + bytes(50), "application/zip", "a ZIP archive (application/zip, 54 bytes)"),
        (bytes(range(256)), "", "a binary file"),
    ],
)
def test_a_binary_file_is_a_failure_that_names_it(body, content_type, name):
    with pytest.raises(ReadFailed) as failure:
        extract(body, URL, content_type)
    assert name in str(failure.value)


def test_rss_is_a_list():
    feed = """<?xml version="1.0" encoding="gb2312"?><rss><channel><title>新闻 &mdash; R&D</title>
        <item><title>Vec&lt;T&gt; [new]</title><link>/1?a=1&b=2</link><pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate>
        <description><![CDATA[<p>One &amp; all.</p><p>Two.</p>]]></description></item></channel></rss>"""
    document = extract(feed.encode("gbk"), URL, "text/xml")
    assert document.content == (
        "# 新闻 — R&D\n\n- [Vec\\<T> [new]](https://example.com/1?a=1&b=2) (2026-03-03)\n  One & all. Two."
    )
    assert document.links == (Link("Vec<T> [new]", "https://example.com/1?a=1&b=2"),)


def test_atom_is_a_list_and_its_entities_are_not_expanded():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>&big;</title>
        <link rel="edit" href="/edit"/><link href="/2"/><updated>2026-01-02T00:00:00Z</updated></entry></feed>"""
    assert extract(feed.encode(), URL).content == "# Log\n\n- [&big;](https://example.com/2) (2026-01-02)"


def test_a_page_over_the_limit_is_refused():
    with pytest.raises(ReadFailed, match="20 MB"):
        extract(b"a" * (MAX_TEXT_BYTES + 1))


@pytest.mark.parametrize(
    "html",
    [
        page("", '<META HTTP-EQUIV="Refresh" CONTENT="0; URL=\'../new\'">'),
        page("This page has moved.", '<meta content="5;url=/new" http-equiv=refresh>'),
    ],
)
def test_a_meta_refresh_is_a_redirect(html):
    assert respond(html) == Redirect("https://example.com/new")


@pytest.mark.parametrize(
    "head",
    [
        '<meta http-equiv="refresh" content="600; url=/timeout">',
        '<meta http-equiv="refresh" content="0">',
        '<meta http-equiv="refresh" content="0; url=file:///notes.txt">',
        '<noscript><meta http-equiv="refresh" content="0; url=/nojs"></noscript>',
        '<!-- <meta http-equiv="refresh" content="0; url=/old"> -->',
    ],
)
def test_other_refreshes_are_ignored(head):
    assert respond(page("Live scores.", head)).content.strip() == "Live scores."


STORY = "The harbour froze early that year, and the ferries stayed in port until the middle of March. " * 4


@pytest.mark.parametrize(
    "script",
    [
        f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", "articleBody": STORY})}</script>',
        f'<script type="application/json">{json.dumps({"post": {"html": f"<b>Ice</b><p>{STORY}</p>"}})}</script>',
        f'<script>window.__INITIAL_STATE__={{"user":undefined,"note":{{"desc":"{STORY}"}}}};run()</script>',
    ],
    ids=["json-ld", "next", "state"],
)
def test_a_shell_gives_the_text_in_its_data(script):
    document = respond(f'<html><body><div id="root"></div>{script}</body></html>')
    assert STORY.strip() in document.content and "<p>" not in document.content
    assert "drawn by scripts" in document.notes[0]


def test_a_sites_furniture_does_not_pass_for_its_text():
    rule = json.dumps(["and", "or", "not"] * 30, indent=1)
    data = json.dumps(
        {"i18n": {"text": STORY}, "rule": rule, "description": "A short teaser for the page, and no more than that."}
    )
    with pytest.raises(Failure) as raised:
        respond(f'<div id="__next"></div><script type="application/json">{data}</script>')
    assert raised.value.kind == Kind.SCRIPT_ONLY


def test_a_cloud_readers_markdown_becomes_a_document():
    document = from_markdown("# Ice\n\nSee [more](/more).", url=URL, published="March 3, 2026")
    assert (document.title, document.published_at, document.url) == ("Ice", "2026-03-03", URL)
    assert document.links == (Link("more", "https://example.com/more"),)


@given(
    st.sampled_from([b"", b"<rss><item>", b"<html><script>", b"%PDF-", b"\xff\xfe", b"{"]),
    st.binary(max_size=200),
    st.sampled_from(["", "text/html", "text/plain; charset=utf-16", "image/png", "é;charset=\x00"]),
    st.sampled_from(["", URL, "http://[", "no url"]),
)
def test_any_bytes_give_text_or_a_failure(start, rest, content_type, url):
    try:
        assert read_response(start + rest, url, 200, {"content-type": content_type}, False).content.encode()
    except Failure as failure:
        assert failure.kind.concerns_page


@pytest.mark.parametrize("content_type", ["application/json", "application/ld+json", "text/markdown"])
def test_a_quoted_charset_declares_nothing(content_type):
    text = f'["<meta charset=gbk>", "{CHINESE}"]'
    assert extract(text.encode(), URL, content_type).content == text
    assert extract(text.encode("gbk"), URL, f"{content_type}; charset=gbk").content == text


def test_typescript_is_told_from_the_video_that_shares_its_label():
    source = f'export const a = "{CHINESE}";'
    assert extract(source.encode(), URL, "video/mp2t").content == source
    with pytest.raises(ReadFailed, match="binary"):
        extract(b"G@\x00\x10" + b"\xff" * 184, URL, "video/mp2t")


@pytest.mark.parametrize(
    ("name", "content_type", "is_source"),
    [
        ("a", "text/x-python", True),
        ("setup.PY?raw=1", "text/plain", True),
        ("Dockerfile", "", True),
        ("robots.txt", "text/plain", True),
        ("README.md", "text/plain", False),
        ("llms.txt", "text/plain", False),
        ("next.js", "text/markdown", False),
        ("", "text/plain", False),
    ],
)
def test_comments_in_source_are_no_headings(name, content_type, is_source):
    document = extract(b"# First\n\nx = a[0](b)\n\n" * 20, f"https://example.com/{name}", content_type)
    found = [document.title, document.links, view(document, max_chars=100).outline]
    assert list(map(bool, found)) == [not is_source] * 3


def test_markdown_with_bare_carriage_returns_has_its_title():
    text = "# Guide\r\rSome words.\r"
    document = extract(text.encode(), URL, "text/markdown")
    assert (document.title, document.content) == ("Guide", "# Guide\n\nSome words.\n")


def test_a_refresh_header_is_a_redirect():
    outcome = read_response(b"Moved", URL, 200, {"refresh": '0; url="/new?a=1&copy=2"'}, False)
    assert outcome == Redirect("https://example.com/new?a=1&copy=2")
    assert read_response(b"Scores", URL, 200, {"refresh": "30"}, False).content == "Scores"


def test_a_frameset_lists_its_frames():
    document = respond('<frameset><frame src="a b.html"><frame src="about:blank"><frame src="/main"></frameset>')
    assert document.content == "- <https://example.com/docs/a%20b.html>\n- <https://example.com/main>"
    assert len(document.links) == 2 and "frames" in document.notes[0]


def test_a_shell_gives_the_text_that_next_js_streams():
    paragraph = ["$", "p", None, {"children": ["Never run ", ["$", "code", None, {"children": "rm"}], f". {STORY}"]}]
    teaser = ["$", "meta", "1", {"content": "A teaser. " * 30}]
    long = f"{CHINESE}\n{CHINESE}"
    stream = f'1:I[7,[],""]\n2:T{len(long.encode()):x},{long}3:{json.dumps([paragraph, teaser])}\n'
    chunks = (json.dumps([1, stream[at : at + 90]]) for at in range(0, len(stream), 90))
    document = respond("<body>" + "".join(f"<script>self.__next_f.push({chunk})</script>" for chunk in chunks))
    assert document.content == f"{long}\n\nNever run rm. {STORY.strip()}"


def test_one_file_in_gzip_is_read_and_anything_else_in_it_is_refused():
    packed = gzip.compress(b"# Tides\n\nHigh at noon.")
    assert extract(packed, "https://example.com/NEWS.md.gz", "application/gzip").title == "Tides"
    for body, cause in [
        (packed[:-9], "damaged"),
        (gzip.compress(packed), "archive"),
        (gzip.compress(bytes(999)), "archive"),
        (gzip.compress(b"a" * 21_000_000), "MB"),
    ]:
        with pytest.raises(ReadFailed, match=cause):
            extract(body)


def test_an_empty_download_is_not_taken_for_a_page_that_a_browser_must_draw():
    with pytest.raises(Failure, match="The file is empty"):
        as_file(Source(b"", "https://example.com/chart.png", "image/png"))
