"""Markdown as the plain text that a card shows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.frontends.dsh.readable import readable


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("## Calls {#calls}\n\nThey are **loud** and *high*.", "Calls\n\nThey are loud and high."),
        ("See [the **lab**](https://a.example) ![logo](https://a.example/i.png)", "See the lab "),
        ("Use `a*b*c` or `[x](y)`, not 2\\*3; 2 * 3 * 4 and snake_case_name stay.",
         "Use a*b*c or [x](y), not 2*3; 2 * 3 * 4 and snake_case_name stay."),
        ("From <https://a.example/b#c>:\n\nThey roost.", "https://a.example/b#c\n\nThey roost."),
        ("这是**重点**内容", "这是重点内容"),
        ("- one\n  - two\n\n> quoted\n\n[…]", "• one\n  • two\n\nquoted\n\n…"),
        ("| Bat | kHz |\n| --- | --- |\n| Noctule | 20 \\| 25 |\n| - | - |", "Bat · kHz\nNoctule · 20 | 25\n- · -"),
        ("```sh\n# not a heading\nls *.txt *.md\n```", "# not a heading\nls *.txt *.md"),
    ],
)  # fmt: skip
def test_markup_goes_and_the_words_stay(source, shown):
    assert readable(source) == shown


@given(st.text("ab \n\r\0#*`|-[]()\\>~1"))
def test_any_text_is_taken(source):
    assert "\0" not in readable(source) or "\0" in source
