"""What a page shows otherwise than its markup says. The pages are synthetic."""

import pytest

from tests.extraction.html.test_markdown import markdown

WHOLE = "| Port | Depth | Fee |\n| --- | --- | --- |\n| Leith | 9 | 40 |\n| Hull | 11 | 55 |"
HEADER = "<thead><tr><th>Port<th>Depth<th>Fee{}</thead>"
ROWS = "<tr><td>Leith<td>9<td>40<tr><td>Hull<td>11<td>55"
NAMES = "<tr><th>Port<tr><td>Leith<tr><td>Hull"
FIGURES = "<tr><th>Depth<th>Fee<tr><td>9<td>40<tr><td>11<td>55"


@pytest.mark.parametrize(
    "html",
    [
        f"<div><table>{HEADER.format('')}</table></div>\n<div><div></div><table>{ROWS}</table></div>",
        f'<table class="grid--fixed-left">{NAMES}</table><div><table>{FIGURES}</table></div>',
        f'<div class="frozen"><table>{NAMES}</table></div><div><table>{FIGURES}</table></div>',
    ],
)
def test_a_table_that_is_split_for_scrolling_is_one_table(html):
    assert markdown(html) == WHOLE


def test_a_header_may_have_a_cell_over_the_scroll_bar():
    text = markdown(f"<table>{HEADER.format('<th>')}</table><table>{ROWS}</table>")
    assert text.startswith("| Port | Depth | Fee |  |\n| --- | --- | --- | --- |\n| Leith | 9 | 40 |")


@pytest.mark.parametrize(
    "html",
    [
        f"<table>{NAMES}</table><table>{FIGURES}</table>",
        f'<table class="frozen">{NAMES}</table>Other ports<table>{FIGURES}</table>',
        f'<table class="frozen">{NAMES}<tr><td>Wick</table><table>{FIGURES}</table>',
        f"<table><tr><th>A<th>B<th>C</table><table>{FIGURES}</table>",
    ],
)
def test_tables_that_only_follow_each_other_stay_apart(html):
    assert markdown(html).endswith("\n\n| Depth | Fee |\n| --- | --- |\n| 9 | 40 |\n| 11 | 55 |")


def test_a_frozen_copy_of_a_column_is_not_joined_on():
    assert markdown(f'<table class="frozen">{NAMES}</table><table>{HEADER.format("")}{ROWS}</table>').endswith(WHOLE)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p><kbd>F</kbd><kbd>Tab</kbd></p>", "`F Tab`"),
        ('<p>Rated<span role="img" aria-label="4 out of 5 stars">★★★★★</span></p>', "Rated 4 out of 5 stars"),
        ('<link href="//redditstatic.example/a.css"><b class="score dislikes">8 points</b> 9 points', "9 points"),
        ('<p class="notable-traits">Loyal</p><p class="score likes">9 likes</p>', "Loyal\n\n9 likes"),
        ('<p>Go <span role="img" aria-label="rocket">🚀</span></p>', "Go 🚀"),
        ("""<a href="javascript:;" onclick="window.open('/f.doc')">Form</a>""", "[Form](https://example.com/f.doc)"),
        ("""<a href="#" onclick="window.open('/f?id=' + id)">Form</a>""", "Form"),
    ],
)
def test_keys_ratings_and_scripted_links(html, expected):
    assert markdown(html) == expected


def test_a_gallery_is_described_once():
    gallery = "".join(f'<p><img alt="The red kettle from all sides" src="/{n}.jpg"></p>' for n in range(5))
    assert markdown(gallery).count("![") == 1
    assert markdown('<p><img alt="Yes" src="/y.png"></p>' * 3).count("![") == 3


@pytest.mark.parametrize(
    ("open_panel", "expected"), [(0, "Linux\n\napt\n\nmacOS\n\nbrew"), (1, "- Linux\n- macOS\n\napt\n\nbrew")]
)
def test_tabs_go_to_their_panels_where_the_open_ones_agree(open_panel, expected):
    panels = [
        f'<div class="pane{" active" * (n == open_panel)}">{text}</div>' for n, text in enumerate(("apt", "brew"))
    ]
    assert markdown(f'<ul class="tabs"><li class="on">Linux<li>macOS</ul> <div>{"".join(panels)}</div>') == expected


def test_a_span_in_a_header_that_is_split_off_does_not_reach_into_the_body():
    header = "<tr><th rowspan=2>Port<th rowspan=2>Depth<th rowspan=2>Fee"
    assert markdown(f"<table><thead>{header}</table><table>{ROWS}</table>") == WHOLE


def test_the_cells_of_a_grid_go_by_their_indices():
    def row(number, *cells):
        role = "columnheader" if number == 1 else "gridcell"
        parts = "".join(f'<div role="{role}" aria-colindex="{column}">{text}</div>' for column, text in cells)
        return f'<div role="row" aria-rowindex="{number}">{parts}</div>'

    pinned = row(1, (1, "Port")) + row(3, (1, "Hull")) + row(2, (1, "Leith")) + row(4, (1, "Wick"))
    rest = row(3, (3, 55), (2, 11)) + row(1, (2, "Depth"), (3, "Fee")) + row(2, (2, 9), (3, 40)) + row(4, (3, 7))
    html = f'<div role="treegrid"><div role="rowgroup">{pinned}</div><div role="rowgroup">{rest}</div><p>3 rows</div>'
    assert markdown(html) == f"{WHOLE}\n| Wick |  | 7 |\n\n3 rows"


def test_a_docbook_note_is_no_table():
    note = (
        "<div class=tip><table border=0 summary=Tip><tr><td rowspan=2><img alt=[Tip] src=images/tip.png><th>Tip"
        "<tr><td><p>Moor at high water.</table></div>"
    )
    page = f"<head><meta name=generator content='DocBook XSL Stylesheets'></head>{note}<p>Then pay."
    assert markdown(page) == "> Tip\n>\n> Moor at high water.\n\nThen pay."


def test_docbooks_questions_are_entries_with_their_answers():
    rows = "<tr class=question><td><b>1.</b><td><b>Why wait?</b><tr class=answer><td><td><p>The tide.<p>And the wind."
    page = (
        f"<head><meta name=generator content='DocBook XSL'></head><div class=qandaset><table>{rows * 2}</table></div>"
    )
    assert markdown(page).startswith("**1. Why wait?**\n: The tide.\n\n  And the wind.\n\n**1. Why wait?**")


def test_a_drop_down_menu_in_a_listing_is_no_part_of_it():
    menu = "<ul class=dropdown-menu><li>Also in:<li><a href=#a>Rings</a></ul>"
    assert markdown(f"<pre>set <span><a href=#>timeout</a>{menu}</span> first</pre>") == "```\nset timeout first\n```"
