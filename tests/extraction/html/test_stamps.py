"""The date, the score and the quotations of a post."""

import pytest

from echolocate.extraction.formats.html.extract import extract_html

SAID = ["My kettle hums when it is cold.", "Descale it with vinegar, and rinse it twice.", "That worked, thank you."]


def thread(header, footer="", quotation="", texts=SAID):
    post = f"""<div class="post"><div class="user"><a href="/members/{{n}}">ann{{n}}</a></div>{header}
        <div class="message-body" itemprop="text">{{quotation}}<p>{{text}}</p></div>{footer}</div>"""
    posts = (post.format(n=n, text=text, quotation=quotation * (n == 2)) for n, text in enumerate(texts, 1))
    head = '<meta name="generator" content="vBulletin"><title>Kettle - Forum</title><h1>Kettle</h1>'
    return extract_html(head + "".join(posts), "https://forum.example/threads/1").content


@pytest.mark.parametrize(
    ("header", "footer", "byline"),
    [
        ("<div>Jul {n}, 2024 at 7:30 PM Post #{n} of 3</div>", "", "Jul 2, 2024 at 7:30 PM"),
        ("<div>#{n} 2025-11-0{n} 06:23:21</div>", "", "2025-11-02 06:23:21"),
        ("<dl><dt>Joined</dt><dd>May {n}, 2015 6:38 pm</dd></dl><div>{n} years ago</div>", "", "2 years ago"),
        ("<div>{n}4 points {n} hours ago ({n} children)</div>", "", "2 hours ago · Votes: 24"),
        ("<div>{n} days ago</div>", "<div>{n} Likes</div>", "2 days ago · 2 Likes"),
        ('<div class="score">{n}7</div><div>{n} days ago</div>', "", "2 days ago · Votes: 27"),
        ("<div>{n}3 points {n}4 points {n} hours ago</div>", "", "2 hours ago"),
    ],
)
def test_a_byline_has_the_date_and_score_of_its_post(header, footer, byline):
    assert f"**ann2** · {byline}\n" in thread(header, footer)


def test_a_quotation_that_only_its_first_line_marks_is_written_as_one():
    quotation = "<div><div>Originally Posted by <b>ann1</b></div><div>It hums.</div></div>"
    text = thread("<div>{n} days ago</div>", quotation=quotation)
    assert f"> Originally Posted by **ann1**\n>\n> It hums.\n\n{SAID[1]}" in text


def test_a_speaker_is_not_left_without_the_words_that_are_quoted():
    said = "My kettle hums when it is cold, and it is louder each morning."
    quotation = f"<blockquote><div>ann1 said:</div><div>{said}</div></blockquote>"
    text = thread("<div>{n} days ago</div>", quotation=quotation, texts=[said, *SAID[1:]])
    assert f"> ann1 said:\n>\n> {said}\n\n{SAID[1]}" in text
