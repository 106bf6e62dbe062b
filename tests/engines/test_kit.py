"""The kit is the one import that a vendor's file needs, and loading it costs little."""

import re
import subprocess
import sys
from pathlib import Path

from echolocate.engines import kit, vendors
from tests.support.shared import ROOT

HEAVY = {"wreq", "ssl", "selectolax", "numpy", "mcp", "pydantic", "sqlite3", "subprocess", "echolocate.extraction"}


def test_no_vendor_reaches_into_the_kit():
    for path in Path(vendors.__path__[0]).glob("*.py"):
        assert not re.search(r"from echolocate\.(?:engines\.kit\.|core|net)", path.read_text("utf-8")), path.name


def test_the_manual_names_only_what_the_kit_has():
    table = (ROOT / "docs" / "adding-an-engine.md").read_text("utf-8").split("## The kit")[1].split("##")[0]
    assert set(re.findall(r"`(\w+)`", table)) <= set(dir(kit))


def test_declaring_the_engines_loads_nothing_heavy():
    code = (
        "import sys; before = set(sys.modules); from echolocate.engines import discover; discover();"
        "print(*set(sys.modules) - before)"
    )
    assert not HEAVY & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
