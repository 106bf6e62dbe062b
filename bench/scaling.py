"""What ten times the input costs in time, with no network. Ten or a little more is linear."""

import tempfile
from pathlib import Path

from bench.support import inputs, peers
from bench.support.compare import US, Side, measure, print_failures
from bench.support.doors import resident
from bench.support.jobs import Case, rounds_of
from bench.support.programs import OURS, PEERS
from bench.support.tables import figure, print_head, print_row

NOWHERE = "http://127.0.0.1:9"
EXTRACT = "import echolocate", "echolocate.extract(body).content"
FOCUS = "import echolocate\ntext = body.decode()", f"echolocate.focus(text, {inputs.QUESTION!r}, 4000)"
TRAFILATURA = (
    "trafilatura, fast",
    "from trafilatura import extract",
    f"extract(body, fast=True, {peers.TRAFILATURA_OPTIONS})",
)
PDFIUM = "floor: pypdfium2", peers.PDF_TEXT, "pdf_text(body)"
SPLIT = "floor: `str.split`", "text = body.decode()", "' '.join(text.split())"
ROWS = (
    ("Page, bytes", inputs.page, 200_000, EXTRACT, TRAFILATURA),
    ("PDF, pages", inputs.pdf, 50, EXTRACT, PDFIUM),
    ("Focus, characters", inputs.text, 300_000, FOCUS, SPLIT),
    ("Nesting, levels", inputs.nested, 200, EXTRACT, TRAFILATURA),
    ("Table, rows", inputs.long_table, 1_000, EXTRACT, TRAFILATURA),
)


def runs_of(label, make, size, ours, peer, folder):
    """Ours on the small and the large input, then the peer's."""
    case = Case(label, "focus", repeated=True)  # its answer is the fact near the end of the input
    ((job,),) = rounds_of(case, NOWHERE, 1)
    paths = [Path(folder, str(one)) for one in (size, size * 10)]
    for path in paths:
        path.write_bytes(make(int(path.name)).replace(inputs.MARK.encode(), job.mark.encode()))
    sides = [
        Side(name, resident(python / "python", f"body = open({str(path)!r}, 'rb').read()\n{setup}", expression))
        for python, (name, setup, expression) in ((OURS, (US, *ours)), (PEERS, peer))
        for path in paths
    ]
    return measure(case, sides, NOWHERE)


def growth(small, large):
    if small.failure or large.failure:
        return "–", ""
    return f"{figure(small.milliseconds)} → {figure(large.milliseconds)}", figure(
        large.milliseconds / small.milliseconds
    )


def main():
    print_head("Input", "Size", "Our ms", "Growth", "Our peak MB", "Beside", "Their ms", "Growth")
    failures = []
    for label, make, size, ours, peer in ROWS:
        with tempfile.TemporaryDirectory() as folder:
            small, large, *theirs = runs_of(label, make, size, ours, peer, folder)
        memory = f"{figure(small.peak.megabytes)} → {figure(large.peak.megabytes)}"
        print_row(label, f"{size:,} → {size * 10:,}", *growth(small, large), memory, peer[0], *growth(*theirs))
        failures += [(label, run) for run in theirs if run.failure][:1]
    print_failures(failures)


if __name__ == "__main__":
    main()
