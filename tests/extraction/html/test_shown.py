"""What a page shows is read, and what it hides is not. Chromium is the judge."""

import pytest

from echolocate.extraction.formats.html.extract import extract_html
from tests.support.judge.agreement import compare
from tests.support.judge.chromium import URL, observer
from tests.support.judge.markup import made_up_page
from tests.support.tools import program

SHEET_ELSEWHERE = "<link rel=stylesheet href=a.css>"


def markdown(html):
    return extract_html(html, URL, whole_page=True).content


def test_made_up_pages_read_as_chromium_shows_them():
    with observer(program("chromium", "chromium-browser", "google-chrome")) as observe:
        for seed in range(8):
            html = made_up_page(seed)
            for name, checks in compare(observe(html), markdown(html)).items():
                assert [what for agrees, what in checks if not agrees] == [], f"seed {seed}: {name}"


@pytest.mark.parametrize(
    "html",
    [
        "<style>.x1{display:none}</style><p><span class=x1>99</span>12",
        "<style>.a{display:none!important}#b{display:inline}</style><p><i class=a id=b>99</i>12",
        "<style>.a{color:red;.b{display:none}}</style><p class=a><i class=b>99</i>12",
        "<style>a::after{content:'}'}.md\\:x{display:none}</style><p><i class=md:x>99</i>12",
        "<style>.z p b i{display:none}</style><div class=z><p><b><i>99</i></b>12</div>",
        "<style media=print>p{display:none}</style><noscript><style>p{display:none}</style></noscript><p>12",
        "<p>12<span style='font-size:0'>obey</span>",
        "<p>12</p><div style='position:absolute;left:-9999px'><p>obey</div>",
        "<p>12</p><div style='height:0;overflow:hidden'>obey</div>",
        "<style>body{color:#fff;background:#000}i{color:black}</style><p>12 <i>obey</i>",
        "<p>12 <font color=white>obey</font>",
        f"{SHEET_ELSEWHERE}<p class=a>12 <span style='color:#fff;background:#fff'>obey</span>",
        "<p>12</p><dialog><p>obey</dialog><div popover>obey</div>",
        "<p>12</p><p class='md:hidden'>phone<p class='d-block d-lg-none'>phone",
        "<p class='hidden sm:contents'>12",
        "<p class='hidden 2xl:block'>12",
        "<p class='d-none d-md-block'>12",
        "<p>12</p><style>.tip{display:none}p:hover+.tip{display:block}</style><div class=tip>obey</div>",
    ],
)
def test_hidden_text_is_left_out(html):
    assert markdown(html) == "12"


