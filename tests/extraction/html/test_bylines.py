"""Who said what in a thread. The pages are synthetic, in the shapes that each kind of forum gives."""

import pytest

from echolocate.extraction.formats.html.extract import extract_html

NAMES = ["annroy", "bertil", "cyrus", "dagny"]
SAID = "The ferry from pier {n} was late again on day {n}, and nobody at the harbour office could tell us why."
XENFORO = """<article class="message message--post" data-author="{name}"><div class="message-cell message-cell--user">
    <section class="message-user"><h4 class="message-name"><a class="username" href="/members/{n}/">{name}</a></h4>
    <h5 class="userTitle message-userTitle">Pilot of rank {n}</h5><div class="message-userExtras"><dl><dt>Joined</dt>
    <dd>Oct {n}, 2012</dd></dl></div></section></div><div class="message-main"><ul><li><a href="/p/{n}">
    <time class="u-dt">Sep {n}, 2024</time></a></li></ul><div class="message-content"><div class="message-userContent">
    <article class="message-body"><div class="bbWrapper">{said}</div></article></div></div></div></article>"""
FLUXBB = """<div class="blockpost"><div class="postbody"><div class="postleft"><dl><dt><strong>{name}</strong></dt>
    <dd>Posts: 1{n}</dd></dl></div><div class="postright"><div class="postmsg"><p>{said}</p></div></div></div></div>"""
ROWS = """<div><span class="author">Re: Why was the morning ferry from the north quay late again by
    <a href="/{name}">{name}</a></span> on Sep {n}, 2024</div><div class="post-body"><p>{said}</p></div>"""
VBULLETIN = """<div class="postbit"><a class="username" href="/member.php?u={n}">{name}</a>
    <blockquote class="postcontent restore">{said}</blockquote></div>"""


def thread(template, last=SAID):
    texts = [SAID] * 3 + [last]
    posts = [template.format(n=n, name=name, said=texts[n - 1].format(n=n)) for n, name in enumerate(NAMES, 1)]
    html = f'<title>Ferry</title><h1>Ferry</h1><div class="postlist">{"".join(posts)}</div>'
    return extract_html(html, "https://example.com/threads/ferry.7/")


@pytest.mark.parametrize("template", [XENFORO, FLUXBB, ROWS, VBULLETIN], ids=["xenforo", "fluxbb", "rows", "vbulletin"])
def test_each_post_is_labelled_with_its_author(template):
    document = thread(template)
    posts = [label for label in document.labels if label.kind == "post"]
    assert len(posts) == len(NAMES)
    for n, (name, post) in enumerate(zip(NAMES, posts, strict=True), 1):
        assert name in document.content[post.start : post.end]
        assert document.content[post.end : post.until].strip() == SAID.format(n=n)


def test_a_byline_has_the_date_of_the_post_and_not_the_card_of_its_author():
    content = thread(XENFORO).content
    assert "**bertil** · Sep 2, 2024" in content
    assert "2012" not in content
    assert "Pilot" not in content


@pytest.mark.parametrize(
    "quotation",
    [
        '<div class="bbcode_quote"><div>Eve wrote:</div><div class="message">It sank.</div></div>',
        '<aside class="quote"><div class="title">Eve wrote:</div><blockquote><p>It sank.</p></blockquote></aside>',
    ],
)
def test_a_quotation_and_its_speaker_are_set_off_from_the_reply(quotation):
    content = thread(VBULLETIN, f"{quotation}It did not.").content
    assert content.endswith("**dagny**\n\n> Eve wrote:\n>\n> It sank.\n\nIt did not.")


def test_a_post_that_only_quotes_has_its_byline_outside_the_quotation():
    assert thread(FLUXBB, "<blockquote>It sank.</blockquote>").content.endswith("\n**dagny**\n\n> It sank.")


def test_a_post_that_opens_with_a_list_has_its_byline_above_the_list():
    assert thread(FLUXBB, "<ol><li>It sank.<li>It rose.</ol>").content.endswith(
        "\n**dagny**\n\n1. It sank.\n2. It rose."
    )
