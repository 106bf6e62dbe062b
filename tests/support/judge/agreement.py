"""Where Markdown agrees with what the browser showed. Each check gives whether it agreed, and what it was about."""

import re
from collections import Counter

_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
_TARGET = re.compile(r"(?<=\])\([^\s)]*\)")
_MARKER = re.compile(r"^[ >:#]*(?:- )?(?:-?\d+\.|[a-zA-Zα-ω]{1,9}\.|\w{1,3}、) ", re.MULTILINE)
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")
_NUMBER = re.compile(r"\d+")
_RULE = re.compile(r"[ >:]*\|( --- \|)+")


def compare(seen, markdown):
    markdown = re.sub(r" \(shared by \d+ rows\)", "", markdown)  # our remark, and not the page's words
    text = _TARGET.sub("", _IMAGE.sub(" ", markdown)).replace("\\|", "/")
    plain = re.sub(r"\\(?=\W)|[*`]|~~|\xad|\u200b", "", text)
    shown = _running_text(seen["pieces"])
    hidden = " ".join(piece["text"] for piece in seen["pieces"] if not piece["shown"])
    theirs, ours = Counter(_WORD.findall(shown)), Counter(_WORD.findall(re.sub(r"[\[\]]", "", plain)))
    ours |= Counter(_WORD.findall(plain))
    secrets = set(_WORD.findall(hidden)) - set(theirs) - set(_WORD.findall(" ".join(_MARKER.findall(plain))))
    numbers = set(_NUMBER.findall(f"{shown} {hidden}"))
    cells, tables = _cells(seen["tables"], plain)
    return {
        "shown words that are read": [(ours[word] > n, word) for word, count in theirs.items() for n in range(count)],
        "hidden words that are left out": [(word not in ours, word) for word in sorted(secrets)],
        "numbers that are the page's own": [
            (number in numbers, number) for number in _NUMBER.findall(_MARKER.sub("", plain))
        ],
        "tables written as tables": tables,
        "their cells in the right row and column": cells,
        "list numbers": _markers(seen["markers"], plain),
        "raised, lowered and struck text": _marks(seen["pieces"], text),
    }


def _running_text(pieces):
    """Two pieces are one word if their boxes touch on one line."""
    parts, before = [], None
    for piece in pieces:
        if not piece["shown"]:
            continue
        left, _, top, bottom = piece["first"]
        _, right, top_before, bottom_before = before["last"] if before else (0, -9, 0, 0)
        touches = abs(left - right) < 2.5 and min(bottom, bottom_before) - max(top, top_before) > 3
        parts += ["" if touches and piece["shift"] == before["shift"] else " ", piece["text"]]
        before = piece
    return re.sub("[\xad\u200b]", "", "".join(parts))


def _key(text):
    return "".join(_WORD.findall(text))


def _grids(markdown):
    grids, lines = [], markdown.split("\n")
    for number, line in enumerate(lines):
        if _RULE.fullmatch(line):
            end = next((n for n in range(number, len(lines)) if not lines[n].endswith(" |")), len(lines))
            rows = [row[row.find("| ") + 2 : -2].split(" | ") for row in [lines[number - 1], *lines[number + 1 : end]]]
            grids.append([keys for row in rows if any(keys := [_key(cell.replace("(icon)", "")) for cell in row])])
    return grids


def _cells(tables, markdown):
    """A cell's row and column are the ranks of its box's top and left edges."""
    grids = _grids(markdown)
    checks, found = [], []
    for table in tables:
        filled = [cell for cell in table if _key(cell["text"])]
        tops, lefts = sorted({cell["top"] for cell in filled}), sorted({cell["left"] for cell in table})
        if len(tops) < 2 or len({cell["left"] for cell in filled}) < 2:
            continue
        places = [(tops.index(cell["top"]), lefts.index(cell["left"]), _key(cell["text"])) for cell in filled]
        keys = {key for _, _, key in places}
        alike = [grid for grid in grids if 2 * len(keys & {key for row in grid for key in row}) >= len(keys)]
        found.append((bool(alike), places[0][2][:40]))
        verdicts = ([(_holds(grid, *place), place) for place in places] for grid in alike)
        checks += max(verdicts, key=lambda verdict: sum(agrees for agrees, _ in verdict), default=[])
    return checks, found


def _holds(grid, row, column, key):
    """Our cell may say more, such as a list's numbers or what an icon means, so its first letters decide."""
    ours = grid[row][column] if row < len(grid) and column < len(grid[row]) else ""
    letters = iter(ours)
    return ours == key or bool(re.fullmatch(r"listing\d+", ours)) or all(letter in letters for letter in key[:12])


def _markers(markers, markdown):
    whole = _key(markdown)
    numbered = [(_key(marker), _key(text)[:20]) for marker, text in markers if _key(marker) and len(_key(text)) > 3]
    return [(marker + text in whole, (marker, text)) for marker, text in numbered if text in whole]


def _marks(pieces, markdown):
    spans = {
        1: re.findall(r"\^([^^\n]+)\^", markdown) + re.findall(r"\[([^\]\n]{1,20})\]", markdown),
        -1: re.findall(r"(?<!~)~([^~\n]+)~", markdown.replace("~~", "")),
        0: re.findall(r"~~(.+?)~~", markdown),
    }
    marked = {kind: " ".join(map(_key, found)) for kind, found in spans.items()}
    checks = []
    for piece in pieces:
        key = _key(piece["text"])
        if piece["shown"] and piece["struck"] and key:
            checks.append((key[:20] in marked[0], key))
        if piece["shown"] and piece["shift"] and _NUMBER.search(key):  # an ordinal's ending needs no mark
            checks.append((key in marked[piece["shift"]], key))
    return checks
