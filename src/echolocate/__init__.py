"""Web search, X search and page reading, with sources, for text models that have none."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from echolocate.blocking import read as read
    from echolocate.blocking import search as search
    from echolocate.blocking import search_x as search_x
    from echolocate.client import AsyncClient as AsyncClient
    from echolocate.errors import CallFailed as CallFailed
    from echolocate.errors import EcholocateError as EcholocateError
    from echolocate.errors import Kind as Kind
    from echolocate.errors import ReadFailed as ReadFailed
    from echolocate.errors import SearchFailed as SearchFailed
    from echolocate.errors import SettingsError as SettingsError
    from echolocate.errors import UsageError as UsageError
    from echolocate.reading.convert import extract as extract
    from echolocate.reading.document import Document as Document
    from echolocate.reading.document import Link as Link
    from echolocate.reading.focus import focus as focus
    from echolocate.results import Attempt as Attempt
    from echolocate.results import Item as Item
    from echolocate.results import ReadResult as ReadResult
    from echolocate.results import SearchResult as SearchResult

# Each name loads on first use, so that a program pays only for what it calls.
_EXPORTS = {
    "blocking": ("read", "search", "search_x"),
    "client": ("AsyncClient",),
    "errors": ("CallFailed", "EcholocateError", "Kind", "ReadFailed", "SearchFailed", "SettingsError", "UsageError"),
    "reading.convert": ("extract",),
    "reading.document": ("Document", "Link"),
    "reading.focus": ("focus",),
    "results": ("Attempt", "Item", "ReadResult", "SearchResult"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # a type checker would take every misspelt name for one of these

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
