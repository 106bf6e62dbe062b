"""Seeded, synthetic documents. Each holds `MARK` in its first paragraph and in a fact four fifths of the way down."""

import io
import itertools
import json
import random
import textwrap
import zlib

from tests.support import office
from tests.support import pdf as drawn

MARK = "markmark"
"""The stand-in replaces it with a word of the URL, so that a reply proves which request it answers."""
QUESTION = "when was the Halvorsen lighthouse automated"
QUOTE = '"automated in 1974"'
FOLLOW_UP = "what does the bulletin of the harbour board describe"
LEAD = f"Bulletin {MARK} of the harbour board describes the work on the coast this year, and what it has cost."
FACT = f"The Halvorsen lighthouse was automated in 1974 under permit {MARK}, and its last keeper left that winter."
TITLE = "A year of work on the northern coast"

_SHAPES = (
    "The {} of the {} was {} by a {} {}, which had been {} for the {}.",
    "In the {}, a {} {} is often {} with the {} that it {}.",
    "It is not clear whether the {} will {} the {}, but most of the {} are {} to {}.",
    "After the {} had {}, they {} their {} and {} it to an {} {} on the {}.",
    "This {} has more {} than any {} we have {}.",
)
_COMMON = """harbour report water council survey station engineer winter channel budget vessel crew tide bridge record
lighthouse island storm repair public signal market route cargo season village measure damage plan local""".split()
_SYLLABLES = "ba con de er fa gen hol im ka lin mo nor pe ra sel ti un ver wes tion ing ed al ent".split()


class Prose:
    """English-like text whose 5,000 words are as unevenly used as a real language's."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        coined = ("".join(self.chance.choices(_SYLLABLES, k=self.chance.randint(2, 3))) for _ in range(5000))
        self._words = [*_COMMON, *coined]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(3, len(self._words) + 3)))

    def words(self, count):
        return self.chance.choices(self._words, cum_weights=self._weights, k=count)

    def title(self, count=5):
        return " ".join(self.words(count)).capitalize()

    def paragraph(self, sentences=0):
        shapes = self.chance.choices(_SHAPES, k=sentences or self.chance.randint(3, 6))
        return " ".join(shape.format(*self.words(shape.count("{}"))) for shape in shapes)

    def link(self, words=2):
        return f'<a class="link link--plain" href="/{"/".join(self.words(3))}">{self.title(words)}</a>'


def page(size, share=0.9):
    """A news page of about `size` bytes. `share` of it is the article; the rest is menus, teasers and scripts."""
    prose = Prose(size)
    rest = size * (1 - share)
    sections = _fill(size * share, lambda: _section(prose))
    sections.insert(len(sections) * 4 // 5, f"<p>{FACT} {prose.paragraph(2)}</p>")

    def part(fraction, make):
        return "\n".join(_fill(rest * fraction, make))

    def menu(fraction):
        return f'<ul class="menu">{part(fraction, lambda: f"<li class=menu__item>{prose.link()}</li>")}</ul>'

    head = f"""<meta charset="utf-8"><title>{TITLE} | Harbour Gazette</title>
<meta property="og:title" content="{TITLE}"><meta property="article:published_time" content="2026-03-14T08:00:00Z">
<style>{part(0.2, lambda: _style(prose))}</style>"""
    body = f"""<div class="consent" role="dialog"><p>We use cookies to measure visits.</p><button>Accept</button></div>
<header class="masthead"><a href="/">Harbour Gazette</a><nav>{menu(0.15)}</nav></header>
<div class="layout"><main><article class="story"><h1>{TITLE}</h1>
<div class="story__body"><p>{LEAD} {prose.paragraph(2)}</p>{"".join(sections)}</div></article>
<section class="related"><h2>More stories</h2>{part(0.15, lambda: _teaser(prose))}</section></main>
<aside class="rail"><h2>Most read</h2>{part(0.1, lambda: _teaser(prose))}</aside></div>
<footer>{menu(0.1)}<p>© 2026 Harbour Gazette. All rights reserved.</p></footer>
<script>{part(0.3, lambda: _script(prose))}</script>"""
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>{body}</body></html>'.encode()


def app(size):
    """A page whose script draws an article of about `size` bytes."""
    script = f"""
