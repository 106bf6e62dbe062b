"""What every step of one call needs to know."""

from __future__ import annotations

import asyncio
import copy
from dataclasses import dataclass

from echolocate import store
from echolocate.core.failure import Failure
from echolocate.core.fix import Fix
from echolocate.core.resources import Resources
from echolocate.core.results import Attempt
from echolocate.engines.kit.declaration import Engine, Group
from echolocate.engines.kit.options import Options
from echolocate.routing.route import skip_note
from echolocate.routing.shared_state import SharedState
from echolocate.settings.current import Settings


@dataclass(eq=False, repr=False)
class Call:
    """One search or read: its settings, its deadline, and the record of what happened on the way."""

    settings: Settings
    shared_state: SharedState
    resources: Resources
    timeout: float
    engine: str = ""  # the caller's binding choice, or ""
    model: str = ""
    workdir: str = ""
    fresh: bool = False

    def __post_init__(self) -> None:
        store.patience.set(min(store.STORE_TIMEOUT, self.timeout / 5))
        self.now = asyncio.get_running_loop().time
        self.started = self.now()
        self.attempts: list[Attempt] = []
        self.warnings: list[str] = []
        self.fixes: list[Fix] = []  # for the engines that were skipped without an attempt
        self.login_origin = ""  # where the read starts, if the user has a login there
        self.uses_login = False

    @property
    def elapsed(self) -> float:
        return self.now() - self.started

    @property
    def left(self) -> float:
        return self.timeout - self.elapsed

    def options(self, engine: Engine) -> Options:
        """The engine's settings under this call's flags. `-m` does not turn a plain search into a model's run."""
        options = self.settings.options(engine)
        if not self.model and not self.workdir:
            return options
        takes_model = engine.model is not None and (engine.id == self.engine or runs_model(engine, options))
        return options._replace(model=self.model if self.model and takes_model else options.model, workdir=self.workdir)

    def skipped(self, engine: Engine, failure: Failure) -> None:
        self.warnings.append(skip_note(engine.id, failure.message))
        if failure.fix:
            self.fixes.append(failure.fix)

    def branch(self, timeout: float, inherit: bool = False) -> Call:
        """A further call on this one's clock and within its deadline, with a record of its own.

        Only with `inherit` does it keep the caller's choice of engine and model.
        """
        branch = copy.copy(self)
        branch.timeout = min(self.timeout, self.elapsed + timeout)
        branch.attempts, branch.warnings, branch.fixes = [], [], []
        if not inherit:
            branch.engine = branch.model = ""
        return branch


def runs_model(engine: Engine, options: Options) -> bool:
    return engine.group is Group.PROGRAM or bool(options.model)
