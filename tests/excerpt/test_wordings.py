"""Each wording gets its best match or is named, whatever is shown in part says how much, and `more` gives the rest."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echolocate import extract
from echolocate.core.document import Document
from echolocate.core.note import Note
from echolocate.core.tree import Node
from echolocate.document.nesting import sections
from echolocate.document.writer import write
from echolocate.excerpt.quoting import Counts, quote
from echolocate.excerpt.segments import Segments, Source
from tests.excerpt.test_labels import FILLER, filler, page
from tests.support.excerpt import view
from tests.support.shared import outside

MANUAL = page("".join(f"<h2 id=v{n}>Valve v{n}x</h2><p>It opens at {n}00 bar.</p>{filler(3)}" for n in range(90)))


def replies(document, question=(), **request):
    shown = [view(document, question, **request)]
    while shown[-1].next_more:
        shown.append(view(document, question, more=shown[-1].next_more, **request))
    return shown


def test_each_wording_gets_its_section_and_one_that_has_none_is_named():
    shown = view(MANUAL, ["v7x", "v61x", "walrus"])
    assert re.findall(r"opens at (\d+)", shown.content) == ["700", "6100"]
    assert shown.content.count("It is number 2.") == 2 and "more characters" not in shown.content
    assert shown.notes == ('Not found: "walrus".',) and shown.next_more is None


def test_a_wording_whose_words_are_mostly_absent_is_named():
    [note] = view(MANUAL, "v7x could not acquire a lock").notes
    assert note == 'No passage has most of the words of "v7x could not acquire a lock".'


@pytest.mark.parametrize("question", [(), "number"])
def test_a_page_that_fits_in_one_reply_comes_whole(question):
    document = page(filler(61))
    assert 8000 < len(document.content) < 9000
    shown = view(document, question)
    assert (shown.content, shown.focused, shown.next_offset) == (document.content, False, None)


def test_an_entry_comes_with_all_of_its_list():
    items = "".join(f"<li>Way w{n}x. {FILLER * 4}" for n in range(14))
    document = page(
        f"{filler(80)}<h2>balance</h2><p>How a server is chosen.</p><ul>{items}</ul><h2>Other</h2>{filler(80)}"
    )
    assert len(re.findall(r"w\d+x", view(document, "balance").content)) == 14


def test_a_list_that_is_cut_says_so_and_more_gives_the_rest():
    items = "".join(f"<li>Way w{n}x. {FILLER * 2}" for n in range(60))
    shown = replies(page(f"<h2>balance</h2><ul>{items}</ul><h2>Other</h2>{filler(80)}"), "balance", max_chars=3000)
    assert f"[… {len(re.findall(r'w[0-9]+x', shown[0].content))} of 60 items; read on at offset" in shown[0].content
    assert [int(n) for one in shown for n in re.findall(r"w(\d+)x", one.content)] == list(range(60))


@settings(max_examples=15)
@given(st.integers(2, 9), st.integers(900, 9000))
def test_matching_rows_are_counted_and_more_gives_each_once(every, max_chars):
    rows = "".join(f"<tr><td>Firm f{n}x<td>{'Bath' if n % every else 'San Remo'}<td>{n}" for n in range(600))
    shown = replies(page(f"<table><tr><th>Firm<th>City<th>Jobs{rows}</table>"), "San Remo", max_chars=max_chars)
    found = [re.findall(r"f(\d+)x \| San Remo", one.content) for one in shown]
    wanted = range(0, 600, every)
    assert sorted(int(n) for one in found for n in one) == list(wanted)
    count = (
        f"{len(found[0])} of {len(wanted)} matching rows" if shown[1:] else f"with the {len(wanted)} that match best"
    )
    assert count in shown[0].content
    assert all(len(one.content) <= max_chars and one.content.startswith("| Firm | City |") for one in shown)


def changelog():
    versions = [f"{major}.{minor}.0" for major in (4, 3, 2, 1) for minor in range(5, -1, -1)]
    return Document(
        "".join(f"# {one}\n\n### Breaking changes\n\n- Lid {one} is gone. {FILLER * 9}\n\n" for one in versions)
    )


def test_a_release_comes_under_its_own_number():
    assert view(changelog(), "3.0.0 breaking changes").content.startswith(
        "# 3.0.0\n\n### Breaking changes\n\n- Lid 3.0.0"
    )


@pytest.mark.parametrize("question", [["2.4.0", "3.1.0"], "what changed between 2.4.0 and 3.1.0"])
def test_two_releases_bring_those_between_them(question):
    assert re.findall(r"Lid (\S+) is", view(changelog(), question).content) == ["3.1.0", "3.0.0", "2.5.0", "2.4.0"]


def test_the_map_leads_to_matches_that_are_not_shown():
    shown = view(MANUAL, "opens bar", max_chars=2000)
    assert shown.next_more == 1 and shown.outline
    for entry in shown.outline:
        assert entry.text not in shown.content
        assert view(MANUAL, offset=entry.offset).content.startswith(f"## {entry.text}")


def test_more_lists_every_heading_and_a_later_part_names_the_next():
    first, *lists = replies(MANUAL, max_chars=1000)
    entries = [re.fullmatch(r"# (.*) @(\d+)", line) for one in lists for line in one.content.splitlines()]
    assert len(first.outline) < 90 and [entry[1] for entry in entries] == [f"Valve v{n}x" for n in range(90)]
    later = view(MANUAL, offset=int(entries[40][2]), max_chars=600)
    assert later.content.startswith("## Valve v40x") and later.outline[0].offset >= later.next_offset


def test_a_thread_says_how_many_posts_are_shown():
    def post(n):
        return Node(
            "post", label=[Node("paragraph", f"user{n}")], children=[Node("paragraph", f"p{n}x. {FILLER * 20}")]
        )

    assert view(write([*map(post, range(10))]), ["p3x", "p8x"]).notes == ("2 of 10 posts are shown.",)


def test_comments_answer_a_question_about_them():
    comments = [Node("paragraph", f"Reader {n} liked it.", role="comment") for n in range(3)]
    document = write([Node("paragraph", "The article."), *comments])
    assert "Reader" not in view(document).content
    assert view(document, "what do the commenters say").content.count("liked it") == 3


def test_a_doubt_is_given_only_with_its_block():
    doubt = Note("Its columns may be wrong.", "")
    blocks = [Node("paragraph", "A walrus.", doubt=doubt), *(Node("paragraph", FILLER * 9) for _ in range(30))]
    document = write([*blocks, Node("paragraph", "A narwhal.")])
    assert doubt in view(document, "walrus").notes and doubt in view(document).notes
    assert doubt not in view(document, "narwhal").notes


@pytest.mark.parametrize("is_inferred", [True, False])
def test_a_guessed_heading_far_above_the_answer_is_doubted(is_inferred):
    blocks = [*(Node("paragraph", FILLER * 9) for _ in range(30)), Node("paragraph", "A narwhal.")]
    document = write(sections([Node("heading", "Fees", level=7, is_inferred=is_inferred), *blocks]))
    assert any("“Fees” was guessed" in note for note in view(document, "narwhal").notes) == is_inferred


def test_a_card_gets_the_matching_rows_as_cells():
    rows = "".join(f"<tr><td>p{n}x<td><b>{n}</b>" for n in range(900))
    [table] = view(page(f"<table><tr><th>Port<th>Load{rows}</table>"), "p412x").blocks
    assert table.rows[0] == ("Port", "Load") and ("p412x", "412") in table.rows


def test_letters_that_are_printed_twice_for_bold_read_once():
    assert extract(b"Port 4\b46\b65\b5 is _\bo_\bp_\be_\bn.", content_type="text/plain").content == "Port 465 is open."


def test_the_sample_of_notices_counts_its_rows():
    document = extract(outside("samples/pdf/layoff-notices.pdf").read_bytes())
    rows = [line for line in document.content.splitlines() if "San Francisco" in line]
    shown = replies(document, "San Francisco")
    assert len(rows) >= 41 and all(any(row in one.content for one in shown) for row in rows)


def test_the_second_best_match_comes_with_the_rest_of_its_short_section():
    trace = "".join(f"<p>Frame {n} of the trace shows where the program was at that time.</p>" for n in range(20))
    sections = f"<h2>Options</h2><p>Bad valve: a bad valve is reported.</p>{filler(60)}"
    sections += f"<h2>Messages</h2><p>Bad valve.</p>{trace}<p>Close the sluice first.</p><h2>Other</h2>{filler(60)}"
    assert "Close the sluice first." in view(page(sections), "bad valve").content


def test_each_place_of_a_rare_word_is_shown_though_another_has_more_of_the_wording():
    said = ("Added the sluice gate, the winch and the capstan.", "Mended the winch.", "Added a winch.")
    document = page("".join(f"<h2>Part {n}</h2><p>{text}</p><h2>Other</h2>{filler(40)}" for n, text in enumerate(said)))
    content = view(document, "sluice capstan winch").content
    assert all(text in content for text in said)


def test_a_name_that_the_page_lacks_is_named_though_the_other_words_match():
    document = page(f"<p>The average tax rate for Ireland is 12.</p>{filler(90)}")
    assert view(document, "What is the average tax rate for Australia?").notes == ("Not in the text: Australia.",)
    assert view(document, "What is the usual average tax rate for Ireland?").notes == ()


@pytest.mark.parametrize(
    ("wording", "note"),
    [
        ("valve opens bar uptime", "Not in the text: uptime."),
        ("Uptime of the valve opens bar v7x", "Not in the text: Uptime."),
        ("valve-opens", '"valve-opens" does not occur in the text.'),
        ("valve error: it opens at bar", '"valve error: it opens at bar" does not occur in the text.'),
        ('"uptime"', '"uptime" does not occur in the text.'),
    ],
)
def test_what_a_wording_has_and_the_page_lacks_is_said_once(wording, note):
    assert view(MANUAL, wording).notes == (note,)


def test_an_entry_of_plain_text_comes_with_its_lines_or_says_where_they_go_on():
    ways = "".join(f"    w{n}x\n        {FILLER}\n\n" for n in range(70))
    document = Document(f"Intro.\n\n.. option:: engine\n\n{ways}.. option:: other\n\n" + f"    {FILLER}\n\n" * 200)
    assert len(re.findall(r"w\d+x", view(document, "option engine").content)) == 70
    cut = view(document, "option engine", max_chars=3000).content
    rest = view(document, offset=int(re.search(r"read on at offset (\d+)", cut)[1])).content
    assert len(set(re.findall(r"w\d+x", cut + rest))) == 70


def test_a_thread_that_comes_whole_has_no_count_of_posts():
    posts = [Node("post", label=[Node("paragraph", name)], children=[Node("paragraph", "Closed.")]) for name in "ab"]
    assert view(write(posts), "closed").notes == ()


def test_a_caption_under_its_table_brings_the_table():
    rows = "".join(f"<tr><td>test{n}x<td>It compares {n} groups, and it takes any number of ties." for n in range(50))
    document = page(f"{filler(70)}<table><tr><th>Name<th>Use{rows}</table><p>Table 4: All.</p>{filler(70)}")
    assert len(re.findall(r"test\d+x", view(document, '"Table 4"').content)) == 50


def test_a_year_counts_apart_from_the_letters_before_it():
    document = page(
        "".join(f"<h2>Fiscal {year}</h2><p>Sales were s{year}x.</p>{filler(9)}" for year in range(2001, 2020))
    )
    assert "s2017x" in view(document, "FY2017 sales", max_chars=600).content


def releases_by_topic():
    topics = "".join(f"<h3>{topic}</h3>{filler(12)}<p>Mended {topic}{{0}}x.</p>" for topic in ("oven", "sink", "lamp"))
    return page("".join(f"<h2>1.{n}.0</h2>{topics.format(n)}" for n in range(9, 0, -1)))


def test_the_section_of_a_release_that_a_wording_names_comes_first():
    assert "Mended lamp4x" in view(releases_by_topic(), "1.4.0 lamp", max_chars=2500).content


def test_the_map_names_the_release_of_each_section():
    outline = view(releases_by_topic(), "lamp", max_chars=2500).outline
    assert outline and all(re.fullmatch(r"1\.\d\.0 › lamp", entry.text) for entry in outline)


@pytest.mark.parametrize("before", range(0, 15, 2))
def test_a_match_that_ends_at_its_error_message_brings_what_follows(before):
    def case(cure):
        return f"<p>{FILLER * before}</p><pre>bad valve refused</pre><p>{cure} {FILLER * 12}</p>{filler(70)}"

    content = view(page(f"<h2>Questions</h2>{case('Oil it.')}{case('Close the sluice.')}"), "bad valve refused").content
    assert "Oil it." in content and "Close the sluice." in content


def test_a_word_is_not_matched_by_one_that_only_begins_like_it():
    document = page(f"<p>The interview is in the harbour office.</p>{filler(90)}")
    assert view(document, "interpreter office").notes == ("Not in the text: interpreter.",)


def test_a_table_with_gaps_is_counted_though_the_text_after_it_is_shown():
    rows = "".join(f"<tr><td>Port{n}x<td>{n}" for n in range(9))
    segments = Segments([Source(page(f"<table><tr><th>Port<th>Fee{rows}</table><p>Fees are daily.</p>"))])
    chosen = [one for one in range(len(segments)) if "Port4x" not in segments.quote(one)]
    assert "[… 8 of 9 rows]\n\nFees are daily." in quote(segments, chosen, counts=Counts((), ()))
