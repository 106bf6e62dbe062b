"""The file that the plugin runs with each interpreter it finds, so even Python 2 must be able to parse it.

Usage: start.py own|private|retry FOLDER. `own` means that the interpreter has the dependencies, and `retry` that it
should install them although it once found no wheel. FOLDER is where dsh runs.
An interpreter that cannot serve exits, and its last line says why.
"""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("it is Python " + sys.version.split()[0])

    # Python has put this folder on the path, where our modules would hide others of the same name.
    here = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    source = os.path.dirname(os.path.dirname(os.path.dirname(here)))  # noqa: PTH120
    sys.path[:] = [source] + [entry for entry in sys.path if os.path.realpath(entry) != here]

    from echolocate.frontends.dsh.process import main

    main(mode=sys.argv[1], folder=sys.argv[2])
