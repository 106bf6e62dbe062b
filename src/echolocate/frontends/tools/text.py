"""Results and failures as a model reads them: our notes first, then the web's text, within a budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from textwrap import indent
from typing import NamedTuple

from echolocate.core.causes import is_for_caller
from echolocate.core.document import Omission
from echolocate.core.errors import CallFailed, EcholocateError, SettingsError
from echolocate.core.fix import Fix
from echolocate.core.note import Note, is_ours, own
from echolocate.core.results import Item, ReadResult, Result, SearchResult
from echolocate.excerpt.omissions import describe
from echolocate.frontends.tools import frame
from echolocate.frontends.tools.frame import BLANK_LINE
from echolocate.text.clean import cut, one_line

_NOTE_CHARS, _MOST_NOTES, _MOST_OMISSIONS = 240, 8, 8
_LEAST_FOR_PICTURES = 100  # characters of addresses
_WAYS = {
    "pages": " The next one's address is below: call read_page on it.",
    "images": " Their addresses are below; read_page reads them if OCR is on.",
    "video": "",
}

Outcome = tuple[str, SearchResult | CallFailed]
WordFix = Callable[[Fix], str]


class Budget(NamedTuple):
    chars: int
    bytes: int

    def holds(self, text: str) -> bool:
        return len(text) <= self.chars and len(text.encode(errors="replace")) <= self.bytes


DEFAULT = Budget(9_900, 19_500)
"""Codex cuts a result at 12,000 characters and Pi at 20 KB, both in the middle."""


def _line(template: str, **values: str | float) -> Note:
    """A line for the model, which needs no Chinese."""
    return Note(template, template, **values)


_TO_SEE = _line("To see a picture or a scanned page, read its address with picture=true.")


def on_a_terminal(fix: Fix) -> str:
    return _with_command(fix, "they can run `{command}` in a terminal")


def on_a_server(fix: Fix) -> str:
    return _with_command(fix, "the owner of this shared server can run `{command}`")


def _with_command(fix: Fix, template: str) -> str:
    if not fix.command:
        return fix.advice
    command = _line(template, command=own(fix.command))
    return _line("{advice} ({command})", advice=fix.advice, command=command) if fix.advice else command


def failure_text(error: EcholocateError, word_fix: WordFix = on_a_terminal, framed: bool = True) -> str:
    if isinstance(error, SettingsError):
        return frame.reply([own(cut(error.message, 3000)), *_steps(error.fixes, word_fix)])
    if not isinstance(error, CallFailed):  # about the caller's own arguments
        return frame.reply([own(cut(str(error), 3000))])
    return _within(DEFAULT, _failure(error, word_fix, 400), framed)


def _steps(fixes: Sequence[Fix], word_fix: WordFix) -> list[str]:
    return [
        _line("{lead}: {step}.", lead=own("Next step" if is_for_caller(fix) else "For the user"), step=word_fix(fix))
        for fix in fixes[:4]
    ]


def _failure(error: CallFailed, word_fix: WordFix, size: int) -> list[str]:
    steps = _steps(error.fixes, word_fix)
    causes = [f"- {cut(line, size)}" for line in error.causes[:12]]
    address = [f"Address: {error.url}"] if error.url else []
    return _ours_first([error.headline, *address, *causes, *(_short(one, size) for one in error.remarks[:10]), *steps])


def search_text(
    outcomes: Sequence[Outcome], budget: Budget = DEFAULT, word_fix: WordFix = on_a_terminal
) -> tuple[str, bool]:
    """The reply to one or more queries, and whether anything had to be left out."""
    most = max((len(result.items) for _, result in outcomes if isinstance(result, SearchResult)), default=0)
    # Shorter text first, then fewer results: a source that is listed can still be read.
    sizes = [(most, size) for size in (1000, 700, 500, 380, 280, 200, 140)] + [(n, 100) for n in range(most, 0, -1)]
    for count, size in sizes:
        parts = _searches(outcomes, count, size, word_fix)
        if budget.holds(text := frame.reply(parts)):
            return text, count < most
    return _within(budget, parts), True  # thousands of characters in one URL or one error


def page_text(result: ReadResult, budget: Budget = DEFAULT, framed: bool = True, sees: bool = False) -> str:
    """`framed` is off for a host that adds its own notice about untrusted text. `sees`: pictures may be asked for."""
    notes = notes_of(result)
    pictures = _unnamed_pictures(result) if sees else []
    left_out = [one for one in result.omitted if not (sees and result.images and one.kind == "images")]
    has_pictures = result.images or any(one.kind in ("scan", "images") for one in left_out)
    omitted = [one for one in left_out if one.url != result.final_url][:_MOST_OMISSIONS]
    head = [
        _line("{what} read {origin}.", what=own("Site" if result.site else "Page"), origin=_origin(result)),
        _extent(result),
        *_left_out(left_out, result.final_url),
        *([_TO_SEE] if sees and has_pictures else []),
    ]
    facts = [f"Page: {result.final_url[:300]}" + (f" · published {result.published_at}" if result.published_at else "")]
    if result.site:
        facts = [f"Pages under: {result.site.url[:300]}"]
    facts += [f"Title: {cut(result.title, 150)}"] if result.title else []
    facts += [f"Author: {cut(result.author, 150)}"] if result.author else []
    marks = (("-" if result.focused else "#" * heading.level, heading) for heading in result.outline)
    outline = [f"{mark} {cut(heading.text, 60)} @{heading.offset}" for mark, heading in marks]
    above = "Also matching, not shown" if result.focused else "Next" if result.offset else "Outline"
    while True:
        body = [
            *facts,
            *_addresses(omitted),
            *pictures,
            "",
            result.content,
            *(["", f"{above} (@offset):", *outline] if outline else []),
        ]
        parts = _ours_first([*head, *notes, *body])
        if budget.holds(text := frame.reply(parts, framed)):
            return text
        if len(outline) > 1:
            outline = outline[::2]  # thinned, so that it still reaches the end of the page
        elif outline:
            outline = []
        elif pictures:
            pictures = []
        elif len(omitted) > 1:
            omitted = omitted[:-1]
        elif notes:
            notes = notes[1:]
        else:
            return _within(budget, parts, framed)


def _unnamed_pictures(result: ReadResult) -> list[str]:
    """A line with the pictures that the text does not link to: the first, and as many more as are cheap."""
    page, shown = result.final_url.partition("#")[0], list[str]()
    unnamed = [url.removeprefix(page) if url.startswith(f"{page}#") else url for url in result.images]
    unnamed = [url for url in unnamed if f"{url})" not in result.content]
    for url in unnamed:
        if shown and sum(map(len, [*shown, url])) > max(_LEAST_FOR_PICTURES, len(result.content) // 30):
            break
        shown += [url] if len(url) <= 500 else []
    rest = f" and {len(unnamed) - len(shown)} more, which picture=true on this page shows" * (len(unnamed) > len(shown))
    return [f"Pictures here: {' '.join(shown)}{rest}"] if shown else []


def pictures_text(result: ReadResult) -> str:
    """What goes before the pictures."""
    head = _line("Pictures read {origin}.", origin=_origin(result))
    title = [f"Title: {cut(result.title, 150)}"] if result.title else []
    addresses = [f"{picture.caption}: {picture.url[:500]}" for picture in result.pictures]
    text = _within(DEFAULT, _ours_first([head, *notes_of(result), *title, *addresses]))
    return frame.UNTRUSTED_PICTURES + text.removeprefix(frame.UNTRUSTED)


def _extent(result: ReadResult) -> Note:
    total, start = result.total_chars, result.offset
    more = own("")
    if result.next_more:
        what = "More matches" if result.queries else "More" if result.focused else "All headings"
        more = _line(" {what}: more={n}.", what=own(what), n=result.next_more)
    if result.site:
        read, known = result.site.pages_read, result.site.pages_known
        return _line("Read {read:,} of {known:,} known pages.{more}", read=read, known=known, more=more)
    if result.focused and not result.queries:
        return _line("The page's headings, each with its @offset.{more}", more=more)
    if result.focused:
        what = "The nearest passages, which are not exact matches," if result.nearest else "Passages"
        return _line("{what} from {total:,} characters.{more}", what=own(what), total=total, more=more)
    if result.next_offset is not None:
        return _line(
            "Characters {start:,} to {end:,} of {total:,}. For more, call read_page with offset={end}, or with "
            "queries.{more}",
            start=start,
            end=result.next_offset,
            total=total,
            more=more,
        )
    if start:
        return _line("Characters {start:,} to the end ({total:,}).", start=start, total=total)
    if result.omitted or result.uncertainty:
        return _line("This is all of the page's text except what is named below.{more}", more=more)
    what = "main content" if result.main_content_only else "text"
    return _line("This is the whole {what}.{more}", what=own(what), more=more)


def _left_out(omitted: Sequence[Omission], url: str) -> list[str]:
    """A line for each kind of omission, with the way to get it."""
    lines: list[str] = []
    for kind in dict.fromkeys(one.kind for one in omitted):
        same = [one for one in omitted if one.kind == kind]
        what = describe(same[0] if len(same) == 1 else Omission(kind, sum(one.count or 1 for one in same)))
        if kind == "comments" and all(one.url and one.url.partition("#")[0] == url.partition("#")[0] for one in same):
            way = " The site did not send them with the page."
        elif any(one.url for one in same):
            usual = " Its address is below: call read_page on it."
            several = " Their addresses are below: call read_page on them."
            way = _WAYS.get(kind, several if len(same) > 1 else usual)
        else:
            way = " Set whole_page to get them." if kind in ("comments", "rest", "hidden") else ""
        lines.append(_line("Not included: {what}.{way}", what=what, way=own(way)))
    return lines


def _addresses(omitted: Iterable[Omission]) -> list[str]:
    return [f"Not included, {describe(one)}: {one.url[:500]}" for one in omitted if one.url]


def _searches(outcomes: Sequence[Outcome], count: int, size: int, word_fix: WordFix) -> list[str]:
    seen: set[str] = set()
    parts: list[str] = []
    for query, result in outcomes:
        asked = own(cut(one_line(query), 200))  # the caller's words
        if isinstance(result, CallFailed):
            failed = _line('Search "{query}" FAILED, so it says nothing about the web.', query=asked)
            parts += [failed, *_failure(result, word_fix, 160), BLANK_LINE]
            continue
        shown = [item for item in result.items[:count] if item.url not in seen]
        repeated, unshown = len(result.items[:count]) - len(shown), len(result.items) - count
        seen.update(item.url for item in shown)
        section = [_search_head(asked, result), *notes_of(result)]
        if repeated:
            section.append(_line("Note: {n} of them are listed above.", n=repeated))
        if unshown > 0:
            section.append(_line("Note: {n} more were cut to fit. Ask this query alone to see them.", n=unshown))
        summary = [f"The engine's own answer: {cut(result.summary, size * 4)}"] if result.summary else []
        section.append("\n\n".join(summary + [_entry(item, size) for item in shown]))
        parts += [*_ours_first(section), BLANK_LINE]
    if seen:
        parts.append(_line("Cite the URLs that you rely on. Snippets are excerpts: read a page for more."))
    return parts


def _search_head(query: Note, result: SearchResult) -> Note:
    found = {0: "no results", 1: "1 result"}.get(len(result.items), f"{len(result.items)} results")
    source = "X" if result.source == "x" else "Web"
    template = '{source} search "{query}": {found} · {origin}'
    return _line(template, source=own(source), query=query, found=own(found), origin=_origin(result))


def _entry(item: Item, size: int) -> str:
    title = cut(item.title, 150).replace("[", "(").replace("]", ")") or item.source
    via = f"via {'+'.join(item.found_by)}" if item.found_by else ""
    facts = "; ".join(filter(None, (item.published_at, item.state, via)))
    lines = [f"- [{title}]({item.url})" + (f" ({facts})" if facts else "")]
    lines += [f"  (Note: {cut(warning, _NOTE_CHARS)})" for warning in item.warnings]
    if item.omitted:
        lines.append(f"  (Not included: {', '.join(dict.fromkeys(map(describe, item.omitted)))}.)")
    if item.content:
        # Indented, so that no line of the page can pass for the next result.
        lines.append(indent(cut(item.content, size * 15), "  "))
    elif item.snippet:
        lines.append(f"  {cut(item.snippet, size)}")
    if item.read_error:
        lines.append(f"  (Page not read: {cut(item.read_error, 120)})")
    return "\n".join(lines)


def _origin(result: Result) -> Note:
    engine = own(result.engine or "")
    if result.cache_age is None:
        return _line("via {engine}", engine=engine)
    again = "" if result.requested_source == "x" else "; set fresh to ask again"
    return _line(
        "via {engine}, cached {age} s ago{again}", engine=engine, age=round(result.cache_age), again=own(again)
    )


def notes_of(result: Result) -> list[str]:
    # Failovers come first among the warnings and matter least to a model, so a long list loses those.
    return [
        *(_line("Note: {note}", note=_short(warning)) for warning in result.warnings[-_MOST_NOTES:]),
        *(_line("Uncertain: {note}", note=_short(doubt)) for doubt in result.uncertainty[:_MOST_NOTES]),
        *([_line("DEGRADED: the web stood in for X.")] if result.status == "degraded" else []),
    ]


def _short(note: str, size: int = _NOTE_CHARS) -> str:
    return note if is_ours(note) else cut(note, size)


def _ours_first(parts: Iterable[str]) -> list[str]:
    """So that one frame holds all the rest."""
    return sorted(parts, key=lambda part: not is_ours(part))


def _within(budget: Budget, parts: Sequence[str], framed: bool = True) -> str:
    """The longest parts are shortened before the reply is built, since cutting the reply could cut its frame."""
    longest = max(map(len, parts))
    while not budget.holds(text := frame.reply(parts, framed)) and longest > 1:
        longest = longest * 9 // 10
        parts = [own(cut(part, longest)) if is_ours(part) else cut(part, longest) for part in parts]
    return text
