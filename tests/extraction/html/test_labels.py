"""Each passage of a page knows the headings, terms, headers and lead-ins that it lies under."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate.extraction.formats.html.extract import extract_html, parse
from echolocate.extraction.formats.html.markdown import write_markdown
from echolocate.extraction.formats.html.page import Post

URL = "https://example.com/page"


def directive(name):
    rows = f"<tr><th>Syntax:<td><code><b>{name}</b></code><tr><th>Default:<td>off"
    return f"<a name={name}></a><div><table>{rows}</table></div>"


def over(text, labels, words):
    at = text.index(words)
    return [(label.kind, text[label.start : label.end].strip()) for label in labels if label.end <= at < label.until]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h1>A</h1><h2>B</h2><p>b<h2>C</h2><p>here", [("heading", "# A"), ("heading", "## C")]),
        ("<h3>A</h3><div class=note><h3>Note</h3><p>n</div><p>here", [("heading", "### A")]),
        ("<dl><dt>A<dd>a<dt>B<dt>C<dd><p>c<p>here</dl>", [("term", "**B**\n**C**")]),
        ("<dl><dt>A<dd><dt>B<dd>here</dl>", [("term", "**B**")]),
        ("<dl><dt>A<dd>a</dl><p>here", []),
        ("<dl><dt>A<dd>a<dl><dt>B<dd>here</dl></dl>", [("term", "**A**"), ("term", "**B**")]),
        ("<dl><dt>A<dd>a<dl><dt>B<dd>b</dl><p>here</dl>", [("term", "**A**")]),
        ("<dl><dt class=sig>f(<em>*args</em>)<a href=#f>¶</a><dd>here</dl>", [("term", "**`f(*args)`**")]),
        ("<p><b>A</b><a name=a></a><p><b>B</b><p>b<a name=c></a><p><b>C</b><p>c<p>here", [("term", "**C**")]),
        ("<p>Not supported:<ul><li>a<li>b<ul><li>here</ul></ul>", [("lead-in", "Not supported:"), ("lead-in", "- b")]),
        ("<p>Never run:<pre>here</pre>", [("lead-in", "Never run:")]),
        ("<p>Never run:<pre>a</pre><p>here", []),
        ("<p><b>Linux</b><p>a.<p>b.<p><b>Windows</b><pre>c</pre><p>d.<p>here", [("title", "**Windows**")]),
        ("<p><b>Note</b><p>a.<p>here", []),
        ('<div class="admonition"><p>Warning<p>a.<p>here</div>', [("title", "> Warning")]),
        ("<div class=plan><p>Free<p>a.</div><div class=plan><p>Team<p>b.<p>here</div>", [("title", "Team")]),
        (
            "<div class=top><p><a id=f>f</a> :: Int<p>a.</div><div class=top><p><a id=g>g</a> :: Int<p>here</div>",
            [("term", "g :: Int")],
        ),
        (
            "<div><label class=sd-tab-label>A</label><div>a</div><label class=sd-tab-label>B</label><div>here",
            [("title", "B")],
        ),
        ("<div class=zone data-pivot=java><p>a.<p>here</div>", [("title", "For java:")]),
        (
            f"{directive('berth')}<p>Sets the berth.{directive('tide')}<p>Sets the tide.<p>here",
            [("term", "|  |  |\n| --- | --- |\n| Syntax: | **`tide`** |\n| Default: | off |")],
        ),
        (f"<h2>A</h2><div>{'<div class=field><h3>B</h3><p>b.</div>' * 3}</div><p>here", [("heading", "## A")]),
        (
            "<h2>A</h2><table><tr class=heading><td colspan=2><h2>B</h2><tr><th>C<th>D<tr><td>here<td>1</table>",
            [("heading", "## B"), ("header", "| C | D |\n| --- | --- |")],
        ),
        (
            "<table><caption>In tonnes</caption><tr><th>A<th>B<tr><td colspan=2>East<tr><td>here<td>1</table>",
            [("caption", "In tonnes"), ("header", "| A | B |\n| --- | --- |"), ("lead-in", "| East |  |")],
        ),
    ],
)
def test_what_a_passage_lies_under(html, expected):
    document = extract_html(html, whole_page=True)
    assert over(document.content, document.labels, "here") == expected


def test_a_reader_sees_where_a_definition_ends():
    html = "<dl><dt id=a>A<dd><p>one<p>two<dl><dt>B<dd>three</dl></dl><h2 id=next>Next</h2>"
    document = extract_html(html, whole_page=True)
    assert document.content == "**A**\n: one\n\n  two\n\n  **B**\n  : three\n\n## Next"
    assert [label.anchor for label in document.labels] == ["a", "", "next"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div class=note><h3>Note</h3><p>a.</div><p>b.", "> ### Note\n>\n> a.\n\nb."),
        ("<details><summary>Windows</summary><p>a.</details><p id=b>b.", "Windows\n\na.\n\n---\n\nb."),
        ("<details><summary>Windows</summary><p>a.</details><h2>B</h2>", "Windows\n\na.\n\n## B"),
        (
            "<section><span class=rightside><span class=since>1.7.0</span> · source</span>"
            "<h4 class=code-header>fn moor()<span class=notable-traits>Tooltip</span></h4></section>",
            "#### fn moor() (since 1.7.0)",
        ),
        (
            "<section><a class=rightside href=/s>Source</a><h4 class=code-header>fn tie()</h4></section>",
            "#### fn tie()",
        ),
        (
            "<table><tr><th>Item<th>Budget<tr><td>Rope<td rowspan=2>300<tr><td>Tar</table>",
            "| Item | Budget |\n| --- | --- |\n| Rope | 300 (shared by 2 rows) |\n| Tar | 300 (shared by 2 rows) |",
        ),
        ('<h3>keel <abbr class="icon icon-deprecated"></abbr></h3>', "### keel (deprecated)"),
        (
            "<div class=summary-table><div class=table-header>Method</div><div class=table-header>Use</div>"
            "<div><code><a href=#m>moor</a>(int a,\n int b)</code></div><div>Ties up.</div></div>",
            "| Method | Use |\n| --- | --- |\n| `moor(int a, int b)` | Ties up. |",
        ),
        (
            "<table><tr><td><code>a</code><td>first<tr><td><code>b</code><td>second</table>",
            "|  |  |\n| --- | --- |\n| `a` | first |\n| `b` | second |",
        ),
    ],
)
def test_the_text_alone_shows_what_belongs_together(html, expected):
    document = extract_html(html, URL, whole_page=True)
    assert document.content == expected
    assert "b" not in document.anchors or document.content[document.anchors["b"] :] == "b."


def test_chosen_text_keeps_the_signature_before_it():
    page, _ = parse("<p>Intro.<div class=member-signature>void moor()</div><div>Ties up.</div>", URL)
    assert write_markdown(page, [0, 2], URL).text == "Intro.\n\n**void moor()**\n\nTies up."


def test_a_heading_in_a_post_ends_with_it():
    page, _ = parse("<div><h2>Mine</h2><p>one</div><div><p>two</div>", URL)
    page.posts = [Post(0, 2, [("ann", 0, "")]), Post(2, 3, [("bo", 0, "")])]
    markdown = write_markdown(page, range(3), URL)
    assert over(markdown.text, markdown.labels, "one") == [("post", "ann"), ("heading", "## Mine")]
    assert over(markdown.text, markdown.labels, "two") == [("post", "bo")]


def test_links_within_the_page_have_no_address():
    html = "<p><a href=#a>one</a> <a href=/page#b>two</a> <a href=#/guide>route</a>"
    assert extract_html(html, URL, whole_page=True).content == f"one two [route]({URL}#/guide)"


TAGS = "aside b blockquote caption dd details div dl dt h1 h2 li ol p pre summary table td th tr ul".split()
FRAGMENTS = st.sampled_from([*(f"<{tag} id=a>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), *["word:"] * 20])


@settings(max_examples=300)
@given(st.lists(FRAGMENTS, min_size=10, max_size=50).map("".join))
def test_labels_nest_and_cover_whole_lines(html):
    document = extract_html(html, whole_page=True)
    text, around = f"\n{document.content}\n", []
    for label in document.labels:
        assert label.start < label.end <= label.until
        assert text[label.start] == text[label.end + 1] == text[label.until + 1] == "\n"
        around = [outer for outer in around if outer.until > label.start]
        assert all(outer.end < label.start and label.until <= outer.until for outer in around)
        around.append(label)
