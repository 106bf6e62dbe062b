"""Tool calls in the real dsh, from the model's call to its next request. dsh's own step is in both sides' time.

dsh's web_fetch refuses loopback, so both sides reach a made-up site through the stand-in as their proxy.
Its own search needs DeepSeek's service: the floor for a search is a plugin that makes one request.
"""

import queue
import tempfile
from pathlib import Path

from bench.support import jobs
from bench.support.compare import US, NoAnswer, Side, print_comparison
from bench.support.doors import PATIENCE_SECONDS, steps_of
from bench.support.programs import OURS
from bench.support.standin import stand_in
from tests.support.dsh import Dsh, call
from tests.support.scripted_model import ScriptedModel

SITE = "http://gazette.example.com"
ROUNDS = 12
"""A longer conversation would be compacted."""
PROBES = Path(__file__).with_name("support") / "probes.mjs"


def conversation(dsh, call_for):
    """A door to one run of dsh, whose model holds each round back until it is that side's turn."""

    def door(rounds, environ, peak):
        arrived, go = queue.Queue(), queue.Queue()

        def wait_for_turn():
            arrived.put(True)
            go.get()

        def arrive():
            try:
                arrived.get(timeout=PATIENCE_SECONDS)
            except queue.Empty:
                raise NoAnswer(f"nothing within {PATIENCE_SECONDS} s. {process.log()}") from None

        # The last round comes twice: a result is seen only when the model is asked for the step after it.
        plans = [steps_of(one, call_for) for one in (*rounds, rounds[-1])]
        plans = [[[call(name, **arguments) for name, arguments in step] for step in plan] for plan in plans]
        for plan in plans:
            plan[0][0]["before"] = wait_for_turn
        dsh.env |= environ
        with (
            ScriptedModel([step for plan in plans for step in plan]) as model,
            dsh.running("headless", "go", model=model) as process,
        ):
            peak.pids = [process.pid]
            try:
                arrive()
                for plan in plans[:-1]:
                    seen = len(model.results)
                    go.put(True)
                    arrive()
                    yield _outcome(model.results[seen:], plan)
            finally:
                go.put(True)

    return door


def _outcome(results, plan):
    if errors := [result["text"] for result in results if result["is_error"]]:
        raise NoAnswer(errors[0])
    texts = [result["text"] for result in results]
    if len(plan) == 1:
        return results[0]["ms"] / 1000, texts
    return (results[0]["ms"] + results[-1]["ms"]) / 1000, ["".join(texts)]


def host(folder, web, with_plugin):
    dsh = Dsh(folder)
    if with_plugin:
        dsh.add("headless")
    dsh.plugin("probes", PROBES.read_text())
    dsh.env |= {"ECHOLOCATE_PYTHON": OURS / "python", "http_proxy": web, "no_proxy": "127.0.0.1"}
    return dsh


def rows(web, with_plugin, plain):
    def their_tool(job):
        if job.kind in ("read", "focus"):
            return "web_fetch", {"url": job.url}
        return ("bare_request", {"url": f"{web}/search?q={job.stem}"}) if job.kind == "search" else None

    ours = Side(US, conversation(with_plugin, jobs.our_tool))
    fetch = Side("dsh's web_fetch", conversation(plain, their_tool))
    return [
        (jobs.SEARCH, ours, fetch._replace(name="floor: one request")),
        *((case, ours, fetch) for case in (jobs.ORDINARY, jobs.LARGE)),
        (jobs.SEARCH_AND_READ, ours, fetch._replace(name="one request and web_fetch")),
    ]


def main():
    with stand_in(SITE) as web, tempfile.TemporaryDirectory() as folder:
        with_plugin, plain = host(Path(folder, "ours"), web, True), host(Path(folder, "plain"), web, False)
        print_comparison(rows(web, with_plugin, plain), web, site=SITE, most_rounds=ROUNDS)
        print("\ndsh's web_fetch reads only the start of a long page, but we read all of it.")


if __name__ == "__main__":
    main()
