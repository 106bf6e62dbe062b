import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.text.terms import fold, terms


@pytest.mark.parametrize(
    "forms",
    [
        "study studies studied studying",
        "run runs running",
        "cache caches cached caching",
        "configure configured configuration",
        "install installs installing installation",
        "class classes",
        "Café CAFE ｃａｆｅ",
        "установка установки установку",
    ],
)
def test_forms_of_a_word_share_a_term(forms):
    assert len(set(terms(forms))) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is the world's HTTP port?", ["world", "http", "port"]),
        ("如何配置代理", ["配置", "置代", "代理"]),
        ("nginx反向代理", ["nginx", "反向", "向代", "代理"]),
        ("猫", ["猫"]),
        ("max_depth 3.11", ["max", "depth", "3", "11"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("The Who", ["the", "who"]),
        (" ?! ", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@given(st.text() | st.text("İßǅﬁÅŉ’ｆ"))
def test_folding_keeps_positions_and_terms_are_never_empty(text):
    assert len(fold(text)) == len(text)
    assert all(terms(text))
