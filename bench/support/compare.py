"""Sides take turns at the same jobs, so that they meet the same noise. A wrong reply is never timed."""

import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

from bench.support.jobs import rounds_of
from bench.support.processes import Peak
from bench.support.programs import surroundings
from bench.support.tables import figure, print_head, print_row, ratio

US = "echolocate"
ROW_SECONDS = 2
FEWEST_ROUNDS = 5
SLOW_SECONDS = 5
"""A side that has spent this long on a row sits out the rest of it."""


class NoAnswer(Exception):
    pass


class Side(NamedTuple):
    name: str
    door: Callable
    """Takes the rounds, the variables and a `Peak`. Yields each round's seconds and replies."""
    settings: dict | None = None
    variables: dict | None = None


class Run:
    """One side's figures for one row."""

    def __init__(self, side, rounds, environ):
        self.side = side
        self.peak = Peak()
        self.times = []
        self.characters = 0
        self.failure = ""
        self.door = side.door(rounds, environ, self.peak)

    @property
    def milliseconds(self):
        return statistics.median(self.times) * 1000

    def warm_up(self, jobs):
        """Memory is sampled closely in this round, which is timed only if another would take too long."""
        with self.peak.sampling():
            self.play(jobs)
        if sum(self.times) < 2 * SLOW_SECONDS:
            self.times.clear()

    def play(self, jobs):
        if self.failure:
            return
        try:
            seconds, replies = next(self.door)
            for job, reply in zip(jobs, replies, strict=True):
                if not job.is_answered_by(reply):
                    raise NoAnswer(f"the reply lacks what was asked for\n{reply}")
        except NoAnswer as error:
            self.failure = str(error).strip()
        else:
            self.times.append(seconds)
            self.characters = len(replies[0])


def measure(case, sides, web, site="", most_rounds=300):
    """A `Run` for each side: a round to warm up, then as many as the row has time for."""
    first, *later = rounds = rounds_of(case, site or web, most_rounds)
    with _started(case, sides, web, rounds) as runs:
        for run in runs:
            run.warm_up(first)
        deadline = time.monotonic() + ROW_SECONDS
        for turn, jobs in enumerate(later):
            if turn >= FEWEST_ROUNDS and time.monotonic() > deadline:
                break
            for run in runs[:: -1 if turn % 2 else 1]:
                if sum(run.times) < SLOW_SECONDS:
                    run.play(jobs)
    return runs


def play_all(case, sides, web, count, site="", warm_up=0):
    """A `Run` for each side, in which `count` rounds are timed, after `warm_up` that are not."""
    runs = play_rounds(case, sides, web, rounds_of(case, site or web, warm_up + count))
    for run in runs:
        del run.times[:warm_up]
    return runs


def play_rounds(case, sides, web, rounds):
    with _started(case, sides, web, rounds) as runs:
        due = time.monotonic()
        for jobs in rounds:
            time.sleep(max(0, due - time.monotonic()))
            due = time.monotonic() + case.seconds_apart
            for run in runs:
                run.play(jobs)
    return runs


@contextlib.contextmanager
def _started(case, sides, web, rounds):
    """Each side starts afresh in an empty home. Ours has to answer."""
    with contextlib.ExitStack() as stack:
        runs = []
        for side in sides:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            runs.append(Run(side, rounds, surroundings(folder, web, side.settings) | (side.variables or {})))
            stack.callback(runs[-1].door.close)
        yield runs
        for run in runs:
            run.peak.sample()
            if run.failure and run.side.name == US:
                raise SystemExit(f"{case.label}: {US} gave no answer: {run.failure[:1000]}")


def chosen(label):
    """Words on the command line choose the rows whose label holds one of them."""
    return any(words.lower() in label.lower() for words in sys.argv[1:] or [""])


def print_comparison(rows, web, **options):
    """`rows` are a case, our side, and the peers."""
    print_head("Job", "Beside", "ms, ours / theirs", "Ratio", "Peak MB")
    failures = []
    for case, *sides in rows:
        if not chosen(case.label):
            continue
        ours, *peers = measure(case, sides, web, **options)
        for peer in peers:
            times = pair(ours, peer, lambda run: run.milliseconds)
            memory, _ = pair(ours, peer, lambda run: run.peak.megabytes)
            print_row(case.label if peer is peers[0] else "", peer.side.name, *times, memory)
        failures += [(case.label, peer) for peer in peers if peer.failure]
    print_failures(failures)


def print_failures(failures):
    if failures:
        print("\nNo answer (–):\n")
    for label, run in failures:
        print(f"- {label}, {run.side.name}: {run.failure.splitlines()[0][:120]}")


def pair(ours, peer, value):
    """Two cells: both sides' `value`, and the ratio."""
    if peer.failure or not value(peer):
        return f"{figure(value(ours))} / –", ""
    return f"{figure(value(ours))} / {figure(value(peer))}", ratio(value(ours), value(peer))
