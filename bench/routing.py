"""Our routing beside a sequential 15 s policy, over simulated engines. `python -m bench.routing`."""

import asyncio
import math
import random
import statistics

from echolocate.core.errors import SearchFailed
from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Group
from tests.support.simulation import Fake, Simulated, hits, now, simulate

CALLS = 4_000
SEEDS = (1, 2, 3)
PAID = {f"{name}.apiKey": (name,) for name in "abc"}
POLICIES = {
    "echolocate, free engines": {},
    "echolocate, paid engines": PAID,
    "One engine after another, 15 s each": {"hedge": False, "cooldown": False},
}


async def run(values, seed):
    """Log-normal latency with median 0.8 s and sigma 0.5; 5% hangs; 5% errors, which take as long as an answer."""
    chance = random.Random(seed)

    async def behave(context):
        luck = chance.random()
        await asyncio.sleep(10**6 if luck < 0.05 else chance.lognormvariate(math.log(0.8), 0.5))
        return Failure(Kind.SERVER, "error") if luck < 0.10 else hits("a")

    fakes = [Fake(name, 0, behave) for name in "abc"]
    client = Simulated(fakes, {"cache": False, **values})
    seconds, failed = [], 0
    for number in range(CALLS):
        began = now()
        try:
            await client.search(f"query {number}")
        except SearchFailed:
            failed += 1
        seconds.append(now() - began)
    return seconds, sum(len(fake.asked) for fake in fakes), failed


async def black_holed(gap, seed):
    """A day of one-shot searches, `gap` seconds apart on average, while four of seven free engines never answer."""
    chance = random.Random(seed)

    async def answer(context):
        await asyncio.sleep(chance.lognormvariate(math.log(0.8), 0.5))
        return hits("a")

    fakes = [Fake(name, 10**6 if name in "abce" else 0, answer, group=Group.FREE) for name in "abcdefg"]
    first, seconds = Simulated(fakes), []
    while now() < 86400:
        seconds.append((await Simulated(fakes, beside=first).search(f"query {now()}")).duration)
        await asyncio.sleep(chance.expovariate(1 / gap))
    return seconds


def main():
    print("| Policy | p50 | p95 | p99 | Requests a call | Failed calls |\n|---|---|---|---|---|---|")
    for name, values in POLICIES.items():
        runs = [simulate(run(values, seed)) for seed in SEEDS]
        cuts = statistics.quantiles([one for seconds, _, _ in runs for one in seconds], n=100)
        requests, failed = (sum(one[column] for one in runs) / (CALLS * len(SEEDS)) for column in (1, 2))
        print(f"| {name} | {cuts[49]:.2f} s | {cuts[94]:.2f} s | {cuts[98]:.2f} s | {requests:.3f} | {failed:.2%} |")
    print("\n| Four of seven free engines unreachable | p50 | p95 |\n|---|---|---|")
    for gap in (60, 300):
        cuts = statistics.quantiles([one for seed in SEEDS for one in simulate(black_holed(gap, seed))], n=100)
        print(f"| A search every {gap} s | {cuts[49]:.2f} s | {cuts[94]:.2f} s |")


if __name__ == "__main__":
    main()
