"""A passage comes with the labels that give it its meaning, and never seems to stand under another."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate import extract
from echolocate.core.document import Document
from tests.support.excerpt import view
from tests.support.shared import outside

FILLER = "This sentence is here to take up room, and says very little. "
URL = "https://example.com/manual"


def page(body):
    return extract(f"<main>{body}</main>".encode(), URL, "text/html", whole_page=True)


def filler(count):
    return "".join(f"<p>{FILLER * 2} It is number {number}.</p>" for number in range(count))


@settings(max_examples=60)
@given(
    sections=st.lists(
        st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=4), min_size=1, max_size=3
    ),
    max_chars=st.integers(500, 2500),
    by_question=st.booleans(),
)
def test_the_nearest_label_above_a_passage_is_its_own(sections, max_chars, by_question):
    html = ""
    for number, terms in enumerate(sections):
        html += f"<h2>Part p{number}x</h2>"
        for index, (padding, has_sequel) in enumerate(terms):
            name = f"t{number}{index}x"
            html += (
                f"<dl><dt>{name}</dt><dd>{filler(padding)}<p>The walrus is of_{name}.</p>{filler(padding)}</dd></dl>"
            )
            html += f"{filler(2)}<p>The walrus is of_p{number}x.</p>" if has_sequel else ""
    document = page(html)
    shown = [view(document, question="walrus" if by_question else "", max_chars=max_chars)]
    while shown[-1].next_offset:
        shown.append(view(document, offset=shown[-1].next_offset, max_chars=max_chars))

    assert any("walrus" in part.content for part in shown)
    for part in shown:
        assert len(part.content) <= max_chars
        for passage in re.finditer(r"(?m)^(.*)The walrus is of\\?_(\w+)", part.content):
            above = re.findall(r"(?m)^(?:## Part |\*\*)(\w+)", part.content[: passage.start()])
            if passage[2].startswith("t"):
                assert above[-1] == passage[2] and passage[1]
            else:  # text after a definition is told from it by its margin
                assert [name for name in above if name.startswith("p")][-1] == passage[2] and not passage[1]


def test_text_after_an_entry_is_not_taken_for_part_of_it():
    entry = f"<dl><dt>open()</dt><dd><p>It takes a walrus.</p>{filler(9)}</dd></dl>"
    content = view(
        page(f"<h2>Files</h2>{entry}{filler(9)}<p>Any walrus will do.</p>"), question="walrus", max_chars=400
    ).content
    assert content.index("It takes a walrus") < content.index("## Files (continued)") < content.index("Any walrus")


def test_a_row_comes_with_its_caption_and_header():
    rows = "".join(f"<tr><td>Port {number}</td><td>{number * 7}</td></tr>" for number in range(300))
    table = f"<table><caption>Cargo, in thousand tonnes</caption><tr><th>Name</th><th>Load</th></tr>{rows}</table>"
    document = page(f"<h1>Trade</h1>{table}")
    for shown in view(document, question="Port 212", max_chars=500), view(document, offset=3000, max_chars=500):
        assert re.search(r"(?s)# Trade.*thousand tonnes.*\| Name \| Load \|", shown.content)


def test_an_item_comes_with_the_lead_in_of_its_list():
    items = "".join(f"<li>{FILLER} Item {number}.</li>" for number in range(60))
    document = page(f"<p>These are not supported:</p><ul>{items}<li>Walrus operators</li></ul>")
    assert "not supported" in view(document, question="walrus", max_chars=300).content


def test_sections_and_terms_carry_their_anchor_and_are_in_the_outline():
    document = page(f"<h2 id=io>Files</h2>{filler(9)}<dl><dt id=os.open>open(path)</dt><dd>Takes a walrus.</dd></dl>")
    shown = view(document, question="walrus", max_chars=300)
    assert "## Files {#io}" in shown.content and "{#os.open}" in shown.content
    shown = view(document, max_chars=300)
    assert [(one.level, one.text, one.anchor) for one in shown.outline] == [
        (1, "Files", "io"),
        (2, "open(path)", "os.open"),
    ]
    for arguments in {"offset": shown.outline[1].offset}, {"fragment": "os.open"}:
        assert view(document, max_chars=300, **arguments).content.startswith("## Files {#io}\n\n[…]\n\n**open(path)")


def test_the_sample_with_a_wrong_term():
    document = extract(outside("samples/cases/wrong-term.html").read_bytes())
    content = view(document, question="PURGE FULL", max_chars=1000).content
    assert re.findall(r"\*\*`(\w+)", content[: content.index("DROP and PURGE FULL")])[-1] == "TOTAL"


@pytest.mark.parametrize(
    ("text", "question", "said"),
    [
        ("Set `max_age` or max\\_age, not s_max_age.", "what is max_age", '"max_age" occurs 2 times.'),
        ("An unexpected EOF. SSL reading.", '"SSL: UNEXPECTED_EOF_WHILE_READING"', "does not occur"),
        ("It **cannot\nopen** the [file](https://example.com/), sadly.", "“Cannot open the file,”", "occurs once"),
        ("Use --force-with-lease.", "--force", '"--force" does not occur'),
        (
            "TypeError: x is not callable",
            "why TypeError: x is not iterable?",
            '"TypeError: x is not iterable" does not',
        ),
        ("申请 材料应当于**三日**内提交。", "「材料应当于三日内提交」", "occurs once"),
        ("Fixed CVE-2026-12345.", "CVE-2026-1234", "does not occur"),
        ("The concatenation.", '"cat"', "does not occur"),
    ],
)
def test_exact_words_are_counted(text, question, said):
    assert said in view(Document(text), question=question, max_chars=500).notes[0]


@pytest.mark.parametrize(
    "question", ["a well-known bat, e.g. in Python 3.11", 'a 5" or 7" screen', "it's the bat's call"]
)
def test_ordinary_words_are_not_counted(question):
    notes = view(Document("A well known bat calls on a screen."), question=question, max_chars=500).notes
    assert not any("occur" in note for note in notes)


def test_only_passages_with_a_quoted_phrase_match():
    text = "\n\n".join(
        ["The reset of a connection."] * 5 + [FILLER] * 40 + ["Connection reset by peer."] + [FILLER] * 9
    )
    shown = view(Document(text), question='"connection reset"', max_chars=300)
    assert "Connection reset by peer." in shown.content and "of a connection" not in shown.content and not shown.nearest
    assert view(Document(text), question='"reset connection"', max_chars=300).nearest


@pytest.mark.parametrize("entry", ["<li>{}</li>", "<p><b>Option</b> {}</p>", "<p>第十二条 {}</p>"])
def test_a_later_sentence_comes_with_the_start_of_its_item(entry):
    texts = [f"Valve v{n}x lets the water out. {FILLER * 4}The walrus default is {n}00." for n in range(12)]
    shown = view(page(f"<ul>{''.join(map(entry.format, texts))}</ul>"), question="walrus default", max_chars=900)
    defaults = list(re.finditer(r"is (\d+)00", shown.content))
    assert len(defaults) > 2
    assert all(re.findall(r"v(\d+)x", shown.content[: one.start()])[-1] == one[1] for one in defaults)


def test_the_empty_lines_of_a_quotation_are_no_passages():
    document = page(f"<blockquote>{filler(20)}<p>A walrus.</p><p>Another walrus.</p>{filler(20)}</blockquote>")
    shown = view(document, question="walrus", max_chars=400).content
    assert "> A walrus.\n>\n> Another walrus." in shown
    assert not re.search(r"(?m)^>\n\[…\]|\[…\]\n>$", shown)


@pytest.mark.parametrize("title", ["<b>Cargo by port</b>", "表1 各港吞吐量"])
def test_a_row_comes_with_the_title_and_the_unit_of_its_table(title):
    rows = "".join(f"<tr><td>port{n}x<td>{n}" for n in range(80))
    document = page(f"{filler(3)}<p>{title}</p><p>单位：万吨</p><table><tr><th>Port<th>Cargo{rows}</table>")
    shown = view(document, question="port57x", max_chars=600).content
    assert all(words in shown for words in (title.strip("</b>"), "单位：万吨", "| port57x | 57 |"))


@pytest.mark.parametrize("question", ["story57x", "author57x"])
def test_a_row_with_no_first_cell_goes_with_the_row_above(question):
    rows = "".join(f"<tr><td>{n}.<td>story{n}x<tr><td><td>by author{n}x" for n in range(80))
    shown = view(page(f"<table><tr><th>Rank<th>Story{rows}</table>"), question=question, max_chars=300).content
    assert "| 57. | story57x |\n|  | by author57x |" in shown


def test_the_contents_of_a_book_come_after_its_text():
    contents = "\n".join(f"2.{n}  Walrus valves of kind {n}  {n + 10}" for n in range(40))
    document = Document(f"{contents}\n\n{FILLER * 9}\n\n{FILLER}The walrus valves open at noon. {FILLER}")
    assert "open at noon" in view(document, question="walrus valves", max_chars=200).content


def test_a_short_entry_comes_whole():
    entries = "".join(f"<h2>Story s{n}x</h2>{filler(1)}<p>Seen.</p><p>By Ann {n}.</p>" for n in range(40))
    assert "By Ann 17." in view(page(entries), question="s17x", max_chars=2000).content


@pytest.mark.parametrize(("name", "value"), [("Walrus:", "Valve"), ("Walrus", "9.1")])
def test_a_short_value_under_its_name_is_a_passage(name, value):
    document = page(f"{filler(9)}<p>{name}</p><p>{value}</p>{filler(9)}")
    assert f"{name}\n\n{value}" in view(document, question="walrus", max_chars=400).content


def test_an_error_message_comes_with_the_advice_after_it():
    document = page(f"{filler(9)}<pre>OSError: Berth taken</pre><p>Set the flag for reuse, and go on.</p>{filler(9)}")
    assert "Set the flag" in view(document, question="OSError: Berth taken", max_chars=900).content


def test_a_word_is_found_though_its_digits_are_lowered():
    document = page(f"{filler(9)}<p>The kiln gives off CO<sub>2</sub> at dawn.</p>{filler(9)}")
    assert "CO~2~ at dawn" in view(document, question="CO2", max_chars=300).content


def test_a_name_that_is_everywhere_does_not_crowd_out_a_rare_word():
    uses = "".join(f"<p>Call to_char with pattern {n} for that.</p>{filler(1)}" for n in range(60))
    document = page(f"{uses}<table><tr><th>Code<th>Meaning<tr><td>MI<td>minute<tr><td>SS<td>second</table>")
    assert "| MI | minute |" in view(document, question="to_char pattern for minutes", max_chars=900).content


def test_a_passage_of_a_panel_comes_under_its_own_tab():
    panels = f'<div class="on">{filler(6)}</div><div>{filler(3)}<p>The walrus needs brew.</p>{filler(3)}</div>'
    document = page(f'<ul class="tabs"><li class="on">Linux<li>macOS</ul><div>{panels}</div>')
    shown = view(document, question="walrus", max_chars=300).content
    assert "macOS" in shown
    assert "Linux" not in shown


def test_a_later_sentence_under_a_lead_in_comes_with_the_start_of_its_item():
    items = f"<li>Valve one lets water in. {FILLER * 9}<li>Valve two lets it out. {FILLER * 9}The walrus default is 7."
    shown = view(page(f"{filler(5)}<p>Options:</p><ul>{items}</ul>"), question="walrus", max_chars=400).content
    assert "Valve two lets it out." in shown


@pytest.mark.parametrize(
    "notice", ["Deprecated since version 3.7: Use moor.", "Availability: Windows.", "New in version 3.4.", "已弃用。"]
)
def test_a_passage_comes_with_the_notice_about_its_own_entry(notice):
    body = f"<p>It takes a {{}}.</p>{filler(20)}"
    document = page(f"<dl><dt>tie()<dd>{body.format('walrus')}<p>{notice}<dt>moor()<dd>{body.format('narwhal')}</dl>")
    assert notice in view(document, question="walrus", max_chars=600).content
    assert notice not in view(document, question="narwhal", max_chars=600).content


def test_a_notice_deep_in_a_section_is_not_about_all_of_it():
    document = page(f"<h2>Knots</h2><p>A walrus.</p>{filler(20)}<p>New in version 3.4.</p>")
    assert "3.4" not in view(document, question="walrus", max_chars=600).content


@pytest.mark.parametrize(
    ("before", "sentence"),
    [
        (f"Changed in version 3.8: Ropes are longer. {FILLER * 9}", "A walrus is allowed."),
        (f"{FILLER * 9}If the tide is out, nothing happens.", "Otherwise a walrus is allowed."),
    ],
)
def test_a_sentence_keeps_its_version_or_its_condition(before, sentence):
    shown = view(page(f"{filler(5)}<p>{before} {sentence}</p>"), question="walrus", max_chars=200).content
    assert sentence in shown
    assert before.replace(FILLER, "").strip() in shown


def test_a_line_of_a_man_page_comes_under_its_own_option():
    line = f"        {FILLER}\n"
    options = "".join(f"    --valve{n}\n{line * 12}        It lets walrus{n}x out.\n{line * 5}\n" for n in range(9))
    document = page(f"<pre>  Valves\n{options}</pre>")
    offset = document.content.index("        It lets walrus5x")
    for shown in view(document, question="walrus5x", max_chars=900), view(document, offset=offset, max_chars=900):
        assert re.findall(r"Valves|--valve\d", shown.content.partition("walrus5x")[0]) == ["Valves", "--valve5"]


def test_text_after_a_box_is_not_taken_for_part_of_it():
    box = f"<details><summary>On Windows</summary><p>A walrus is slow.</p>{filler(9)}</details>"
    shown = view(page(f"<h2>Speed</h2>{box}{filler(9)}<p>A walrus is quick.</p>"), question="walrus", max_chars=400)
    assert re.search(r"(?s)On Windows.*slow.*## Speed \(continued\).*quick", shown.content)


@pytest.mark.parametrize(("name", "asked"), [("moor_boat(rope)", "moor_boat"), ("--[no-]moor-boat", "--moor-boat")])
def test_the_entry_that_a_question_names_comes_whole_with_a_short_outline(name, asked):
    others = "".join(f"<dt>tie{n}()<dd><p>It will moor a boat.</p>{filler(2)}" for n in range(40))
    document = page(f"<h2>Ropes</h2><dl>{others}<dt>{name}<dd>{filler(6)}<p>Never at night.</dl>")
    shown = view(document, question=f"What does {asked} do?", max_chars=4000)
    assert "Never at night." in shown.content
    assert len(shown.content) < 2000
    assert len(shown.outline) <= 6


def test_an_option_that_opens_with_a_table_of_one_row_comes_with_it():
    options = "".join(
        f"<table><tr><td>valve_{n}x<td>Default: {n}00</table>{filler(3)}<p>It lets walrus{n}x out.</p>"
        for n in range(9)
    )
    for question in "walrus5x", "What is the default of valve_5x?":
        shown = view(page(options), question=question, max_chars=1200).content
        assert re.findall(r"Default: \d+", shown.partition("walrus5x")[0])[-1] == "Default: 500"


def test_words_that_only_shape_a_chinese_question_do_not_match():
    document = Document("\n\n".join(["可以看一下某个例子。", *[FILLER] * 20, "查找文件用 dpkg。"]))
    assert view(document, question="可以查找某个文件吗", max_chars=200).content.count("。") == 1


def test_a_short_section_answers_a_wording_that_has_its_title():
    document = page(f"<p>The walrus overload returns at noon.</p>{filler(30)}<h3>Return value</h3><p>False at night.")
    assert "False at night." in view(document, question=["walrus overload", "return value"], max_chars=900).content


def test_a_later_part_keeps_the_end_of_a_long_lead_in():
    document = page(f"<p>{FILLER * 12}These are refused:</p><ul>{f'<li>{FILLER}' * 30}<li>Walrus</ul>")
    assert "These are refused:" in view(document, offset=len(document.content) - 8, max_chars=2000).content


@pytest.mark.parametrize("offset", range(1, 15))
def test_an_offset_within_a_fence_leaves_no_code_block_open(offset):
    shown = view(Document("```sh\nmoor\n```\n\nAfter."), offset=offset, max_chars=200).content
    assert len(re.findall("(?m)^```", shown)) in (0, 2)


def tab_group(*panels):
    tabs = "".join(f'<li><a role="tab" aria-controls="{name}">{name}</a></li>' for name, _ in panels)
    bodies = "".join(f'<section role="tabpanel" id="{name}"><p>{text}</p></section>' for name, text in panels)
    return f'<div><ul role="tablist">{tabs}</ul>{bodies}</div>'


def test_tab_groups_that_share_their_ids_each_keep_their_labels():
    groups = (tab_group(("Gas", f"Light ring {number}."), ("Coal", f"Stoke fire {number}.")) for number in (1, 2))
    assert page("".join(groups)).content == "\n\n".join(
        f"Gas\n\nLight ring {number}.\n\nCoal\n\nStoke fire {number}." for number in (1, 2)
    )


def test_the_tab_that_a_question_names_comes_before_its_neighbours():
    panels = [(f"{place}-house", f"Feed the walrus {place} doors. {FILLER * 3}") for place in ("out", "off", "in")]
    reply = view(page(tab_group(*panels) + filler(30)), question="feed the walrus in-house", max_chars=60).content
    assert reply.startswith("in-house\n\nFeed the walrus in doors.")


@pytest.mark.parametrize(
    "ending",
    [
        "<h4>Deprecated</h4><p>Use a pot.</p>",
        "<h5>Parameters:</h5><p>None at all.</p><dl><dt>Deprecated:</dt><dd>Use a pot.</dd></dl>",
    ],
)
def test_a_passage_keeps_the_deprecation_at_the_end_of_its_entry(ending):
    boil = f"<h3>boil</h3><p>Warms the walrus.</p>{filler(12)}{ending}"
    document = page(f"{boil}<h3>chill</h3><p>Cools the penguin.</p>{filler(30)}")
    assert "Use a pot." in view(document, question="walrus", max_chars=1000).content
    assert "Use a pot." not in view(document, question="penguin", max_chars=1000).content


def test_a_badge_does_not_run_into_the_name_before_it():
    badged = '<h2><span><a href="/boil">Boil water</a></span><span>Deprecated</span></h2>'
    optional = '<h2>boil(time<span class="signature-attributes">opt</span>)</h2>'
    document = extract(
        f'<link rel="stylesheet" href="jsdoc.css">{badged}{optional}'.encode(), URL, "text/html", whole_page=True
    )
    assert document.content == "## [Boil water](https://example.com/boil) Deprecated\n\n## boil(time (opt))"


def test_a_signature_in_a_listing_is_the_term_of_its_definition():
    entries = (("boil", "Warms the walrus."), ("chill", "Cools the penguin."))
    body = "".join(f"<div><dt><pre>proc {name}()</pre></dt><dd>{filler(9)}{text}</dd></div>" for name, text in entries)
    reply = view(page(f"<dl>{body}</dl>"), question="penguin", max_chars=500).content
    assert reply.startswith("```\nproc chill()\n```")
    assert "Cools the penguin." in reply


def test_a_short_entry_comes_with_its_subsections():
    limit = f"<h3>limit</h3><p>How often to feed the walrus.</p>{filler(3)}<h4>Default</h4><p>2</p>"
    reply = view(page(f"{limit}<h3>delay</h3>{filler(40)}"), question="feed the walrus", max_chars=2000).content
    assert "#### Default\n\n2" in reply
