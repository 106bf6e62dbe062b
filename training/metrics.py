"""How close returned Markdown is to a page's labelled text, and how much of its structure survives."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from selectolax.lexbor import LexborHTMLParser

from echolocate.core.document import Document
from echolocate.extraction.convert import extract
from training.corpus import Sample

_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
_TARGET = re.compile(r"(?<=\])\([^)]*\)")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_FENCED = re.compile(r"^[ >\d.-]*(`{3,})[^\n]*\n(.*?)\n[ >]*\1$", re.MULTILINE | re.DOTALL)
_LINK_TEXT = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(")


def returned(sample: Sample, *, whole_page: bool = False) -> Document:
    """What a caller gets for the page, by the whole way from bytes."""
    return extract(sample.html.encode(errors="replace"), sample.url, "text/html; charset=utf-8", whole_page=whole_page)


def visible(markdown: str) -> str:
    return _ESCAPE.sub("", _TARGET.sub("", _IMAGE.sub("", markdown)))


def tokens_of(text: str) -> list[str]:
    """Each Han character, and each run of other word characters."""
    return _TOKEN.findall(text.lower())


def runs_of(tokens: Sequence[str], length: int) -> Iterable[tuple[str, ...]]:
    return zip(*(tokens[i:] for i in range(length)), strict=False)


def f1(found: Iterable[Hashable], wanted: Iterable[Hashable]) -> float:
    ours, theirs = Counter(found), Counter(wanted)
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def page_f1(sample: Sample, markdown: str) -> float:
    """Over words, or for a Chinese page over bigrams of tokens."""
    if sample.is_chinese:
        return run_f1(sample, markdown, 2)
    return f1(_WORD.findall(visible(markdown).lower()), _WORD.findall(sample.text.lower()))


def recall(sample: Sample, markdown: str) -> float:
    wanted = Counter(_WORD.findall(sample.text.lower()))
    return (Counter(_WORD.findall(visible(markdown).lower())) & wanted).total() / wanted.total() if wanted else 1.0


def run_f1(sample: Sample, markdown: str, length: int) -> float:
    return f1(runs_of(tokens_of(visible(markdown)), length), runs_of(tokens_of(sample.text), length))


def structure_kept(sample: Sample, markdown: str) -> dict[str, float]:
    """For each kind of structure that the labelled content has, the share of it that is Markdown of that kind."""
    tree = LexborHTMLParser(sample.html)
    tree.strip_tags(["script", "style"])
    labelled = _letters(sample.text)
    lines = visible(markdown).splitlines()
    listings = [_by_line(match[2]) for match in _FENCED.finditer(markdown)]
    rows = [_letters(line) for line in lines if "|" in line]
    headings = [_letters(line) for line in lines if line.lstrip(" >").startswith("#")]
    links = [_letters(text) for text in _LINK_TEXT.findall(markdown)]
    for line_break in tree.css("pre br"):
        line_break.replace_with("\n")
    kinds = {
        "code": ([_by_line(node.text()) for node in tree.css("pre") if "\n" in _by_line(node.text())], listings),
        "table rows": ([_letters(node.text()) for node in tree.css("tr") if len(node.css("td, th")) > 1], rows),
        "headings": ([_letters(node.text()) for node in tree.css("h2, h3, h4")], headings),
        "links": ([_letters(node.text()) for node in tree.css("p a[href]")], links),
    }
    shares = {}
    for kind, (in_page, returned) in kinds.items():
        if wanted := [text for text in in_page if text and text.replace("\n", "") in labelled]:
            shares[kind] = fmean(any(text in candidate for candidate in returned) for text in wanted)
    return shares


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _by_line(text: str) -> str:
    return "\n".join(filter(None, map(_letters, text.splitlines())))


def summarise(samples: Sequence[Sample], outputs: Sequence[str]) -> dict[str, float]:
    """Every figure that is reported, each a mean over pages."""
    figures: defaultdict[str, list[float]] = defaultdict(list)
    for sample, markdown in zip(samples, outputs, strict=True):
        score = page_f1(sample, markdown)
        if sample.is_chinese:
            figures["F1, Chinese pages"].append(score)
            continue
        figures["F1, all English pages"].append(score)
        figures[f"F1, {sample.type}"].append(score)
        if sample.type == "article":
            figures["F1, article, runs of four words"].append(run_f1(sample, markdown, 4))
        if sample.type == "listing":
            figures["Recall, listing"].append(recall(sample, markdown))
        if sample.type == "documentation":
            for kind, share in structure_kept(sample, markdown).items():
                figures[f"Kept in documentation: {kind}"].append(share)
    return {name: fmean(figures[name]) for name in sorted(figures, key=str.lower)}


def announcements(samples: Sequence[Sample], documents: Sequence[Document]) -> dict[str, float]:
    """How well `rest` marks the pages whose main content lacks labelled words that the whole page has."""
    pages = []
    for sample, document in zip(samples, documents, strict=True):
        wanted = Counter(tokens_of(sample.text))
        main, whole = (
            wanted & Counter(tokens_of(visible(one.content))) for one in (document, returned(sample, whole_page=True))
        )
        pages.append((1 - main.total() / max(whole.total(), 1), any(one.kind == "rest" for one in document.omitted)))
    return {
        "Pages that lose a fifth": sum(lost >= 0.2 for lost, _ in pages),
        "Pages that lose a fifth, and name `rest`": sum(lost >= 0.2 and is_named for lost, is_named in pages),
        "Pages that name `rest`": sum(is_named for _, is_named in pages),
        "Pages that name `rest`, and lose under 5%": sum(lost < 0.05 and is_named for lost, is_named in pages),
    }
