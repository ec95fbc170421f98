import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language import Limits, load_model
from force_language.motion.playback import AS_FORCE, Playback

LIMITS = Limits(max_force=10, max_force_rate=30)
TEXTS = st.sampled_from(["sharply left", "slowly right", "up", "turn left", "left for 3 seconds"])


def playback_of(text, **start):
    return Playback(load_model().generate(text, LIMITS), LIMITS, period=0.01, **start)


@given(
    TEXTS,
    TEXTS,
    st.lists(st.floats(-1, 1) | st.floats(0, 0.02), max_size=200),
    st.integers(0, 200),
    st.integers(0, 1200),
)
def test_the_limits_hold_and_it_ends_on_zero_whatever_the_ticks(
    first, second, ticks, take_over_at, release_at
):
    playback = playback_of(first)
    for count, elapsed in enumerate([*ticks, *[0.01] * 1200]):
        before = playback.wrench
        if count == take_over_at:
            playback = playback_of(second, start=before)
        if count == release_at:
            playback.release()
        step = np.linalg.norm((playback.advance(elapsed) - before) * AS_FORCE)
        assert step <= 30 * np.clip(elapsed, 0, 0.01) + 1e-9
        assert np.linalg.norm(playback.wrench * AS_FORCE) <= 10
        if playback.done:
            break
    assert playback.done and not playback.wrench.any()


def test_late_ticks_do_not_make_a_request_last_longer():
    playback = playback_of("keep going left")
    ticks = next(count for count in range(1000) if not playback.advance(0.04).any())
    assert ticks * 0.04 < 10.2


def test_a_reversal_does_not_wait_for_a_slow_request_to_rise():
    playback = playback_of("slowly right", start=np.array([0, 8.0, 0, 0, 0, 0]))
    assert [playback.advance(0.01) for _ in range(40)][-1][1] < 0


@pytest.mark.parametrize(
    ("text", "human", "same_axes", "resists"),
    [
        ("left", (0, -5, 0, 0, 0, 0), True, True),
        ("left", (0, -3, 0, 0, 0, 0), True, False),
        ("left", (0, 20, 0, 0, 0, 0), True, False),
        ("left", (0, 20, 0, 0, 0, 0), False, True),
        ("left", (np.nan, 0, 0, 0, 0, 0), True, True),
        ("turn left", (0, 0, 0, 0, 0, -1), True, True),
        ("turn left", (0, 0, 0, 0, 0, 1), True, False),
        ("turn left", (0, -5, 0, 0, 0, 0), True, True),
    ],
)
def test_resistance_opposes_the_request_and_outlasts_a_bump(text, human, same_axes, resists):
    playback = playback_of(text)
    for wrench, seconds, expected in [
        (human, 0.2, False),
        ([0] * 6, 1, False),
        (human, 0.3, resists),
    ]:
        playback.feel(np.array(wrench), limit=4, same_axes=same_axes)
        playback.advance(seconds)
        assert playback.resisted == expected
