"""What counts as an occurrence of an exact phrase."""

import pytest

from echolocate.excerpt.question.phrases import Phrase


@pytest.mark.parametrize(
    ("phrase", "text", "count"),
    [
        ("_v", "is_warm_v and is_cold_v, but not is_very_hot", 2),
        ("OVEN_", "oven_hot and oven\\_cold, but not proven_fact", 2),
        ("oven::", "oven::heat", 1),
        (".toml", "oven.toml", 1),
        ("-dev", "liboven-dev, but not --dev", 1),
        ("--no-", "--no-heat", 1),
        ("_exit", "_exit, not quick_exit", 1),
        ("-v", "oven-v", 0),
        ("max_age", "s_max_age and max_age_days", 0),
    ],
)
def test_a_prefix_or_suffix_counts_inside_a_longer_name(phrase, text, count):
    assert len(Phrase(phrase, True).find(text)) == count
