"""A small web of real pages on loopback. The pages lie outside the repository, and any of them may be absent.

A page's name is `corpus/ID`, `samples/PATH`, `app/NAME`, or else a path under /usr/share, where Debian puts manuals.
"""

import gzip
import json
import lzma
import mimetypes
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.support.server import Response
from tests.support.shared import SHARED
from tests.support.web_apps import serve_app

_MANUALS = Path("/usr/share")
_NO_SCRIPTS = {"content-security-policy": "script-src 'none'"}


def saved_pages(names):
    """The corpus's pages among `names`, by name."""
    wanted = {name for name in names if name.startswith("corpus/")}
    pages = {}
    for path in sorted(SHARED.glob("corpus/pages-*.jsonl.xz")) if wanted else ():
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            pages |= {name: page for page in map(json.loads, lines) if (name := f"corpus/{page['id']}") in wanted}
    return pages


class SmallWeb:
    def __init__(self, server, saved):
        self._server, self._saved = server, saved
        self._by_target = {}
        server.on("/", self._answer)

    def address(self, name):
        """Where the page is served, or None if it is absent."""
        if name.startswith("app/"):
            return self._server.url + serve_app(self._server, name.removeprefix("app/"))
        if name.startswith("corpus/"):
            return self._server.url + self._put(self._saved[name]) if name in self._saved else None
        return f"{self._server.url}/{name}" if _file(urlsplit(name).path) else None

    def _put(self, page):
        """A saved page keeps its path, and its links to its own site lead here."""
        parts = urlsplit(page["url"] or "")
        target = parts._replace(scheme="", netloc="", fragment="").geturl() if parts.path.strip("/") else ""
        target = target or f"/{page['id']}"
        html = (
            page["html"].replace(f"{parts.scheme}://{parts.netloc}", self._server.url) if page["url"] else page["html"]
        )
        self._by_target[unquote(target)] = Response(html, headers=_NO_SCRIPTS)
        return target

    def _answer(self, request):
        if saved := self._by_target.get(unquote(request.target)):
            return saved
        name = unquote(request.path).lstrip("/")
        if not (file := _file(name)):
            return Response("Not found", 404)
        body = file.read_bytes()
        kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        return Response(gzip.decompress(body) if file.suffix == ".gz" else body, headers={"content-type": kind})


def _file(name):
    path = (SHARED if name.startswith("samples/") else _MANUALS) / name
    forms = (path, path / "index.html", Path(f"{path}.gz"))
    return None if ".." in path.parts else next((form for form in forms if form.is_file()), None)
