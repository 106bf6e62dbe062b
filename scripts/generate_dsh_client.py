"""Join plugin/page/ into plugin/client.js, the one file that dsh's loader takes. Run it after any change to the page.

The pieces are ES modules that keep to a small subset, so that joining them needs no bundler: named imports of each
other, a default import of a .json or .css file or of a module that dsh supplies, and `export` before a declaration.
"""

from __future__ import annotations

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "plugin" / "page"
CLIENT = ROOT / "plugin" / "client.js"

_IMPORT = re.compile(r"^import (\w+|\{[\w\s,]+\}) from '([^']+)'\n", re.MULTILINE)
_DECLARATION = re.compile(r"^(?:const|let|class|(?:async )?function) (\w+)", re.MULTILINE)
_FRAME = """\
// Generated from plugin/page/ by scripts/generate_dsh_client.py. Edit those files, not this one.
window.__ModuleLoader__.load({{ id: 'dsh-echolocate', factory(require) {{
'use strict'

{body}
return {{ inject, apply }}
}} }})
"""


def generate(page: Path = PAGE) -> str:
    pieces: dict[str, str] = {}
    _add_module(page / "main.js", pieces)
    body = "\n".join(pieces.values())
    names = _DECLARATION.findall(body)
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise SystemExit(f"The pieces share one scope, and two of them declare {', '.join(twice)}.")
    return _FRAME.format(body=body)


def _add_module(path: Path, pieces: dict[str, str]) -> None:
    """Add what the module imports, then the module."""
    source = path.read_text(encoding="utf-8")
    for name, specifier in _IMPORT.findall(source):
        imported = path.parent / specifier
        if imported.name in pieces:
            continue
        if imported.suffix == ".js":
            _add_module(imported, pieces)
        else:
            pieces[imported.name] = f"const {name} = {_value_of(imported, specifier)}\n"
    code = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)
    pieces[path.name] = f"// ---- {path.name}\n" + re.sub(r"\n{3,}", "\n\n", code)


def _value_of(path: Path, specifier: str) -> str:
    if not specifier.startswith("./"):
        return f"require('{specifier}')"
    text = path.read_text(encoding="utf-8")
    return text.strip() if path.suffix == ".json" else "`" + re.sub(r"[\\`$]", r"\\\g<0>", text) + "`"


if __name__ == "__main__":
    CLIENT.write_text(generate(), encoding="utf-8", newline="\n")
