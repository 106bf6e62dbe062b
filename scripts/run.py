"""Run echolocate from a clone, installing what it needs: `python scripts/run.py -q "how bats echolocate"`."""

import os
import subprocess
import sys

from environment import ROOT, prepare

python = prepare(ROOT / ".tools" / "runtime", ROOT / "requirements" / "runtime.txt")
command = [str(python), "-P", "-m", "echolocate", *sys.argv[1:]]
if os.name == "nt":  # where exec would return to the shell at once
    sys.exit(subprocess.call(command))
os.execv(python, command)
