"""Write the manual's reference tables from the declarations. A test fails when they are stale."""

import re
import sys
from pathlib import Path

from echolocate.engines import discover
from echolocate.engines.kit.declaration import Filter, Group
from echolocate.frontends.cli.terminal import value_text
from echolocate.settings.schema import GENERAL, PER_ENGINE, PER_SERVER

DOCS = Path(__file__).resolve().parents[1] / "docs"
GROUPS = {
    Group.FREE: "Free engines (`free`)",
    Group.KEYED: "With a key or an endpoint",
    Group.CHINA: "China",
    Group.PROGRAM: "Signed-in programs",
    Group.X: "X",
    Group.LOCAL: "On your computer",
}
ABILITIES = {"search": "search", "site_search": "site search", "x": "X", "read": "read"}


def table(header, rows):
    """A column that is empty in every row is left out."""
    columns = [(title, "---", *cells) for title, *cells in zip(header, *rows, strict=True) if any(cells)]
    lines = zip(*columns, strict=True)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def engine_row(engine):
    name = f"[`{engine.id}`]({engine.access.key_url})" if engine.access.key_url else f"`{engine.id}`"
    variables = [
        code(engine.access.key_env + engine.access.url_env),
        *(f"`{name}`†" for name in engine.access.chat_key_env),
    ]
    filters = engine.filters | (engine.site_search.filters if engine.site_search else set())
    names = ", ".join(name for name in Filter if name in filters)
    about = engine.description.about.en.replace(" Reads pages.", "")  # the abilities say so
    return [
        name + (f" (also {code(engine.aliases)})" if engine.aliases else ""),
        ", ".join(label for ability, label in ABILITIES.items() if getattr(engine, ability)),
        f"{about} {engine.description.cost.en.rstrip('.')}.",
        names.replace("since, until", "dates").replace("sites, exclude_sites", "±sites"),
        ", ".join(filter(None, variables)),
        engine.description.checked.rstrip("."),
    ]


def engines():
    header = ["Engine", "Abilities", "About", "Filters", "Variables", "Checked against"]
    return "\n\n".join(
        f"### {title}\n\n" + table(header, [engine_row(one) for one in discover().values() if one.group is group])
        for group, title in GROUPS.items()
    )


def settings(declared, prefix=""):
    rows = []
    for setting in declared.values():
        default = setting.default
        shown = "" if default in (None, "", ()) else f"`{value_text(default)}`"
        choices = f" The values are {code(setting.choices)}." if setting.type == "choice" and setting.choices else ""
        rows.append([f"`{prefix}{setting.name}`", shown, setting.help.en + choices])
    return table(["Setting", "Default", "Meaning"], rows)


TABLES = {
    "engines": engines,
    "general": lambda: settings(GENERAL),
    "per-engine": lambda: settings(PER_ENGINE, "ENGINE."),
    "per-server": lambda: settings(PER_SERVER, "mcp.NAME."),
}


def filled(text):
    marked = r"(?s)(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n\n{found[3]}", text)


def stale():
    texts = {page: page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))}
    return {page: filled(text) for page, text in texts.items() if filled(text) != text}


if __name__ == "__main__":
    for page, text in stale().items():
        page.write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {page}", file=sys.stderr)
