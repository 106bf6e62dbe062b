"""The real client and routing over made-up engines, on a clock that jumps instead of waiting."""

import asyncio
import inspect
import selectors
from pathlib import Path

from echolocate.client import AsyncClient
from echolocate.engines.kit.declaration import Access, Description, Engine, Found, Group, Hit, Limits, Text
from echolocate.routing.shared_state import SharedState
from echolocate.settings.current import Settings, Value
from echolocate.store.sqlite import SqliteStore


class _Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits and no timer is set"
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.clock = _Jumping()
        super().__init__(self.clock)

    def time(self):
        return self.clock.now


def simulate(work):
    with asyncio.Runner(loop_factory=_Loop) as runner:
        return runner.run(work)


def now():
    return asyncio.get_running_loop().time()


def hits(*names):
    return [Hit(f"https://{name}.example/", f"Bats at {name}", "How bats echolocate.") for name in names]


class Fake:
    """An engine that takes `seconds`, then gives `outcome`: hits, a Found or a Failure, or a function of its Io."""

    def __init__(self, name, seconds=0.5, outcome=None, ability="search", **declared):
        self.seconds, self.outcome = seconds, hits(name) if outcome is None else outcome
        self.asked, self.keys, self.queries = [], [], []
        text = Text(name, name)
        fields = {"vendor": name, "group": Group.KEYED, "rank": 1}
        self.engine = Engine(
            id=name,
            description=Description(text, text, text, ""),
            access=Access(**{name: declared.pop(name) for name in Access._fields if name in declared}),
            limits=Limits(**{name: declared.pop(name) for name in Limits._fields if name in declared}),
            **{ability: self._answer},
            **fields | declared,
        )

    async def _answer(self, context, query):
        self.asked.append(now())
        self.keys.append(context.key)
        self.queries.append(query)
        await asyncio.sleep(self.seconds)
        outcome = self.outcome(context) if callable(self.outcome) else self.outcome
        outcome = await outcome if inspect.isawaitable(outcome) else outcome
        if isinstance(outcome, Exception):
            raise outcome
        return Found(outcome) if isinstance(outcome, list) else outcome


class Simulated(AsyncClient):
    """`values` are clean settings. A client made with `beside` shares that one's store, as another process would."""

    def __init__(self, fakes, values=None, beside=None):
        super().__init__()
        self._fakes = fakes
        self.change(values or {})
        self.store = beside.store if beside else SqliteStore(None, clock=now)
        self._shared_state = SharedState(self.store, self.store, clock=now)

    def change(self, values):
        self._settings = Settings(Path(), {}, {})
        self._settings.engines = {fake.engine.id: fake.engine for fake in self._fakes}
        self._settings.values = {key: Value(value, "file") for key, value in values.items()}

    def settings(self):
        return self._settings

    def shared_state(self, settings=None):
        return self._shared_state
