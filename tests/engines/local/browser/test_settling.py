import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.engines.local._browser.settling import EXPECTING_MOST, Activity, Settling, Timer

LONG = "bat " * 500
TIMERS = st.lists(st.builds(Timer, st.floats(0, 100), st.integers(0, 5))).map(tuple)


def seconds_to_settle(activity, text_at):
    settling = Settling(0)
    for step in range(1000):
        settling.note_activity(activity, step / 50)
        settling.note_text([text_at(step / 50)])
        if settling.is_settled:
            return step / 50
    return float("inf")


@pytest.mark.parametrize(
    ("activity", "text", "seconds"),
    [
        (Activity(), LONG, 0.04),
        (Activity(timers=(Timer(5, 0),)), LONG, 0.04),
        (Activity(timers=(Timer(5, 0),)), "One moment", 8),
        (Activity(timers=(Timer(0.2, 9),)), LONG, 0.4),
        (Activity(timers=(Timer(3, 0),)), LONG, 3.5),
        (Activity(awaits_reply=True), LONG, 3.5),
        (Activity(awaits_reply=True), "Home About", 8),
    ],
)
def test_what_a_page_waits_for_decides_how_long_we_do(activity, text, seconds):
    assert seconds_to_settle(activity, lambda _: text) == pytest.approx(seconds, abs=0.03)


def test_a_clock_and_a_carousel_settle_but_growing_text_does_not():
    repeating = Activity(has_channel=True)
    assert seconds_to_settle(repeating, lambda now: f"It is {now:.2f}") == 0.4
    assert seconds_to_settle(repeating, lambda now: "abc"[int(now * 5) % 3]) < 1
    assert seconds_to_settle(repeating, lambda now: "a" * int(now * 5)) == float("inf")


@given(st.builds(Activity, st.booleans(), TIMERS, st.booleans()), st.text(max_size=20))
def test_text_that_stays_always_settles_but_never_at_first_sight(activity, text):
    assert 0 < seconds_to_settle(activity, lambda _: text) <= EXPECTING_MOST
