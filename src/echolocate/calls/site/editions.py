"""The versions and languages of a site, as its URLs name them, and which of them a question is about. Pure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from echolocate.calls.site.scope import page_key

_FEW_PAGES = 3
_CURRENT = ("latest", "current", "stable")
_COMING = ("next", "nightly", "devel", "dev", "master", "main")
_CODE = (
    "(?:ar|bg|bn|ca|cn|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv"
    "|th|tr|uk|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?"
)
_LANGUAGE = re.compile(rf"(?i)/({_CODE})(?=/)|\.({_CODE})(?=\.html?$)|[?&](?:hl|lang|locale)=({_CODE})\b")
_VERSION = re.compile(
    rf"""(?ix)
      /(v?\d{{1,4}}(?:\.[\dx]{{1,4}})+|v\d{{1,3}}|{"|".join(_CURRENT + _COMING)})(?=/)
    | (?:^|(?<=/docs))/(\d{{1,2}})(?=/)  # elsewhere, a bare number counts pages or posts
    | [?&](?:version|view)=([\w.-]*\d[\w.-]*)"""
)


class Edition(NamedTuple):
    version: str
    language: str

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


class Editions:
    """A part of a URL is believed to name an edition only once some page is known in two of them."""

    def __init__(self, folder: str, first: str, question: str, language: str, title: str) -> None:
        """`first` and `title` are those of the page that the crawl began with, under `folder`."""
        self._folder = folder.removesuffix("/")
        self._places: dict[str, tuple[Edition, str]] = {}
        self._copies: dict[str, set[Edition]] = defaultdict(set)
        self._shared: dict[Edition, set[str]] = defaultdict(set)
        self._proven: set[Edition] = set()
        self._first = self._place(first)[0]
        self._numbers = {_numbers(word) for word in re.findall(r"\d{1,4}(?:\.\d{1,4})*", question)}
        self._named = _version_named(question, f"{title} {first}")
        self._language = language[:2].lower()
        self._wanted = self._first

    def learn(self, url: str) -> None:
        edition, page = self._place(url)
        copies = self._copies[page]
        copies.add(edition)
        if len(copies) < 2 or not page or copies <= self._proven:  # /3.1/ and /3.2/ alone may be two chapters
            return
        for copy in copies:
            self._shared[copy].add(page)
        # /dev/faq beside /faq may be for developers, so such a name needs a second page.
        believed = {copy for copy in copies if len(self._shared[copy]) > (copy.version in _COMING)}
        if len(believed) > 1:
            self._proven |= believed
            self._wanted = max(self._proven, key=self._rank)

    def is_outdone(self, url: str, others: Iterable[str]) -> bool:
        """Whether one of `others` is the same page in a better edition."""
        edition, page = self._place(url)
        copies = (copy for copy, its_page in map(self._place, others) if page and its_page == page)
        return edition in self._proven and any(self._rank(copy) > self._rank(edition) for copy in copies)

    def fit(self, url: str) -> float:
        """Less than 1 for a page of another edition."""
        edition, page = self._place(url)
        if edition in self._proven:
            return 1.0 if edition == self._wanted else 0.2 if self._wanted in self._copies[page] else 0.5
        usual = self._first.language[:2] or self._language or "en"
        return 1.0 if edition.language[:2] in ("", usual, self._language) else 0.5

    def to_mention(self, url: str) -> Edition | None:
        """The page's edition, unless that is plainly the one that was asked for."""
        edition = self._place(url)[0]
        is_plain = (
            edition == self._wanted == self._first and _numbers(edition.version)[: len(self._named)] == self._named
        )
        return edition if edition in self._proven and not is_plain else None

    def parallel_folders(self, url: str) -> list[str]:
        """Folders such as /bookworm/ and /trixie/, or /vue/ and /react/, that share this page and most others.

        The page's own folder is the first. Their names do not tell which of them the question is about.
        """
        own = page_key(url.removeprefix(self._folder))
        for folder in re.finditer("[^/]+(?=/)", own):
            above, below = self._folder + own[: folder.start()], own[folder.end() + 1 :]
            pages: dict[str, set[str]] = defaultdict(set)
            for known in self._places:
                if known.startswith(above):
                    name, _, rest = known.removeprefix(above).partition("/")
                    pages[name].add(page_key(f"/{rest}")[1:])
            ours = pages.pop(folder[0], set())
            others = [
                name
                for name, theirs in pages.items()
                if below in theirs
                and len(ours & theirs) >= max(_FEW_PAGES, min(len(ours), len(theirs)) / 2)
                and self._place(f"{above}{name}/{below}")[1] != self._place(url)[1]  # or else it is a known edition
            ]
            if others:
                return [folder[0], *others]
        return []

    def _rank(self, edition: Edition) -> tuple[object, ...]:
        version, language = edition
        return (
            _numbers(version) in self._numbers,
            _numbers(version)[:1] == self._named[:1] != (),
            version == self._first.version,
            version in _CURRENT,
            _numbers(version),
            language[:2] == self._language != "",
            language == self._first.language,
            language[:2] in ("", "en"),
            language.endswith(("cn", "hans")),
            edition,
        )

    def _place(self, url: str) -> tuple[Edition, str]:
        """The edition, and what the page's URL has in common with those of its copies."""
        if url not in self._places:
            language, rest = _taken(_LANGUAGE, url.removeprefix(self._folder))
            version, rest = _taken(_VERSION, rest)
            self._places[url] = Edition(version, "zh-cn" if language == "cn" else language), page_key(rest)
        return self._places[url]


def changes_edition(asked: str, landed: str) -> bool:
    """Whether a redirect led away from a version or a language that the URL names."""
    for pattern in (_VERSION, _LANGUAGE):
        before, after = (_taken(pattern, f"{urlsplit(url).path}/")[0] for url in (asked, landed))
        is_narrower = re.match(rf"{re.escape(before)}\b", after)  # as 3.12 is than 3, and zh-cn than zh
        if before not in ("", *_CURRENT) and not is_narrower:
            return True
    return False


def _version_named(question: str, site: str) -> tuple[int, ...]:
    """The number after the word "version", or after a word of the `site`'s own name, as in "Vue 2"."""
    names = {"v", "version", "release", "版本", *re.findall("[a-z]{3,}", site.lower())} - {"http", "https", "html"}
    found = re.findall(r"([a-z]+|版本) ?(\d{1,4}(?:\.\d{1,4})*)", question.lower())
    return next((_numbers(number) for word, number in found if word in names), ())


def _taken(pattern: re.Pattern[str], path: str) -> tuple[str, str]:
    """What `pattern` names in `path`, and the path without it."""
    found = pattern.search(path)
    return (found[found.lastindex or 0].lower(), path[: found.start()] + path[found.end() :]) if found else ("", path)


def _numbers(version: str) -> tuple[int, ...]:
    """The same for `2`, `v2.0` and `2.x`."""
    return tuple(map(int, re.findall(r"\d{1,9}", re.sub(r"(?:\.[0x])+$", "", version))))
