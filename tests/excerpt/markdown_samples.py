"""Synthetic Markdown for the tests of focus and paging."""

from hypothesis import strategies as st


def filler(count):
    return "\n\n".join(f"Paragraph {n} fills space. Nobody reads it twice, as it says little." for n in range(count))


def table(rows):
    return "| Plan | Price |\n| --- | --- |\n" + "\n".join(f"| tier{n} | ${n}0 |" for n in range(rows))


def code(lines):
    return "```python\n" + "\n".join(f"    step_{n} = work({n})" for n in range(lines)) + "\n```"


_PIECES = [
    *("\n", "\n\n", "\r\n", " ", "    ", "\u3000", "\x0c", "# ", "### Cache", "```", "~~~", "===", "---", "> ", "- "),
    *("|", "| a | b |\n|---|---|\n", "| cache | 1 |\n", "[cache](https://example.com/a)", "[", "](", ")", "`"),
    *("The cache is warm. ", "Use it:", "word ", "x" * 90, "缓存已满。", "İ", "é"),
]
jumbles = st.lists(st.sampled_from(_PIECES), max_size=60).map("".join)
