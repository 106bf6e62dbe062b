"""A page once it has been read: the whole of its text, and what is known about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from echolocate.core import note
from echolocate.core.picture import Picture
from echolocate.core.tree import Tree


class Link(NamedTuple):
    text: str
    url: str


class Heading(NamedTuple):
    """An entry of the outline."""

    level: int
    text: str
    offset: int
    anchor: str = ""


class Omission(NamedTuple):
    """Something that belongs to a page but is not in its text."""

    kind: Literal[
        "pages", "comments", "rest", "frame", "file", "attachment", "paywall", "video", "images", "cut", "scan",
        "hidden", "controls",
    ]  # fmt: skip
    """`pages` follow this one; the `rest` lies beside the main content; a `file` is embedded; `cut` is text past a
    limit; `scan` counts pages of pictures; a workbook has `hidden` sheets, rows and columns, and `controls`."""
    count: int | None = None  # type: ignore[assignment]  # hides tuple.count
    url: str | None = None
    """Where it is. Comments with no address are on the page itself, and `whole_page` gives them."""
    cause: Literal["limit", "download", "scripts"] = "limit"
    """Why text was `cut`: it is past a limit, the download broke off, or only scripts or clicks would draw it."""

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "count": self.count, "url": self.url}


class Reference(NamedTuple):
    """A link or an index's entry, as evidence of what the page at `url` is about."""

    url: str
    name: str
    context: str = ""
    """The words around it, such as its description and the entries above it."""


class Index(NamedTuple):
    """A file in which a site lists its pages."""

    kind: Literal["llms", "sitemap", "mkdocs", "sphinx", "sphinx-folders", "docsify", "typedoc", "vitepress"]
    """With `sphinx-folders`, pages are `name/` and not `name.html`. `docsify` is a menu; the last is in the root."""
    url: str


class Navigation(NamedTuple):
    references: tuple[Reference, ...]
    """Every link of the page, those in its menus too."""
    indexes: tuple[Index, ...]


class Draft(NamedTuple):
    """What it takes to finish the pages of a long or scanned file, which is done only for those that are shown."""

    file: str
    """The file, packed by `extraction.pages.pack`."""
    scans: Sequence[int] = ()
    """The pages whose text has yet to be recognised."""


@dataclass(frozen=True, slots=True)
class Document:
    content: str
    """Markdown, or the file's own text for JSON, Markdown and plain text."""
    title: str = ""
    links: tuple[Link, ...] = ()
    """The absolute http(s) links of `content`, in order, each once."""
    published_at: str | None = None
    """`YYYY-MM-DD`."""
    language: str = ""
    """The language that the page declares, such as `zh-CN`."""
    notes: tuple[str, ...] = ()
    """What the reader should be told about how the text came to be, such as a cut."""
    garbled: bool = False
    """The text is still damaged after decoding, so it must not be cached."""
    url: str = ""
    """The address after redirects."""
    is_source: bool = False
    """`content` is code or data, in which a `#` starts no heading."""
    omitted: tuple[Omission, ...] = ()
    draft: Draft | None = None
    """Set when `content` is only each page's plain text: good for ranking and for counting offsets, not for showing."""
    is_main_content: bool = False
    """The page has more text, such as menus and side bars, which `whole_page` gives."""
    needs_scripts: bool = False
    """This is the best that could be had without running the page's scripts, and a browser may do better."""
    navigation: Navigation | None = None
    """Set only for a web page that a crawl read."""
    author: str = ""
    """Who wrote it, if the page both declares and shows that."""
    tree: Tree | None = field(default=None, compare=False, repr=False)
    """The structure of `content`, and the page's other text. None for a text that is kept as it came."""
    addresses: Sequence[Sequence[int]] = field(default=(), compare=False, repr=False)
    """The start and end of each link's or image's address in `content`, with its brackets. Set with `tree`."""
    outline: tuple[Heading, ...] | None = field(default=None, compare=False, repr=False)
    """All its headings. None until `document.outline.with_outline` has set this and `has_other_text`."""
    has_other_text: bool = field(default=False, compare=False, repr=False)
    """The tree has text that is not in `content`, if only menus."""
    base: str = ""
    """What the tree's relative links start from."""
    file: str = field(default="", repr=False)
    """Only when pictures are asked for: the download itself, in base64, before it is drawn."""
    pictures: tuple[Picture, ...] = ()

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        fields["tree"] = self.tree and self.tree.packed
        return {**fields, "notes": list(map(note.to_json, self.notes))}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Document:
        rebuilt: dict[str, Any] = {
            "links": tuple(map(Link._make, fields["links"])),
            "omitted": tuple(map(Omission._make, fields["omitted"])),
            "pictures": tuple(map(Picture._make, fields["pictures"])),
            "notes": tuple(map(note.from_json, fields["notes"])),
            "tree": Tree(packed=fields["tree"]) if fields["tree"] else None,
            "draft": Draft._make(fields["draft"]) if fields.get("draft") else None,
        }
        if fields["outline"] is not None:
            rebuilt["outline"] = tuple(map(Heading._make, fields["outline"]))
        if fields.get("navigation"):
            references, indexes = fields["navigation"]
            rebuilt["navigation"] = Navigation(
                tuple(map(Reference._make, references)), tuple(map(Index._make, indexes))
            )
        return cls(**{**fields, **rebuilt})
