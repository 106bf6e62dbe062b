"""How well tables are read from PDFs whose true tables are known, and at what cost.

    python -m bench.pdf_tables FOLDER

Each `NAME.pdf` has a `NAME.json` that lists regions, with `cells` as [first row, first column, last row, last column,
text]. Every filled cell is paired with its nearest filled neighbour to the right and below, as in the ICDAR 2013
Table Competition. The score is the F1 of those pairs for each PDF, and then the mean.
"""

import json
import re
import sys
import time
import unicodedata
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium

from echolocate import extract


def true_grids(path):
    for region in json.loads(path.read_text(encoding="utf-8")):
        yield {
            (row, column): text
            for top, left, bottom, right, text in region["cells"]
            for row in range(top, bottom + 1)
            for column in range(left, right + 1)
        }


def grids_in(markdown):
    for is_table, lines in groupby(markdown.splitlines(), lambda line: line.startswith("|")):
        if is_table:
            rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if not re.fullmatch(r"(\| ?-{3,} ?)+\|", line)]
            yield {(row, column): text for row, cells in enumerate(rows) for column, text in enumerate(cells)}


def neighbours(grids):
    pairs = Counter()
    for grid in grids:
        filled = {place: letters for place, text in grid.items() if (letters := _letters(text))}
        for direction, along in (("right", 0), ("below", 1)):
            places = sorted(filled, key=lambda place, along=along: (place[along], place[1 - along]))
            for first, second in pairwise(places):
                if first[along] == second[along] and filled[first] != filled[second]:
                    pairs[direction, filled[first], filled[second]] += 1
    return pairs


def _letters(text):
    text = re.sub(r"\]\([^)]*\)|</?[a-z]+>", "", text)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def f1(found, true):
    return 2 * (found & true).total() / (found.total() + true.total() or 1)


def score(path, markdown):
    return f1(neighbours(grids_in(markdown)), neighbours(true_grids(path.with_suffix(".json"))))


def plain_pages(body):
    with pdfium.PdfDocument(body) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def _timed(function, body):
    started = time.process_time()
    return function(body), time.process_time() - started


def main(folder):
    paths = sorted(Path(folder).glob("*.pdf"))
    extract(paths[0].read_bytes())  # imports are not counted
    scores, ours, floor = [], 0.0, 0.0
    for path in paths:
        body = path.read_bytes()
        document, seconds = _timed(extract, body)
        ours += seconds
        floor += _timed(plain_pages, body)[1]
        scores.append(score(path, document.content))
        print(f"{path.stem:12} {scores[-1]:.3f}")
    print(f"F1 {mean(scores):.3f} over {len(paths)} PDFs; {ours:.2f} s of CPU, {ours / floor:.1f} times PDFium's text")


if __name__ == "__main__":
    main(sys.argv[1])
