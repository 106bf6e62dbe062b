"""The notes on a question. Each is a count, or names what was not found. None is a guess about the answer."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from echolocate.core.document import Document
from echolocate.core.note import Note, own
from echolocate.document.releases import release_in
from echolocate.excerpt.question.picking import FEW_ROWS, Picker
from echolocate.excerpt.question.ranking import Ranking
from echolocate.excerpt.segments import Segments
from echolocate.excerpt.view import View
from echolocate.text.clean import cut
from echolocate.text.language import language_of
from echolocate.text.terms import keywords

_WEAK = 0.5  # of a wording's words, in one chunk
_WEAK_UNSPACED = 0.25  # many pairs of Han characters lie across two words, and no text has them
_FEW_WORDS = 3
_FAR_FROM_LABEL = 5000  # characters


def with_counts(view: View, rankings: Sequence[Ranking], page: Document, *, is_site: bool = False) -> View:
    """The view, with what the text has and lacks of each wording."""
    counts = {phrase.text: len(found) for ranking in rankings for phrase, found in ranking.phrases.items()}
    where = Note("the pages that were searched", "查找过的网页") if is_site else Note("the text", "正文")
    notes = [_count(phrase, count, where) for phrase, count in counts.items() if not (is_site and count)]
    missed = [ranking for ranking in rankings if not ranking.scores]
    weak = [ranking for ranking in rankings if ranking.scores and _is_weak(ranking)]
    if unnamed := [ranking for ranking in missed if ranking.wording.strip('"“”「」`') not in counts]:
        notes.append(Note("Not found: {wordings}.", "没有找到：{wordings}。", wordings=_quoted(unnamed)))
    if weak:
        notes.append(
            Note(
                "No passage has most of the words of {wordings}.",
                "没有一个段落包含 {wordings} 的多数词语。",
                wordings=_quoted(weak),
            )
        )
    if absent := [word for ranking in rankings if ranking not in missed + weak for word in _telling_absent(ranking)]:
        words = own(cut(", ".join(dict.fromkeys(absent)), 80))  # the caller's words
        notes.append(Note("Not in {where}: {words}.", "{where}中没有：{words}。", where=where, words=words))
    script = language_of(page.content[:5000])
    if any(language_of(ranking.wording) != script for ranking in (*missed, *weak)):
        notes.append(_ask_in_its_language(script, page.language))
    is_answered = len(missed) + len(weak) < len(rankings)
    return replace(view, notes=(*notes, *view.notes), is_answered=is_answered, nearest=0 in counts.values())


def about_the_passages(segments: Segments, picker: Picker, beside: Collection[int]) -> Iterator[Note]:
    """`beside` are the segments that the same reply shows before the passages."""
    posts = [scope for scope in segments.containers if scope.node.kind == "post"]
    shown = sum(scope.body in picker.chosen or scope.body in beside for scope in posts)
    if shown < len(posts) and (shown or posts[0].source is segments.containers[0].source):
        yield Note(
            "{shown} of {all} posts are shown.", "共 {all} 条帖子，显示了 {shown} 条。", shown=shown, all=len(posts)
        )
    if len({segments.scopes[row] for row in picker.matching_rows}) > 1:
        rows, shown = len(picker.matching_rows), len(picker.matching_rows & picker.chosen)
        if shown < rows or rows > FEW_ROWS:
            yield Note(
                "{shown} of {all} matching rows are shown.",
                "共 {all} 行匹配，显示了 {shown} 行。",
                shown=shown,
                all=rows,
            )
    for row in [one for one in picker.rewritten if segments.leaves[one].cells][:1]:
        yield Note(
            "A table is too wide to show, so each value follows its column's name. The whole row is at offset {at}.",
            "表格太宽，因此每个值写在其列名之后。整行位于偏移量 {at}。",
            at=segments.offset(row),
        )
    for segment in picker.best[:1]:
        title = segments.scopes[segment].title
        is_guessed = title and segments.leaves[title.first].is_inferred and not segments.leaves[segment].cells
        is_guessed = title and is_guessed and not release_in(segments.name(title))  # its number shows what it is
        if title and is_guessed and segments.size(title.body, segment) > _FAR_FROM_LABEL:
            yield Note(
                "The heading “{name}” was guessed from its look, and is far above the passage. It may not apply.",
                "标题“{name}”是根据外观推断的，且离该段落很远，可能并不适用。",
                name=cut(segments.name(title), 40),
            )


def _is_weak(ranking: Ranking) -> bool:
    return (max(ranking.cover.values()) or 1.0) < (_WEAK if ranking.wording.isascii() else _WEAK_UNSPACED) - 1e-6


def _telling_absent(ranking: Ranking) -> list[str]:
    """A long question has words that no answer would. A name, a number or a keyword is worth a note."""
    words = re.findall(r"[^\W_]+", ranking.wording)
    counted = " ".join(phrase.text for phrase in ranking.phrases)
    count = len(keywords(ranking.wording))
    are_keywords = count <= _FEW_WORDS or (len(words) - count < _FEW_WORDS and "?" not in ranking.wording)
    telling = (word for place, word in enumerate(words) if are_keywords or (place and not word.islower()))
    return [word for word in telling if word.isascii() and word.lower() in ranking.absent and word not in counted]


def _quoted(rankings: Sequence[Ranking]) -> Note:
    return own(", ".join(f'"{cut(ranking.wording, 50)}"' for ranking in rankings))  # the caller's words


def _count(phrase: str, count: int, where: Note) -> Note:
    asked = own(phrase)  # the caller's words
    if not count:
        return Note('"{phrase}" does not occur in {where}.', "{where}中没有出现“{phrase}”。", phrase=asked, where=where)
    if count == 1:
        return Note('"{phrase}" occurs once.', "“{phrase}”出现 1 次。", phrase=asked)
    return Note('"{phrase}" occurs {count:,} times.', "“{phrase}”出现 {count:,} 次。", phrase=asked, count=count)


def _ask_in_its_language(by_script: str, declared: str) -> Note:
    # The script outranks the declaration: many Chinese sites keep their template's lang="en".
    is_a_code = re.fullmatch("[A-Za-z]{2,3}(?:-[A-Za-z]{2,4})?", declared)
    code = declared if is_a_code and declared.lower().startswith(by_script) else by_script
    return Note(
        "Matching is by words, so ask in the page's language: {code}.",
        "匹配按词进行，请用网页的语言提问：{code}。",
        code=own(code) if code else Note("English, or another in the Latin script", "英语或其他拉丁字母语言"),
    )
