"""What the HTTP server counts. No label holds a query, a URL or anything else that a caller chose."""

from __future__ import annotations

import time
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, UsageError
from echolocate.core.results import Attempt, Progress
from echolocate.frontends.tools.run import ToolReply, run_tool
from echolocate.frontends.tools.schemas import TOOLS
from echolocate.frontends.tools.text import on_a_server

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.in_flight = Gauge("echolocate_requests_in_flight", "MCP requests being served.", registry=registry)
        self.store_up = Gauge("echolocate_store_up", "0 if the store failed when last used.", registry=registry)
        self.refusals = Counter("echolocate_refusals", "Requests turned away.", ["reason"], registry=registry)
        self._calls = Counter("echolocate_tool_calls", "Tool calls.", ["tool", "outcome"], registry=registry)
        self._seconds = Histogram(
            "echolocate_tool_seconds", "The length of tool calls.", ["tool"], buckets=_SECONDS, registry=registry
        )
        self._attempts = Counter(
            "echolocate_engine_attempts", "Requests to engines.", ["engine", "outcome"], registry=registry
        )
        self._cached = Counter("echolocate_cache_hits", "Answers from the cache.", registry=registry)

    async def run_tool(self, client: AsyncClient, name: str, arguments: object, progress: Progress) -> ToolReply:
        """`tools.run.run_tool`, counted."""
        started, outcome = time.monotonic(), "cancelled"
        try:
            reply = await run_tool(client, name, arguments, progress, word_fix=on_a_server)
        except Exception as error:
            outcome = "invalid" if isinstance(error, UsageError) else "failed"
            self._count(error.attempts if isinstance(error, CallFailed) else ())
            raise
        else:
            outcome = "degraded" if any(result.status == "degraded" for result in reply.results) else "ok"
            self._count(attempt for result in reply.results for attempt in result.attempts)
            self._count(attempt for failure in reply.failures for attempt in failure.attempts)
            self._cached.inc(sum(result.cache_age is not None for result in reply.results))
            return reply
        finally:
            tool = name if name in TOOLS else "unknown"
            self._calls.labels(tool, outcome).inc()
            self._seconds.labels(tool).observe(time.monotonic() - started)

    def _count(self, attempts: Iterable[Attempt]) -> None:
        for attempt in attempts:
            self._attempts.labels(attempt.engine, attempt.kind or "ok").inc()