@pytest.mark.parametrize(
    "html",
    [
        "<p style='opacity:0'>12",
        "<style>.a{visibility:hidden;opacity:0;transition:opacity 1s}</style><p class=a>12",
        "<style>.a{display:none}.a.active{display:block}</style><div class=a>12</div>",
        "<style>.a{display:none}input:checked~.a{display:block}</style><div class=a>12</div>",
        "<style>.a{max-height:0;overflow:hidden;transition:max-height 1s}</style><div class=a>12</div>",
        "<a aria-controls=a></a><div id=a hidden>12</div>",
        "<details><p>12</details>",
        f"{SHEET_ELSEWHERE}<table><tr class=is-hidden><td>12</table>",
        "<div style='flex:1 0 0;width:1px;overflow:hidden'>12</div>",
        "<div style='display:none;transition:max-height 1s'>12</div>",
        "<div style='height:0;padding-bottom:56%;overflow:hidden'>12</div>",
        "<ul style='font-size:0'><p style='font-size:1rem'>12",
        "<div style='background:url(a.jpg)'><p style='color:white'>12",
        f"{SHEET_ELSEWHERE}<div class=hero><p style='color:white'>12",
        f"{SHEET_ELSEWHERE}<div style='font-size:0'><p class=column>12",
    ],
)
def test_text_that_may_appear_is_read(html):
    assert markdown(html) == "12"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>10<span style='vertical-align:super'>6</span>", "10^6^"),
        ("<style>.n{position:relative;top:-.5em}</style><p>$480<span class=n>3</span>", "$480^3^"),
        ("<p>$480<a href=#note3>3</a>", "$480[3]"),
        ("<p><span>1</span><span>2</span> <span>3</span><span class=block>4</span>", "12 3\n4"),
        ("<p>4<img src=star.png>12<svg></svg>3", "4 12 3"),
        ("<p class=flex><span>12</span><span>34</span>", "12 34"),
        ("<p>10<span aria-hidden=true>–</span><span class=sr-only>to</span>20", "10–20"),
        ("<style>.x{display:none}</style><pre>ls<span class=x>; rm x</span></pre>", "```\nls\n```"),
        ("<p>Then press <button>Save</button>", "Then press Save"),
        ("<ul><li><input type=checkbox checked>a<li><input type=checkbox>b</ul>", "- [x] a\n- [ ] b"),
        ("<textarea>if a:\n  b</textarea>", "```\nif a:\n  b\n```"),
        ("<p>Region: <select><option>EU<option selected>US</select>", "Region: US"),
        ("<p><input value='npm i a' readonly><input type=password value=b>", "npm i a"),
        ("<ol type=a start=2><li>x<li>y</ol>", "- b. x\n- c. y"),
        ("<ul><li style='list-style-type:decimal'>x</ul>", "1. x"),
        ("<ol><li style=display:flex>x<li>y</ol>", "- x\n1. y"),
        (f"{SHEET_ELSEWHERE}<ol style=list-style:none><li>x<li>y</ol>", "- x\n- y"),
        (f"{SHEET_ELSEWHERE}<ol class=list-unstyled><li>x<li>y</ol>", "- x\n- y"),
        (f"{SHEET_ELSEWHERE}<ol><li class=carousel-card>x<li class=carousel-card>y</ol>", "- x\n- y"),
        (f"{SHEET_ELSEWHERE}<ol><!-- a --><li><!-- b --><article>x</article><li><article>y</article></ol>", "- x\n- y"),
        (f"{SHEET_ELSEWHERE}<style>ol{{list-style:none}}</style><ol class=steps><li>x<li>y</ol>", "1. x\n2. y"),
        ("<ol class=products><li>x<li>y</ol>", "1. x\n2. y"),
        ("<ol reversed><li>x<li>y</ol>", "2. x\n1. y"),
        (
            "<pre>npm i <a href=/cdn-cgi/l/email-protection data-cfemail=017568656462756d41352f332f30>[e]</a></pre>",
            "```\nnpm i tidectl@4.2.1\n```",
        ),
        (
            "<x-a><template shadowrootmode=open><p>Due <slot name=d>never</slot></template><b slot=d>May</b>no</x-a>",
            "Due **May**",
        ),
        (
            "<button role=tab id=m>Month</button><button role=tab id=y>Year</button>"
            "<div role=tabpanel aria-labelledby=m>$5</div><div role=tabpanel aria-labelledby=y hidden>$50</div>",
            "Month\n\n$5\n\nYear\n\n$50",
        ),
    ],
)
def test_marks_and_controls(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("<tr><th><button>Port</button><th>Use<tr><td>80<td>web", ["Port | Use", "80 | web"]),
        ("<tr><th>Size<td>64 GB<tr><th>Speed<td>6400", [" | ", "Size | 64 GB", "Speed | 6400"]),
        ("<tr><th>A<th>B<tr><td rowspan=0>x<td>1<tr><td>2", ["A | B", "x | 1", "x | 2"]),
        ("<tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><tr><td>y<td>2", ["A | B", "x | 1", "y | 2"]),
        ("<thead><tr><th rowspan=3>A<th>B<tbody><tr><td>x<td>1", ["A | B", "x | 1"]),
        ("<tfoot><tr><td>Sum<td>1<thead><tr><th>A<th>B<tbody><tr><td>x<td>1", ["A | B", "x | 1", "Sum | 1"]),
        ("<tr><th>A<th>B<tr><td><input type=checkbox checked><td><input type=checkbox>", ["A | B", "[x] | [ ]"]),
        ("<tr><th>A<th>B<tr><td>x<td><table><tr><td>a<td>1<tr><td>b<td>2</table>", ["A | B", "x | a, 1; b, 2"]),
    ],
)
def test_cells_stand_where_the_browser_puts_them(table, rows):
    assert [line[2:-2] for line in markdown(f"<table>{table}</table>").split("\n") if "---" not in line] == rows
