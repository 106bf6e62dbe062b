"""The ways to put jobs to a side: a command for each, a resident script, or an MCP server on stdio."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from bench.support.compare import NoAnswer
from bench.support.jobs import PAGES_READ

PATIENCE_SECONDS = 20
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def command(argv_for):
    """A new process for every job, timed from its start to its exit."""

    def door(rounds, environ, peak):
        for jobs in rounds:
            with contextlib.ExitStack() as stack:
                started = time.perf_counter()
                processes = [stack.enter_context(_running(argv_for(job), environ)) for job in jobs]
                peak.pids = [process.pid for process in processes]
                with _patience(processes, PATIENCE_SECONDS + len(jobs)):
                    replies = [process.communicate()[0] for process in processes]
                    seconds = time.perf_counter() - started
                    for process in processes:
                        if process.returncode:
                            raise NoAnswer(process.last_words())
            peak.pids = []
            yield seconds, replies

    return door


def one_shot(python, setup, expression):
    """A script that prints `expression`, in which `query` and `url` are the job's."""
    return command(lambda job: [python, "-c", f"{setup}\nquery, url = {job.query!r}, {job.url!r}\nprint({expression})"])


def resident(python, setup, expression):
    """The same script kept running. It times each round itself."""

    def door(rounds, environ, peak):
        with _running([python, "-P", Path(__file__).with_name("caller.py"), setup, expression], environ) as process:
            peak.pids = [process.pid]
            for jobs in rounds:
                with _patience([process]):
                    _send(process, [[job.query, job.url, job.size] for job in jobs])
                    outcome = _receive(process)
                yield outcome

    return door


def steps_of(jobs, call_for):
    """The calls of each step. `call_for` gives a tool's name and arguments, or None where no one tool does the job."""
    if jobs[0].kind == "turn":
        # A side with no follow-up call has handed over whole pages, which hold the answer already.
        follow_up = call_for(jobs[0]._replace(kind="follow-up"))
        return steps_of([jobs[0]._replace(kind="search and read")], call_for) + ([[follow_up]] if follow_up else [])
    if call_for(jobs[0]):
        return [[call_for(job) for job in jobs]]
    (job,) = jobs
    # The answer may lie anywhere in a page, as in a focused read.
    reads = [call_for(result._replace(kind="focus")) for result in job.results(PAGES_READ)]
    return [[call_for(job._replace(kind="search"))], reads]


def mcp(argv, call_for, variables=None):
    def door(rounds, environ, peak):
        numbers = itertools.count()

        def ask(method, *all_params):
            requests = [{"jsonrpc": "2.0", "id": next(numbers), "method": method, "params": one} for one in all_params]
            _send(process, *requests)
            replies = {}
            while len(replies) < len(requests):
                if "id" in (message := _receive(process)):
                    replies[message["id"]] = message
            return [replies[request["id"]] for request in requests]

        with _running(argv, environ | (variables or {})) as process:
            peak.pids = [process.pid]
            with _patience([process]):
                ask("initialize", HELLO)
            _send(process, {"jsonrpc": "2.0", "method": "notifications/initialized"})
            for jobs in rounds:
                steps = [
                    [{"name": name, "arguments": given} for name, given in one] for one in steps_of(jobs, call_for)
                ]
                with _patience([process]):
                    started = time.perf_counter()
                    replies = [reply for step in steps for reply in ask("tools/call", *step)]
                    seconds = time.perf_counter() - started
                texts = [_text_of(reply) for reply in replies]
                yield seconds, texts if len(steps) == 1 else ["".join(texts)]

    return door


def _text_of(reply):
    if "error" in reply:
        raise NoAnswer(reply["error"]["message"])
    text = "".join(block.get("text", "") for block in reply["result"]["content"])
    if reply["result"].get("isError"):
        raise NoAnswer(text)
    return text


def _send(process, *messages):
    process.stdin.write("".join(json.dumps(message) + "\n" for message in messages))
    process.stdin.flush()


def _receive(process):
    if line := process.stdout.readline():
        return json.loads(line)
    raise NoAnswer(process.last_words())


@contextlib.contextmanager
def _running(argv, environ):
    with tempfile.TemporaryFile("w+", errors="replace") as errors:

        def last_words():
            errors.seek(0)
            return errors.read().strip().rpartition("\n")[2] or "it ended without an answer"

        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors, "encoding": "utf-8"}
        with subprocess.Popen(argv, env=environ, cwd=environ["HOME"], process_group=0, **streams) as process:
            process.last_words = last_words
            try:
                yield process
            finally:
                _kill(process)


@contextlib.contextmanager
def _patience(processes, seconds=PATIENCE_SECONDS):
    """A timer, because waiting with a timeout polls, and would round every time up."""
    expired = threading.Event()

    def give_up():
        expired.set()
        for process in processes:
            _kill(process)

    timer = threading.Timer(seconds, give_up)
    timer.start()
    try:
        yield
    except NoAnswer:
        if expired.is_set():
            raise NoAnswer(f"nothing within {seconds} s") from None
        raise
    finally:
        timer.cancel()


def _kill(process):
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
