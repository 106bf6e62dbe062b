"""Damaged copies of a reply, for property tests. The same `random.Random` gives the same damage."""

import json

_PIECES = [
    *(b"\x00", b"\xff", b"\n", b"\r", b"*", b"$", b"%", b"#", b"\\", b"'", b'"', b"<", b"[", b"](", b"{", b"//["),
    *(
        b"&#xd800;",
        b"\\ud800",
        b"../",
        b"-1",
        b"nan",
        b"1e999",
        b"9" * 5000,
        b"```",
        b"<!--",
        b"<table>",
        "中".encode(),
    ),
]
_VALUES = [None, True, -1, 0, 10**30, 1e300, "", "\ud800", "\n# x\n```", "http://[", "x" * 5000, [], {}, [None], [[]]]


def damaged(sample, random):
    """As bytes. A list or a dict is JSON, and mostly stays that."""
    if isinstance(sample, str):
        sample = sample.encode()
    elif not isinstance(sample, bytes):
        sample = json.dumps(with_another_value(sample, random)).encode()
        if random.random() < 0.9:
            return sample
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(sample) + 1)
        end = start + random.choice([0, 1, 8, 200])
        middle = random.choice([b"", sample[start:end] * 30, *random.sample(_PIECES, 3)])
        sample = sample[:start] + middle + sample[end:]
    return sample


def with_another_value(value, random):
    """One value somewhere inside is changed or gone."""
    if not (value and isinstance(value, dict | list)):
        return random.choice(_VALUES)
    copy = dict(value) if isinstance(value, dict) else list(value)
    key = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    chance = random.random()
    if chance < 0.1:
        del copy[key]
    else:
        copy[key] = with_another_value(None if chance < 0.2 else copy[key], random)
    return copy