fetch("../article-{size}/{MARK}").then(async (reply) => {{
  if (reply.ok) document.getElementById("root").innerHTML = await reply.text()
}})"""
    return f'<!DOCTYPE html><title>{TITLE}</title><div id="root"></div><script>{script}</script>'.encode()


def article(size):
    prose = Prose(size)
    sections = "".join(_fill(size, lambda: _section(prose)))
    return f"<article><h1>{TITLE}</h1><p>{LEAD}</p>{sections}<p>{FACT}</p></article>".encode()


def wechat_post(size):
    return b'<h1 id="activity-name">%s</h1><div id="js_content">%s</div>' % (TITLE.encode(), article(size))


def manual(pages, name):
    """One page of a site that has no search index. The front page, whose `name` is empty, lists the others."""
    prose, answer = Prose(f"{pages}/{name}"), pages * 4 // 5
    if name:
        fact = f"<p>{FACT}</p>" * (name == str(answer))
        return _bare("".join(_fill(15_000, lambda: _section(prose))) + fact)
    titles = ["The Halvorsen lighthouse" if number == answer else prose.title() for number in range(pages)]
    links = "".join(f'<li><a href="{number}">{title}</a></li>' for number, title in enumerate(titles))
    return _bare(f"<p>{prose.paragraph()}</p><ul>{links}</ul>")


def word_file(pages):
    """About 3,000 characters a page."""
    prose = Prose(pages)
    paragraphs = [LEAD, *(prose.paragraph() for _ in range(8 * pages)), FACT]
    return office.word("".join(f"<w:p>{office.run(paragraph)}</w:p>" for paragraph in paragraphs))


def excel_file(rows):
    prose = Prose(rows)
    records = ([prose.title(2), *prose.words(2), prose.chance.randrange(10**5)] for _ in range(rows))
    return office.workbook([prose.words(4), [LEAD], *records, [FACT]])


def epub(chapters):
    """About 15,000 characters a chapter."""
    prose = Prose(chapters)
    texts = ["".join(_fill(15_000, lambda: _section(prose))) for _ in range(chapters)]
    texts[0] = f"<p>{LEAD}</p>{texts[0]}"
    texts[-1] += f"<p>{FACT}</p>"
    items = "".join(f'<item id="c{n}" href="{n}.xhtml"/><itemref idref="c{n}"/>' for n in range(chapters))
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": f"<package><dc:title>{TITLE}</dc:title>{items}</package>",
    }
    return office.package(parts | {f"{n}.xhtml": f"<html><body>{text}</body></html>" for n, text in enumerate(texts)})


def photo(side):
    """A square JPEG with a photograph's grain."""
    from PIL import Image

    shades = [Image.radial_gradient("L").resize((side, side)), Image.linear_gradient("L").resize((side, side))]
    grain = Image.frombytes("L", (side, side), random.Random(side).randbytes(side * side))
    file = io.BytesIO()
    Image.merge("RGB", [Image.blend(shade, grain, 0.15) for shade in (*shades, shades[0])]).save(file, "JPEG")
    return file.getvalue()


def questions(count):
    """What Stack Exchange's search gives: each question with its whole body, of about 2,500 characters."""
    prose = Prose(count)
    fields = {"answer_count": 2, "score": 5, "creation_date": 1_770_000_000}
    items = [
        {"link": f"https://stackoverflow.com/questions/{number}/{MARK}", "title": prose.title(8), **fields}
        | {"body": f"{_section(prose)}<p>{FACT}</p>{_section(prose)}"}
        for number in range(1, count + 1)
    ]
    return json.dumps({"items": items}).encode()


def scan(pages):
    """Pictures of about 1,000 characters a page."""
    prose = Prose(pages)
    texts = [f"{LEAD if number == 0 else ''} {prose.paragraph(12)}" for number in range(pages)]
    drawings = (drawn.lines(60, 740, *textwrap.wrap(text, 80), leading=20, size=12) for text in texts)
    return drawn.scan(*drawings) + f"%{MARK}\n".encode()  # so that no two requests get the same file


def pdf(pages):
    """A report of about 3,000 characters a page."""
    prose = Prose(pages)
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(pages))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{kids}] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for number in range(pages):
        marked = [line for line, place in ((LEAD, 0), (FACT, pages * 4 // 5)) if place == number]
        paragraphs = [*marked, *(prose.paragraph() for _ in range(8)), f"Page {number + 1}"]
        lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, 95), "")]
        stream = f"BT /F1 10 Tf 12 TL 60 800 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode()
        # The stand-in can replace the mark only where the text is not compressed.
        stream, coding = (stream, b"") if marked else (zlib.compress(stream), b"/Filter /FlateDecode")
        sheet = b"/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(b"<< %s /Contents %d 0 R >>" % (sheet, len(objects) + 2))
        objects.append(b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(stream), coding, stream))
    parts = [b"%PDF-1.4\n", *(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))]
    *starts, end = itertools.accumulate(map(len, parts))
    parts.append(b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1))
    parts += [b"%010d 00000 n \n" % start for start in starts]
    parts.append(b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, end))
    return b"".join(parts)


def _fill(size, make):
    parts = []
    while size > 0:
        parts.append(make())
        size -= len(parts[-1])
    return parts


def _bare(content):
    return f"<!DOCTYPE html><title>{TITLE}</title><article><h1>{TITLE}</h1>{content}</article>".encode()


def _section(prose):
    extra = prose.chance.choice(
        (
            "",
            f"<ul>{''.join(f'<li>{prose.paragraph(1)}</li>' for _ in range(3))}</ul>",
            f"<blockquote><p>{prose.paragraph(2)}</p></blockquote>",
            f'<figure><img src="/{prose.words(1)[0]}.jpg" alt=""><figcaption>{prose.title(8)}</figcaption></figure>',
            _table(prose, 4),
        )
    )
    linked = f"<p>{prose.paragraph(2)} {prose.link(3)}, <em>{prose.title(2)}</em>. {prose.paragraph(2)}</p>"
    return f"<h2>{prose.title()}</h2>\n<p>{prose.paragraph()}</p>\n{linked}\n<p>{prose.paragraph()}</p>\n{extra}\n"


def _table(prose, rows):
    def row(tag, cells):
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>\n"

    body = (row("td", [prose.title(2), *prose.words(2), prose.chance.randrange(10**5)]) for _ in range(rows))
    return f"<table><thead>{row('th', prose.words(4))}</thead><tbody>{''.join(body)}</tbody></table>"


def _teaser(prose):
    icon = '<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20z"/></svg>'
    picture = f'<div class="card__media"><img loading="lazy" src="/{prose.words(1)[0]}.jpg" alt=""></div>'
    return f'<div class="card">{picture}<div><h3>{prose.link(7)}</h3><p>{prose.title(12)}</p>{icon}</div></div>'


def _style(prose):
    return f".{'-'.join(prose.words(2))}{{margin:{prose.chance.randrange(32)}px;color:#1a1a1a}}"


def _script(prose):
    return f"window.slots.push({json.dumps(dict(zip(prose.words(4), prose.words(4), strict=True)))});"
