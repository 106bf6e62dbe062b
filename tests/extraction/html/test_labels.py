"""Each passage of a page knows the headings, terms, headers and lead-ins that it lies under."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate.extraction.formats.html.extract import extract_html, parse
from echolocate.extraction.formats.html.markdown import write_markdown
from echolocate.extraction.formats.html.page import Post

URL = "https://example.com/page"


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
