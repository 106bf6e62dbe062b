"""Siblings of one shape are kept or dropped together. The model's chances are given, so that the rule is tested."""

import numpy as np
import pytest

from echolocate.core.document import Omission
from echolocate.extraction.formats.html.extract import extract_html
from echolocate.extraction.formats.html.model.network import Model
from tests.extraction.html.test_selection import NEWS, site
from tests.extraction.html.trees import posts

TEXT = "".join(f"<p>{text}</p>" for text in NEWS["en"])


@pytest.fixture
def read(monkeypatch):
    """With a model that is sure of the news text and of the blocks that have one of the `liked` words."""

    def read(body, *liked, url="https://example.com/a"):
        def chances(_, features):
            wanted = (*NEWS["en"], *liked)
            return np.array([0.99 if any(one in block.text for one in wanted) else 0.01 for block in features.blocks])

        monkeypatch.setattr(Model, "chances", chances)
        return extract_html(site(f"<h1>Bridge</h1>{body}", "Bridge"), url)

    return read


def test_the_main_content_does_not_end_inside_the_first_of_three_cards(read):
    card = "<div class=plan><div>Plan {0}</div><div>{0}9 euros a month</div><ul><li>{0}0 boats<li>{0} keys</ul></div>"
    content = read(f"{TEXT}<div>{''.join(card.format(n) for n in (1, 2, 3))}</div>", "Plan 1", "19 euros").content
    assert all(part in content for n in (1, 2, 3) for part in (f"Plan {n}", f"{n}9 euros", f"{n}0 boats"))


@pytest.mark.parametrize("path", ["a", "thread/a", "2024/thread/a"])
def test_a_few_replies_bring_all_the_others_each_under_its_author(read, path):
    reply = """<div class=r><div><a class=user-name href=/u{0}>keeper{0}</a> <span class=time>{0} days ago</span></div>
        <div class=m><p>Reply number {0} is here.</p></div></div>"""
    replies = "".join(map(reply.format, range(10)))
    document = read(f"<div>{TEXT}</div><div>{replies}</div>", "number 1", "number 8", url=f"https://example.com/{path}")
    assert NEWS["en"][0] in document.content
    assert [(byline[:11], text) for byline, text in posts(document)] == [
        (f"**keeper{n}**", f"Reply number {n} is here.") for n in range(10)
    ]


ENTRIES = {
    "entries": "<div class=row><div><a href=/t/{0}>How is the boat {0} moored?</a></div><div>{0} replies</div></div>",
    "rows": "<tr><td><a href=/t/{0}>How is the boat {0} moored?</a><td>{0} replies",
}


@pytest.mark.parametrize("kind", ENTRIES)
def test_a_page_that_is_one_list_keeps_the_list(read, kind):
    entries = "".join(map(ENTRIES[kind].format, range(30)))
    body = f"<p>{NEWS['en'][0]}</p>" + (f"<table>{entries}</table>" if kind == "rows" else f"<div>{entries}</div>")
    assert read(body).content.count("moored?") == 30
    assert "moored?" not in read(f"<div>4 March 2024, 10:00</div>{body}").content  # then it is a story


def test_the_end_of_a_menu_is_not_kept_alone(read):
    assert "频道" not in read(TEXT, "28", "29").content


def test_much_dropped_text_that_resembles_the_kept_text_is_announced(read):
    others = "".join(f"<p>{text}</p>" for text in NEWS["de"])
    document = read(f"<div>{TEXT}{others}</div>")
    assert "Stadtrat" not in document.content and document.omitted == (Omission("rest"),)
    assert read(f"<div>{TEXT}</div><aside>{others}</aside>").omitted == ()


@pytest.mark.parametrize(("chance", "omitted"), [(0.25, (Omission("rest"),)), (0.02, ())])
def test_dropped_text_that_the_model_was_unsure_of_is_announced(monkeypatch, chance, omitted):
    def chances(_, features):
        return np.array([(block.text in NEWS["en"]) + chance * (block.text in NEWS["de"]) for block in features.blocks])

    monkeypatch.setattr(Model, "chances", chances)
    others = "".join(f"<div class=note>{text}</div>" for text in NEWS["de"])
    document = extract_html(site(f"<h1>Bridge</h1><div>{TEXT}</div><div>{others}</div>", "Bridge"))
    assert "Stadtrat" not in document.content and document.omitted == omitted


POSTS = "".join(
    f"<div class=post><a href=/u/{n}>keeper{n}</a><div class=cooked><p>{text}</p></div></div>"
    for n, text in enumerate(NEWS["en"])
)


def test_a_banner_above_a_threads_title_is_no_part_of_it():
    banner = f"<div id=banner-content><h1><a href=/poll>Our poll</a></h1><p>{' '.join(NEWS['de'])}</p></div>"
    html = f"<title>Two loggers - Forum</title>{banner}<h1>Two loggers</h1><div>{POSTS}</div>"
    document = extract_html(html, "https://forum.example/t/two/2")
    assert "Stadtrat" not in document.content and len(posts(document)) == len(NEWS["en"])


def test_a_manual_about_threads_is_no_thread(read):
    entry = "<div class=detail><div>Since 3.{0}, May 2, 2020</div><div class=block>It joins pool {0}.</div></div>"
    document = read(TEXT + "".join(map(entry.format, range(9))), "joins", url="https://example.com/doc/Thread.html")
    assert posts(document) == [] and document.content.count("joins") == 9


def test_an_entry_keeps_its_name_where_the_others_do(monkeypatch):
    def chances(_, features):
        return np.array([0.12 if block.text == "Lamps" else 0.99 for block in features.blocks])

    monkeypatch.setattr(Model, "chances", chances)
    entries = zip(("Brakes", "Lamps", "Belts"), NEWS["en"], strict=False)
    body = "".join(f"<div class=name>{name}</div><div class=work>{text}</div>" for name, text in entries)
    assert f"Lamps\n\n{NEWS['en'][1]}" in extract_html(site(f"<h1>Bridge</h1>{body}", "Bridge")).content


def test_a_post_that_repeats_an_earlier_one_is_not_left_out(read):
    said = "Have fun, and read the manual of every tool that you own."
    texts = (NEWS["en"][0], said, NEWS["en"][1], said)
    post = "<div class=post><a href=/u/{}>keeper{}</a><div class='cooked quote'><p>{}</p></div></div>"
    content = read("".join(post.format(n, n, text) for n, text in enumerate(texts)), said).content
    assert content.endswith(f"**keeper3**\n\n> {said}")
