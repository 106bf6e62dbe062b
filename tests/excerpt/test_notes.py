"""A reply's notes are true, and it spends no room on repeats."""

import pytest

from echolocate.core.document import Document
from echolocate.excerpt.paging import view
from echolocate.excerpt.repeats import without_repeats
from echolocate.excerpt.rest import search_rest

FILLER = "".join(f"## Part {n}\n\nThe harbour was dredged in week {n}, as planned.\n\n" for n in range(40))


@pytest.mark.parametrize(
    ("question", "rest", "named"),
    [
        ("船长检查后发现裂缝", "船长来了\n没有发现", "船长, 发现"),
        ("船长检查后发现裂缝", "船长检查过了", "船长检查"),
        ("船长检查", "船长来了\n长检\n检查过了", "船长, 长检, 检查"),
        ("Which berth is free?", "Berths: 4", "berths"),
    ],
)
def test_a_note_names_only_what_the_rest_has(question, rest, named):
    (note,) = search_rest(Document("Tides", rest=rest), question, "Tides").notes
    assert f"matches: {named}." in note


def test_an_absent_word_is_not_named_beside_a_passage_with_the_others():
    document = Document(f"{FILLER}## Seals\n\nThe old walrus sleeps on ice.")
    assert view(document, question="Does the old walrus normally sleep on ice?", max_chars=500).notes == ()


def test_new_text_keeps_its_label_and_its_short_values():
    shown = "## Anchor\n\nIt is forged from one piece of steel.\n\n$30"
    new = "Ships today\n\n## Rope\n\n$30\n\n```\na\n\n  b\n```"
    assert without_repeats(f"{shown}\n\n{new}", shown) == f"## Anchor\n\n[…]\n\n{new}"
