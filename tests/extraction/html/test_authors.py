"""An article's author is the one that the page both declares and shows, or none."""

import pytest

from echolocate.extraction.formats.html.extract import extract_html
from tests.extraction.html.test_published import HEADLINE, TEXT, linked

META = '<meta property="og:type" content="article"><meta name="author" content="{}">'


def by(author):
    return {"@type": "NewsArticle", "author": author}


@pytest.mark.parametrize(
    ("head", "author"),
    [
        (linked(by({"name": "Ann Roy"})), "Ann Roy"),
        (linked(by(["Ann Roy", {"name": "Bo Lind"}])), "Ann Roy, Bo Lind"),
        (linked({"@graph": [by({"@id": "#a"}), {"@id": "#a", "name": "Ann Roy"}]}), "Ann Roy"),
        (META.format("Ann Roy"), "Ann Roy"),
        (META.format("webmaster"), ""),
        (META.format("The Post") + '<meta property="og:site_name" content="The Post">', ""),
        (linked([by("Ann Roy"), by("Bo Lind")]), ""),
        (linked({"@type": "Review", "author": "Ann Roy"}), ""),
        (linked(by([7, None, {"name": []}])), ""),
    ],
)
def test_author(head, author):
    html = f"{head}<article>{HEADLINE}<div>By Ann Roy and Bo Lind, The Post</div>{TEXT}</article>"
    assert extract_html(html).author == author
