"""Outside data, which lies beside the repository when it is there at all."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def outside(relative):
    """The path of a file under `../shared`; skips the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{relative} is not beside the repository")
    return path
