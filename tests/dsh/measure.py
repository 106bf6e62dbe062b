"""The plugin's figures: `python -m tests.dsh.measure`. Engines and the package mirror are instant, on loopback."""

import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from echolocate import AsyncClient
from tests.dsh.hosts import installed, texts
from tests.dsh.mirror import BASE_PYTHON, Mirror, bare_computer, uv, wheels
from tests.support.client import tavily_at
from tests.support.dsh import call
from tests.support.server import Server

SEARCHES = 500
# Times each way to search from inside dsh, in turn, so that the machine's load falls on all alike.
TIMER = """
export const inject = ['tools', 'web']
export const apply = (ctx) => ctx.tools.register({
  name: 'timer', description: 'Times searches.', parameters: {type: 'object', properties: {}},
  output: {schema: {type: 'string'}, render: (_, text) => [{type: 'text', text}]},
  async execute({url, count}, {agent, signal}) {
    const ways = {
      'bare request': (query) => fetch(url, {method: 'POST', body: JSON.stringify({query})}).then((r) => r.json()),
      provider: (query) => ctx.web.search({query, maxResults: 8}, signal),
      web_search: (query) => ctx.tools.get('web_search', agent).execute({queries: [query]}, {signal}),
    }
    const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]))
    for (let n = 0; n < count; n++) {
      for (const [name, way] of Object.entries(ways)) {
        const began = performance.now()
        await way(`bats ${name} ${n}`)
        times[name].push(performance.now() - began)
      }
    }
    return JSON.stringify(times)
  },
})
"""


def search_times(folder, server):
    dsh = installed(folder)
    dsh.plugin("timer", TIMER)
    times = json.loads(texts(dsh.headless([call("timer", url=f"{server.url}/tavily/search", count=SEARCHES)]))[0])
    print(f"{len(server.requests)} requests on {server.connections} connections, Node's own included")
    times["library, no dsh"] = asyncio.run(library_times())
    for name, values in times.items():
        print(f"{name}: median {statistics.median(values):.2f} ms")


async def library_times():
    times = []
    async with AsyncClient() as client:
        for n in range(SEARCHES):
            began = time.perf_counter()
            await client.search(f"bats library {n}")
            times.append((time.perf_counter() - began) * 1000)
    return times


def first_start(folder, server, **installer):
    mirror = Mirror(server)
    dsh = installed(folder)
    bare_computer(dsh, python3=BASE_PYTHON, **installer)
    dsh.env |= {"UV_DEFAULT_INDEX": mirror.url, "PIP_CONFIG_FILE": os.devnull}
    for start in ("first", "second"):
        began = time.monotonic()
        (result,) = dsh.headless([call("web_search", queries=[f"bats {start}"])]).results
        assert not result["is_error"], result["text"]
        whole = time.monotonic() - began
        print(f"{start} start, {'uv' if installer else 'pip'}: search {result['ms'] / 1000:.2f} s, turn {whole:.1f} s")
    files = (folder / "echolocate" / "dsh").rglob("*.*")
    print(f"downloaded {mirror.megabytes():.1f} MB, on disk {sum(path.stat().st_size for path in files) / 1e6:.0f} MB")


def main():
    everything = sum(path.stat().st_size for path in wheels().glob("*.whl")) / 1e6
    print(f"every stage together: {everything:.1f} MB of wheels")
    for measure, options in ((search_times, {}), (first_start, {"uv": uv()}), (first_start, {})):
        with tempfile.TemporaryDirectory() as folder, Server() as server:
            os.environ["ECHOLOCATE_HOME"] = str(Path(folder, "echolocate"))
            tavily_at(server)
            measure(Path(folder), server, **options)


if __name__ == "__main__":
    main()
