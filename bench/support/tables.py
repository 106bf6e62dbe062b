"""Figures and rows of Markdown."""


def print_head(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def figure(value):
    return f"{value:,.0f}" if value >= 10 or isinstance(value, int) else f"{value:.2g}" if value < 1 else f"{value:.1f}"


def ratio(ours, theirs):
    """Below 1, ours is the smaller."""
    return f"{ours / theirs:.2f}" if ours / theirs >= 0.1 else f"{ours / theirs:.2g}"
