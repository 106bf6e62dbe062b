"""Write plugin/tools.json, which the dsh plugin reads before Python is running."""

import json
from pathlib import Path

from echolocate.frontends.dsh.manifest import manifest

TARGET = Path(__file__).parents[1] / "plugin" / "tools.json"


def render() -> str:
    return json.dumps(manifest(), ensure_ascii=False, indent=2) + "\n"


if __name__ == "__main__":
    TARGET.write_text(render(), "utf-8", newline="\n")
