import pytest

from tests.support.reader import ARTICLE, PROSE

PAPER = f"""<html><head><title>Echoes</title></head><body><nav>Report an issue</nav><article class="ltx_document">
<h1>Echoes</h1><p>{PROSE * 2}</p></article></body></html>"""
FACTS = """<div class="metatable"><table>
<tr><td class="tablecell label">Report&nbsp;number:</td><td class="tablecell jref">BAT-26-1</td></tr>
<tr><td class="tablecell label">Journal&nbsp;reference:</td><td class="tablecell jref">Night 4 (2026)</td></tr>
</table></div>"""


async def test_an_abstract_with_each_fact_under_its_own_label(read, web):
    cited = {"title": "Echoes", "author": "The Bat Group", "date": "2026/01/05", "abstract": "We time a &lt; b."}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in cited.items())
    web.on("/abs/2601.00001", f"<html><head>{head}</head><body>Bibliographic tools {FACTS}</body></html>")
    result = await read("https://arxiv.org/abs/2601.00001v2")
    assert (result.title, result.published_at) == ("Echoes", "2026-01-05")
    assert result.content.split("\n\n")[1:6] == [
        *("Authors: The Bat Group", "Report number: BAT-26-1", "Journal reference: Night 4 (2026)"),
        *("## Abstract", "We time a < b."),
    ]
    assert [link.url for link in result.links] == ["https://arxiv.org/pdf/2601.00001v2"]


@pytest.mark.parametrize(("path", "warnings"), [("html/2601.00001", 0), ("pdf/2601.00001.pdf", 1)])
async def test_a_paper_comes_from_its_html(read, web, path, warnings):
    web.on("/html/2601.00001", PAPER)
    result = await read(f"https://arxiv.org/{path}")
    assert result.content == f"# Echoes\n\n{(PROSE * 2).strip()}"
    assert len(result.warnings) == warnings


async def test_a_paper_without_html_is_read_as_asked(read, web):
    web.on("/pdf/hep-th/9901001", ARTICLE)
    assert (await read("https://arxiv.org/pdf/hep-th/9901001")).title == "Bats"
    assert [request.path for request in web.requests] == ["/html/hep-th/9901001", "/pdf/hep-th/9901001"]
