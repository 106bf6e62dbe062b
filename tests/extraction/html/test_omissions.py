"""What a document says it left out. The pages are synthetic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate.core.document import Omission
from echolocate.extraction.convert import read_response
from echolocate.extraction.formats.html.extract import extract_html
from tests.extraction.html.test_selection import NEWS, site

SITE = "https://example.com"
TEXT = "".join(f"<p>{text}</p>" for text in NEWS["en"])
ARTICLE = '<meta property="og:type" content="article">'


def read(body, path="/news/bridge", head=ARTICLE, text=TEXT):
    return extract_html(
        site(f"<article><h1>Harbour bridge</h1>{text}{body}</article>", "Harbour bridge", head), SITE + path
    )


def pager(*links):
    return "<div>" + " ".join(f'<a href="{target}">{text}</a>' for text, target in links) + "</div>"


@pytest.mark.parametrize(
    ("path", "links", "following", "count"),
    [
        ("/n/81234.html", [("2", "81234_2.html"), ("3", "81234_3.html")], "/n/81234_2.html", 2),
        ("/n/81234_2.html", [("1", "81234.html"), ("3", "81234_3.html")], "/n/81234_3.html", 1),
        ("/n/81234.html", [("下一页", "81234_2.html")], "/n/81234_2.html", None),
        ("/n/81234_2.html", [("下一页", "81234_3.html")], "/n/81234_3.html", None),
        ("/n/t81234.html", [("2", "t81234_1.html"), ("3", "t81234_2.html")], "/n/t81234_1.html", 2),
        ("/n/other-name", [("2", "p_2.html"), ("3", "p_3.html"), ("下一页", "p_2.html")], "/n/p_2.html", 2),
        ("/a", [("Next page", "?page=1")], "/a?page=1", None),
        ("/bridge/", [("2", "/bridge/2/")], "/bridge/2/", 1),
        ("/a?id=7", [("Next »", "?id=7&page=2")], "/a?id=7&page=2", None),
        ("/a?page=2", [("1", "?page=1"), ("3", "?page=3"), ("Last", "?page=9")], "/a?page=3", 7),
        ("/a", [(n, f"?page={n}") for n in range(2, 11)], "/a?page=2", None),
        ("/v.php?t=5", [("2", "?t=5&sid=ab12&start=15"), ("3", "?t=5&start=30")], "/v.php?t=5&sid=ab12&start=15", 2),
        ("/t-81-1-1.html", [("2", "t-81-2-1.html"), ("... 40", "t-81-40-1.html")], "/t-81-2-1.html", 39),
        ("/f.php?tid=8", [("2", "?tid=8&extra=&page=2")], "/f.php?tid=8&extra=&page=2", 1),
        ("/t7.html", [("2", "t7-s15.html"), ("3", "t7-s30.html"), ("Next", "t7-s15.html")], "/t7-s15.html", 2),
        ("/t7-s15.html", [("1", "t7.html"), ("3", "t7-s30.html"), ("Next", "t7-s30.html")], "/t7-s30.html", 1),
        ("/lamps", [("2", "?_pgn=2&rt=nc"), ("3", "?_pgn=3&rt=nc")], "/lamps?_pgn=2&rt=nc", 2),
    ],
)
def test_further_pages_are_named(path, links, following, count):
    assert read(pager(*links), path).omitted == (Omission("pages", count, SITE + following),)


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("/manual/intro.html", "install.html"),
        ("/manual/chapter-1.html", "chapter-2.html"),
        ("/post/123", "/post/124"),
        ("/?p=123", "/?p=124"),
        ("/bridge/", "/bridge/comment-page-2/"),
        ("/2024/bridge/", "/page/2/"),
        ("/a?page=3", "/a?page=2"),
    ],
)
@pytest.mark.parametrize("text", ["Next", "下一页"])
def test_another_document_is_no_further_page(path, target, text):
    assert read(f'<a rel="next" href="{target}">{text}</a>', path).omitted == ()


@pytest.mark.parametrize("target", ["/news/2024_81234_2.shtml", "/read?after=c9f"])
@pytest.mark.parametrize(
    "link",
    [
        '<div><a href="{}">下一页</a></div>',
        """<div><a onclick="javascript:location.href='{}';">下一页</a></div>""",
        '<div class="page-nav"><a href="{}">Next page »</a></div>',
    ],
)
def test_a_next_page_at_the_end_of_the_text_counts_whatever_its_address(link, target):
    assert read(link.format(target), "/copy").omitted == (Omission("pages", None, SITE + target),)


def test_a_pager_that_counts_its_pages_in_words_is_believed():
    document = read('<div>Page 1 of 9 <a rel="next" href="/a/2">Next</a></div>', "/a")
    assert document.omitted == (Omission("pages", 8, f"{SITE}/a/2"),)


def test_a_next_chapter_that_the_text_cites_by_number_is_no_further_page():
    assert read(pager(("12", "ch-perl.html"), ("next", "ch-perl.html")), "/ch-strings.html").omitted == ()


def test_a_manuals_next_chapter_is_no_further_page_whatever_its_link_says():
    assert read('<div><a accesskey="N" href="http2.html">下一页</a></div>').omitted == ()


@pytest.mark.parametrize(
    "control",
    [
        "<div><button>Load more</button></div>",
        '<div><a href="javascript:;">下一页</a></div>',
        "<div>点击加载更多</div>",
    ],
)
def test_a_script_may_hold_further_pages(control):
    assert read(control).omitted == (Omission("pages"),)


@pytest.mark.parametrize(
    ("markup", "omission"),
    [
        ("""<script>document.write('<a href="./P01.doc">Form</a>')</script>""", ("attachment", None, "/n/P01.doc")),
        (
            """<script>var f="<a href=\\"./P02.xlsx\\">List</a>"; if (f) document.write(f)</script>""",
            ("attachment", None, "/n/P02.xlsx"),
        ),
        ('<script>showVsbpdfIframe("/local/A.pdf", "100%")</script>', ("file", None, "/local/A.pdf")),
        ('<div pdfsrc="/upload/B.pdf"></div>', ("file", None, "/upload/B.pdf")),
        ('<script>createPageHTML(5, 0, "t81234", "html");</script>', ("pages", 4, "/n/t81234_1.html")),
        ('<script>createPageHTML(1, 0, "t81234", "html");</script>', None),
        ("""<script>document.write('<a href="/ad.html">Sale</a>')</script>""", None),
    ],
)
def test_what_a_line_of_script_would_write_is_named(markup, omission):
    expected = (Omission(*omission[:2], SITE + omission[2]),) if omission else ()
    assert read(f"<div>{markup}</div>", "/n/t81234.html").omitted == expected


def test_a_count_that_links_to_a_comment_is_no_pager():
    assert read(pager(("2", "?do=find&comment=551"))).omitted == ()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["/", "?", "&", "page=", "_", "-", "2", "9" * 12, ".html", "[", "//", "#"]), max_size=8)
)
def test_any_pager_link_is_borne(pieces):
    address = "".join(pieces)
    for omission in read(pager(("2", address), ("Next", address)), f"/{address[::-1]}").omitted:
        assert omission.url.startswith("https://") and (omission.count is None or omission.count > 0)


@pytest.mark.parametrize(
    ("markup", "omitted"),
    [
        ('<iframe src="/chart"></iframe>', [Omission("frame", url=f"{SITE}/chart")]),
        ('<embed src="/a.pdf">', [Omission("file", url=f"{SITE}/a.pdf")]),
        ('<iframe src="/pdfjs/viewer.html?file=%2Fa.pdf"></iframe>', [Omission("file", url=f"{SITE}/a.pdf")]),
        ('<video controls><source src="/a.mp4"></video>', [Omission("video", url=f"{SITE}/a.mp4")]),
        ('<iframe src="//player.example.com/1"></iframe>', [Omission("video", url="https://player.example.com/1")]),
        ('<video autoplay muted loop src="/a.mp4"></video>', []),
        ('<iframe src="https://ads.example.com/1"></iframe><iframe src="/t" width="1" height="1"></iframe>', []),
        ('<div class="gate"><p>Subscribe now to continue reading.</p></div>', [Omission("paywall")]),
        ("<div>订阅后继续阅读</div>", [Omission("paywall")]),
        ("<div>Subscribe to our newsletter</div>", []),
    ],
)
def test_what_the_text_embeds_or_withholds(markup, omitted):
    assert list(read(markup).omitted) == omitted


def test_a_declared_paywall_counts_beside_a_teaser_only():
    head = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>'
    assert read("", head=head).omitted == (Omission("paywall"),)
    long = "".join(f"<p>{n}. {text}</p>" for n in range(9) for text in NEWS["en"])
    assert read("", head=head, text=long).omitted == ()


@pytest.mark.parametrize(
    ("markup", "kind"), [('<iframe src="/x.html"></iframe>', "frame"), ('<object data="/x.pdf">', "file")]
)
@pytest.mark.parametrize("heading", ["<h1>Annual report</h1>", ""])
def test_a_page_that_is_only_a_frame_gives_its_address(heading, markup, kind):
    html = f"<title>Annual report</title>{heading}{markup}<script></script>"
    document = read_response(html.encode(), SITE, 200, {"content-type": "text/html"}, False)
    [omission] = document.omitted
    assert omission.kind == kind and omission.url in document.content and document.notes


def test_attachments_keep_their_links_and_a_cited_file_is_none():
    files = '<li><a href="/a.xlsx">名单.xlsx</a><li><a href="/down?id=2">反映表.doc</a>'
    text = "".join(f"<p>{text}</p>" for text in NEWS["zh"]) + f'<p>{NEWS["zh"][0]}<a href="/b.pdf">原文</a>可查。</p>'
    document = read(f'<div class="x"><span>附件下载：</span><ul>{files}</ul></div>', text=f"<div>{text}</div>")
    assert document.omitted == tuple(Omission("attachment", url=SITE + path) for path in ("/a.xlsx", "/down?id=2"))
    assert f"附件下载：\n\n- [名单.xlsx]({SITE}/a.xlsx)\n- [反映表.doc]({SITE}/down?id=2)" in document.content


@pytest.mark.parametrize(
    "template",
    [
        '<ol id="comments">{}</ol>|<li class="comment"><b>{name}</b><time>May 1, 2024</time><p>{text}</p></li>',
        '<div class="x1"><h3>6 comments</h3>{}</div>|<div class="x2"><div>{name} 2024-05-01</div><p>{text}</p></div>',
    ],
)
@pytest.mark.parametrize("text", [TEXT, f"<p>{NEWS['en'][0]}</p>"], ids=["long", "short"])
def test_an_articles_comments_are_left_out_and_counted(template, text):
    section, comment = template.split("|")
    comments = "".join(comment.format(name=f"reader{n}", text=said * 2) for n, said in enumerate(NEWS["de"]))
    document = read(section.format(comments), text=f"<div>{text}</div>")
    assert NEWS["en"][0] in document.content and "Stadtrat" not in document.content
    assert document.omitted == (Omission("comments", 6),)


def test_comments_that_a_script_would_fetch_have_the_pages_address():
    head = '<script type="application/ld+json">{"@type": "NewsArticle", "commentCount": 41}</script>'
    form = '<div id="comments"><h3>Leave a reply</h3><form><p>Your address will not be published.</p></form></div>'
    assert read(form, head=head).omitted == (Omission("comments", 41, f"{SITE}/news/bridge"),)
    assert read(form).omitted == ()


def test_a_label_offers_files_whose_links_do_not_name_them():
    files = '<li><a href="/download?id=7">项目名单</a><li><a href="/P2026.xlsx">资金分配表</a>'
    document = read(f"<div><b>相关文件下载</b><ul>{files}</ul></div>")
    assert [one.url for one in document.omitted] == [f"{SITE}/download?id=7", f"{SITE}/P2026.xlsx"]


def test_a_notice_that_is_pictures_of_its_pages_says_so():
    pictures = '<p><img src="/W1.png"></p><p><img src="/logo.png"></p><p><img src="/W2.png" width="20"></p>'
    assert read(pictures, text="<p>各有关单位：现将名单公布如下。</p>").omitted == (
        Omission("images", url=f"{SITE}/W1.png"),
    )
    assert read(pictures).omitted == ()
