import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.errors import Failure, Kind, ReadFailed
from echolocate.reading.convert import MAX_TEXT_BYTES, Redirect, extract, from_markdown, read_response
from echolocate.reading.document import Link
from echolocate.reading.paging import view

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
def test_text_is_untouched(text, content_type):
    assert extract(text.encode(), URL, content_type).content == text


def test_markdown_has_a_title_and_absolute_links_outside_code():
    text = "# Guide\n\n[![b](i.png) next](../b_(c)) ![p](p.png) [top](#top) `[x](y)`\n\n```\n[z](z)\n```\n<https://a.example>"
    document = extract(codecs.BOM_UTF8 + text.encode(), URL, "text/markdown")
    assert document.title == "Guide"
    assert document.links == (Link("next", "https://example.com/b_(c)"), Link("https://a.example", "https://a.example"))


@pytest.mark.parametrize(
    ("body", "content_type", "name"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(3000), "text/html", "a PNG image (3 KB)"),
        (b"PK\x03\x04" + bytes(50), "application/zip", "a ZIP archive (application/zip, 54 bytes)"),
        (bytes(range(256)), "", "a binary file"),
    ],
)
def test_a_binary_file_is_one_line(body, content_type, name):
    content = extract(body, URL, content_type).content
    assert name in content
    assert "\n" not in content


def test_rss_is_a_list():
    feed = """<?xml version="1.0" encoding="gb2312"?><rss><channel><title>新闻 &mdash; R&D</title>
        <item><title>Vec&lt;T&gt; [new]</title><link>/1?a=1&b=2</link><pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate>
        <description><![CDATA[<p>One &amp; all.</p><p>Two.</p>]]></description></item></channel></rss>"""
    document = extract(feed.encode("gbk"), URL, "text/xml")
    assert document.content == (
        "# 新闻 — R&D\n\n- [Vec<T> \\[new\\]](https://example.com/1?a=1&b=2) (2026-03-03)\n  One & all. Two."
    )
    assert document.links == (Link("Vec<T> [new]", "https://example.com/1?a=1&b=2"),)


def test_atom_is_a_list_and_its_entities_are_not_expanded():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>&big;</title>
        <link rel="edit" href="/edit"/><link href="/2"/><updated>2026-01-02T00:00:00Z</updated></entry></feed>"""
    assert extract(feed.encode(), URL).content == "# Log\n\n- [&big;](https://example.com/2) (2026-01-02)"


def pdf(*pages, trailer=""):
    """A PDF with one page for each text. None is a page that is one picture."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for text in pages:
        picture = "600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        drawing = picture if text is None else f"BT /F 12 Tf 14 TL 50 700 Td ({text}) Tj ET"
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def test_a_pdf_is_known_by_its_bytes_and_read_by_page():
    document = extract(pdf("First words.", None, "# Last words."), URL, "text/html")
    assert document.content == (
        "## Page 1\n\nFirst words.\n\n## Page 2\n\n(No text on this page.)\n\n## Page 3\n\n\\# Last words."
    )
    assert document.notes[0].endswith("was not read: 2.")
    assert view(document, fragment="page=3", max_chars=100).content.startswith("## Page 3")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("body", "word"),
    [(pdf(None, None), "scanned"), (pdf("Secret", trailer=LOCK), "locked"), (b"%PDF-1.7\nnothing more", "damaged")],
    ids=["scanned", "locked", "damaged"],
)
def test_an_unreadable_pdf_says_why(body, word):
    with pytest.raises(Failure, match=word) as raised:
        read_response(body, URL, 200, {}, False)
    assert (raised.value.kind, raised.value.status) == (Kind.UNUSABLE, 200)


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
    data = json.dumps({"i18n": {"text": STORY}, "description": "A short teaser for the page, and no more than that."})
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
