"""A reply has all of a short list or table that answers, and no room goes to words that say little."""

import re

import pytest

from tests.excerpt.test_labels import FILLER, filler, page
from tests.support.excerpt import view


def ask(body, question, max_chars=1500):
    return view(page(filler(20) + body + filler(20)), question=question, max_chars=max_chars)


def table(rows):
    cells = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in rows)
    return f"<table><tr><th>Name</th><th>Meaning</th></tr>{cells}</table>"


@pytest.mark.parametrize("item", ["<li>{}</li>", "<li><p>{}</p><p>Really.</p></li>"])
def test_a_list_comes_whole_with_the_paragraph_that_announces_it(item):
    things = ["The kettle.", "The oven's timer mode.", "The porch light.", "The doorbell."]
    items = "".join(map(item.format, things))
    others = "".join(f"<h2>Room {n}</h2><p>Holiday guests like mode {n} of the lamp.</p>" for n in range(40))
    body = f"<h2>Away</h2><p>Holiday mode saves power. It shuts down the following:</p><ul>{items}</ul>{others}"
    assert all(thing in ask(body, "holiday mode power").content for thing in things)


def test_an_entry_comes_with_its_syntax_and_default():
    facts = {"Syntax:": "Tray n", "Default:": "Tray 12", "Module:": "oven", "Compatibility:": "2.4 and later"}
    rows = "".join(f'<tr><th><a href="/key#{n[0]}">{n}</a></th><td>{value}</td></tr>' for n, value in facts.items())
    shown = ask(f"<h2>Tray</h2><table>{rows}</table>{filler(8)}<p>It caps the biscuits.</p>", "biscuits").content
    assert "Tray n" in shown and "Tray 12" in shown and "2.4 and later" in shown


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Is nand stronger than or?", "<code>or</code>"),
        ("nand and the in operator", "in"),
        ("nand with IS", "<code>IS</code>"),
        ("nand and ** together", "<code>**</code>"),
    ],
)
def test_a_small_word_counts_where_it_is_asked_as_a_name(question, name):
    rows = [(f"sign{n}", "It is in use, or it was.") for n in range(90)]
    rows[20], rows[70] = ("nand", "Tenth"), (name, "Eleventh")
    shown = ask(table(rows), question).content
    assert "Tenth" in shown and "Eleventh" in shown


def test_rows_that_match_alike_leave_room_for_another_table():
    long = table([(f"sign{n}", "groups from the left") for n in range(80)])
    short = table([("plus", "first"), ("nand", "second"), ("minus", "third")])
    shown = ask(f"<h2>Signs</h2>{long}<h2>Order</h2>{short}", "Which groups from the left, and nand?").content
    assert "| plus | first |\n| nand | second |\n| minus | third |" in shown


def test_a_general_word_alone_brings_no_passage():
    entries = "".join(f"<dt>%{n}</dt><dd><p>New in version 3.{n}.</p><p>Field {n}.</p></dd>" for n in range(15))
    body = f"<dl>{entries}<dt>%f</dt><dd><p>New in version 4.1.</p><p>The microsecond.</p></dd></dl>"
    shown = ask(body, "Which version do I need for microseconds in a stamp?").content
    assert shown.count("New in version") == 1 and "4.1" in shown


def test_the_version_of_one_command_does_not_pass_for_that_of_its_section():
    commands = "".join(f"<pre>text(MODE{n})</pre><p>New in version 3.{n}.</p>{filler(3)}" for n in range(2))
    shown = ask(f"<h2>Making text</h2>{commands}<pre>text(STAMP)</pre><p>It gives the hour.</p>", "hour").content
    assert "It gives the hour" in shown and "New in version" not in shown


@pytest.mark.parametrize("question", ["STIR_FAST", "3.21"])
def test_a_signature_and_the_version_under_it_come_together(question):
    commands = {"BOIL": "3.2", "STIR_FAST": "3.21", "POUR": "3.4"}.items()
    body = "".join(f"<pre>pot({name})</pre><p>New in version {since}.</p>{filler(5)}" for name, since in commands)
    assert "pot(STIR_FAST)\n```\n\nNew in version 3.21." in ask(f"<h2>Pots</h2>{body}", question, 400).content


def test_a_row_whose_first_cell_is_repeated_comes_with_the_row_that_opens_its_group():
    rows = []
    for n in range(40):
        rows += [(f"Farm {n}", 900 + n), ("Apples", 500 + n), ("Pears", 300 + n)]
        rows += [(f"Shed {n}", 200 + n), ("Crates", "77123" if n == 25 else n)]
    shown = ask(table(rows), '"77123"').content
    assert "| Shed 25 | 225 |\n| Crates | 77123 |" in shown
    assert "Farm 24" not in shown


def test_a_table_sorted_by_its_first_column_has_no_group_rows():
    rows = [("Quinces", 1), *((f"Fruit {n // 5}", 7000 + n) for n in range(200))]
    shown = ask(table(rows), '"7102"').content
    assert "7102" in shown and "Quinces" not in shown


def test_a_quoted_comment_comes_with_its_speaker():
    quoted = f'<blockquote><p><a href="/user/1">annroy</a></p>{filler(12)}<p>The ferry sank.</p></blockquote>'
    shown = ask(quoted, "ferry sank").content
    assert "> [annroy]" in shown and "> The ferry sank." in shown


def test_a_word_of_the_header_does_not_choose_among_the_rows():
    rows = [(f"f{n}x {'Bath' if n % 40 else 'Remo'}", "None" if n % 80 else "Meaning") for n in range(800)]
    assert len(re.findall(r"f\d+x Remo", ask(table(rows), "Remo meaning", 2000).content)) == 20


def test_a_rare_word_gets_its_passage_though_common_words_begin_as_it_does():
    common = "".join(f"<h2>Loan {n}</h2><p>The interest is paid to the bank.</p>{filler(2)}" for n in range(60))
    assert (
        "gauge"
        in ask(f"{common}<h2>Rails</h2><p>Interoperability needs one gauge.</p>", "interoperability bank paid").content
    )


def test_one_item_of_a_long_list_comes_without_the_others_and_with_their_count():
    items = "".join(f"<li>Added the option o{n}x. {FILLER * 2}" for n in range(40))
    shown = ask(f"<h2>News</h2><ul>{items}</ul>{filler(40)}", "o17x", 9000).content
    assert "o17x" in shown and " of 40 items" in shown and len(shown) < 1500


def test_a_named_section_that_does_not_fit_gets_the_room_before_weaker_matches():
    mentions = "".join(
        f"<h2>Room {n}</h2><p>The oven checks, all oven checks, are due. {FILLER * 5}</p>" for n in range(20)
    )
    checks = "".join(f"<p>Step c{n}x. {FILLER * 4}</p>" for n in range(60))
    shown = ask(f"{mentions}<h2>Oven checks</h2>{checks}<h2>End</h2>", "oven checks", 9000).content
    assert shown.count("are due") <= 2 and len(re.findall(r"c\d+x", shown)) > 20 and "read on at offset" in shown


def test_the_matching_rows_of_a_named_section_come_before_its_other_rows():
    rows = [(f"{'stove' if n % 50 else 'kiln'} k{n}x", FILLER) for n in range(300)]
    shown = ask(f"<h2>Retired parts</h2>{table(rows)}<h2>End</h2>", "retired parts kiln", 4000).content
    assert len(re.findall(r"kiln k\d+x", shown)) == 6
