"""The pure policies, as properties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.options import Rate
from echolocate.routing import health, hedging, pacing
from echolocate.routing.health import Health

GAPS = st.lists(st.floats(0, 3), max_size=60)


@given(GAPS, st.integers(1, 6), st.floats(0.1, 5), st.floats(0, 20))
def test_no_window_ever_holds_more_requests_than_the_rate(gaps, requests, seconds, patience):
    now, slots, sent = 0.0, [], []
    for gap in gaps:
        now += gap
        rate = Rate(requests, seconds)
        if reserved := pacing.reserve(pacing.current(slots, rate, now), rate, now, now + patience):
            slots, start = reserved
            assert now <= start <= now + patience
            sent.append(start)
    sent.sort()
    assert all(later - earlier >= seconds for earlier, later in zip(sent, sent[requests:], strict=False))


@given(st.lists(st.floats(0, 100), max_size=300))
def test_the_hedge_delay_stays_within_its_scale(latencies):
    state = Health()
    for seconds in latencies:
        state = health.after_success(state, seconds)
    assert (
        1 <= hedging.delay(state.latencies, hedging.SEARCHING) <= max([3, *(2.01 * one for one in latencies)])
        and len(state.latencies) <= 100
    )


@given(st.lists(st.tuples(st.sampled_from(Kind), st.none() | st.floats())))
def test_a_rest_is_bounded_never_shortened_and_ended_by_a_success(failures):
    state = Health()
    for kind, wait in failures:
        before, state = state, health.after_failure(state, Failure(kind, "", wait), 0, 60)
        assert before.until <= state.until <= health.LONGEST_PAUSE
        assert state == before or not kind.concerns_page
    assert not health.after_success(state, 1).cooling(0)


@pytest.mark.parametrize(
    ("kind", "wait", "pauses"),
    [
        (Kind.QUOTA, 94 * 3600, [94 * 3600] * 3),
        (Kind.QUOTA, None, [6 * 3600] * 3),
        (Kind.AUTH, None, [6 * 3600] * 3),
        (Kind.RATE, 1, [1, 1, 1]),
        (Kind.RATE, None, [2, 2, 60]),
        (Kind.SERVER, None, [0, 0, 60]),
        (Kind.REQUEST, None, [0, 0, 0]),
    ],
)
def test_the_pause_follows_the_kind(kind, wait, pauses):
    state = Health()
    for pause in pauses:
        state = health.after_failure(state, Failure(kind, "", wait), 0, 60)
        assert state.until == pause
