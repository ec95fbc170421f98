"""The admittance law and its arming, on a passed-in clock, against any publisher of a wrench."""

import math

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from force_language.motion.guidance import Guide, GuideSettings, State
from nonverbal_common.errors import NonverbalError
from support.data import ROOT

PERIOD = 0.01
ARM = yaml.safe_load((ROOT / "config/guide/servo.yaml").read_text())["/**/guide"]["ros__parameters"]


def wrench(fx=0.0, fy=0.0, fz=0.0, tx=0.0, ty=0.0, tz=0.0):
    return np.array([fx, fy, fz, tx, ty, tz], float)


NOTHING, PUSH = wrench(), wrench(20)


class Run:
    """An armed guide, and the velocities that it gives."""

    def __init__(self, **settings):
        self.guide, self.now = Guide(GuideSettings(**settings)), 0.0
        self.play(1.1)

    def play(self, seconds, touch=NOTHING, word=None, frame="", age=0.0, **switches):
        """Each input is a wrench, a function of the time that gives one, or None for silence."""
        twists = []
        for t in np.arange(round(seconds / PERIOD)) * PERIOD:
            self.now += PERIOD
            for take, source in ((self.guide.feel, touch), (self.guide.command, word)):
                if source is not None:
                    take(source(t) if callable(source) else source, self.now, frame, age)
            twists.append(self.guide.step(self.now, **switches))
        return np.array(twists)

    def stop(self):
        self.guide.stop("asked", self.now)

    @property
    def blocked_by(self):
        return self.guide.blocked_by(self.now)


def moving_time(twists):
    return twists.any(axis=1).sum() * PERIOD


def distance(twists):
    return np.linalg.norm(twists[:, :3], axis=1).sum() * PERIOD


def noisy(mean, seed=0):
    rng = np.random.default_rng(seed)
    return lambda _: mean + rng.normal(size=6) * np.repeat([0.25, 0.01], 3)


@pytest.mark.parametrize("way", ["touch", "word"])
@pytest.mark.parametrize(("newtons", "speed"), [(2, 0.016), (20, 0.3), (-20, -0.3), (1e300, 0.5)])
def test_a_push_and_a_word_give_the_same_speed(way, newtons, speed):
    assert Run().play(3, **{way: wrench(newtons)})[-1] == pytest.approx([speed, 0, 0, 0], abs=0.002)


@pytest.mark.parametrize(
    ("settings", "applied", "signs"),
    [
        ({}, wrench(fy=10), [0, 0, 0, 1]),
        ({}, wrench(tz=-2), [0, 0, 0, -1]),
        ({"handle_behind": True}, wrench(10, 10), [1, 0, 0, -1]),
        ({"drive": "holonomic"}, wrench(fy=10, fz=10), [0, 1, 0, 0]),
        ({"drive": "holonomic"}, wrench(tz=2), [0, 0, 0, 1]),
        (ARM, wrench(10, -10, 10, 2, 2, 2), [1, -1, 1, 0]),
    ],
)
def test_each_robot_moves_as_it_can(settings, applied, signs):
    assert np.sign(Run(**settings).play(0.5, applied)[-1]).tolist() == signs


def test_the_word_left_turns_left_wherever_the_handle_is():
    assert Run(handle_behind=True).play(0.5, word=wrench(fy=10))[-1, 3] > 0


def test_an_arm_cannot_be_given_a_bases_speed():
    with pytest.raises(NonverbalError, match=r"servo\.yaml"):
        GuideSettings(drive="arm")


@given(
    st.sampled_from([{}, {"drive": "holonomic"}, ARM]),
    st.lists(st.tuples(st.floats(0.01, 0.8), st.tuples(*[st.floats(-99, 99) | st.floats()] * 6)),
             min_size=1, max_size=4),
    st.booleans(),
)  # fmt: skip
def test_no_input_breaks_a_limit(settings, steps, spoken):
    run, way = Run(**settings), "word" if spoken else "touch"
    limits = run.guide.settings
    played = [run.play(seconds, **{way: np.array(values)}) for seconds, values in steps]
    twists = np.concatenate([[np.zeros(4)], *played, run.play(0.6, touch=None)])
    change = np.diff(twists, axis=0) / PERIOD
    assert np.linalg.norm(twists[:, :3], axis=1).max() <= limits.max_speed + 1e-9
    assert np.abs(twists[:, 3]).max() <= limits.max_turn_rate + 1e-9
    assert np.linalg.norm(change[:, :3], axis=1).max() <= limits.max_deceleration + 1e-9
    assert np.abs(change[:, 3]).max() <= 2 * limits.max_deceleration + 1e-9
    assert not twists[-1].any()


@pytest.mark.parametrize("push", [wrench(5), noisy(wrench(2)), lambda t: wrench(5 + 100 * t)])
def test_it_starts_at_once(push):
    assert Run().play(0.15, push).any()


@pytest.mark.parametrize("way", ["touch", "word"])
@pytest.mark.parametrize("ending", ["let go", "stop", "silence", "nan", "frame", "old", "future"])
def test_it_stops_in_time_from_full_speed(way, ending):
    run, strong = Run(), wrench(80, tz=9)
    run.play(2, **{way: strong})
    if ending == "stop":
        run.stop()
    after = {"let go": NOTHING, "silence": None, "nan": strong * math.nan}.get(ending, strong)
    header = {"frame": {"frame": "tool0"}, "old": {"age": 1}, "future": {"age": -1}}
    twists = run.play(3, **{way: after}, **header.get(ending, {}))
    assert moving_time(twists) <= 0.5
    assert distance(twists) <= 0.17
    assert (twists >= 0).all()


@pytest.mark.parametrize("cause", ["stop", "e-stop", "silence", "freeze", "button"])
@pytest.mark.parametrize("way", ["touch", "word"])
def test_what_was_going_on_never_resumes_but_something_new_does(cause, way):
    run, push = Run(), {way: PUSH}
    run.play(1, **push)
    if cause == "stop":
        run.stop()
    elif cause == "freeze":
        run.now += 2
    elif cause == "silence":
        run.play(3, **{way: None})
    else:
        switch = {"interlock" if cause == "e-stop" else "button": "it is on"}
        assert not run.play(0.2, **push, **switch).any()
        assert (run.guide.state, run.blocked_by) == (State.BLOCKED, "it is on")
    assert not run.play(3, **push)[30:].any()
    assert run.blocked_by
    run.play(1.05, word=NOTHING)
    assert (run.guide.state, run.blocked_by) == (State.READY, "")
    assert run.play(0.2, **push).any()


def test_hands_must_be_off_for_a_whole_second_after_the_release():
    run = Run()
    run.play(3, interlock="pressed")
    for _ in range(3):
        run.play(0.9)
        assert not run.play(0.5, PUSH).any()
    run.play(0.9)
    assert not run.play(2, word=PUSH).any()


def test_a_sensor_that_dies_ends_a_word():
    run = Run()
    run.play(1, word=PUSH)
    assert not run.play(3, touch=None, word=PUSH)[40:].any()
    assert run.guide.last_stop == "human_wrench fell silent"


def test_a_sensor_that_cannot_be_read_lets_no_word_begin():
    run = Run()
    run.play(1, None)
    assert not run.play(2, NOTHING * math.nan, word=PUSH).any()
    assert run.blocked_by == "human_wrench is not a finite number"


def test_a_hand_on_the_handle_may_press_the_button():
    run = Run()
    assert not run.play(1, PUSH, button="not held").any()
    assert run.play(0.1, PUSH).any()


def test_a_short_gap_or_one_bad_sample_is_only_a_hiccup():
    run = Run()
    run.play(1, PUSH)
    run.play(0.3, None)
    run.play(0.01, PUSH * math.nan)
    assert run.play(2, PUSH)[-1, 0] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(("frame", "moves"), [("", 1), ("spot1/body", 1), ("nobody", 0)])
def test_it_knows_its_own_frame(frame, moves):
    assert Run(frame="body").play(0.2, PUSH, frame=frame).any() == moves


@pytest.mark.parametrize("newtons", [5, 80])
@pytest.mark.parametrize("period", [0.2, 0.5])
@pytest.mark.parametrize(("shape", "lasts"), [("square", 0.02), ("square", 0.095), ("sine", 0.15)])
def test_taps_never_drive_it(newtons, period, shape, lasts):
    def taps(t):
        phase = (t + 1e-6) % period / lasts
        return wrench(newtons * (phase < 1) * (math.sin(math.pi * phase) if shape == "sine" else 1))

    assert not Run().play(2, taps).any()


def test_a_tap_that_is_delivered_slowly_is_still_a_tap():
    run = Run()
    for late in np.arange(5) * 0.04:
        assert not run.play(0.01, PUSH, age=late).any()
        assert not run.play(0.04, None).any()


def test_taps_never_drive_it_from_a_publisher_that_is_silent_in_between():
    run = Run()
    run.play(0.5, PUSH)
    run.play(0.01)
    run.play(2, None)
    for _ in range(3):
        assert not run.play(0.05, PUSH).any()
        assert not run.play(0.2, None).any()


@pytest.mark.parametrize(
    "rebound",
    [
        lambda t: wrench(-15 * (t < 0.35)),
        lambda t: wrench(-15 * (0.3 < t < 0.6)),
        lambda t: wrench(-20 * math.exp(-t)),
        lambda t: wrench(-15 * math.exp(-3 * t) * math.cos(20 * t)),
    ],
)
def test_it_never_backs_up_because_someone_let_go(rebound):
    run = Run()
    run.play(2, PUSH)
    twists = run.play(5, rebound)
    assert (twists >= 0).all()
    assert distance(twists) < 0.1


def test_a_pull_that_is_meant_reverses_it():
    run = Run()
    run.play(2, PUSH)
    assert run.play(0.7, -PUSH)[-1, 0] < -0.1


@pytest.mark.parametrize("newtons", [5, 20, 60])
def test_the_inertia_of_a_heavy_handle_is_no_push(newtons):
    run, speeds = Run(), [0.0] * 6

    def felt(applied):
        speeds.append(run.guide.law.velocity[0])
        return wrench(applied - 3.0 * (speeds[-4] - speeds[-5]) / PERIOD)  # 3 kg, 30 ms late

    run.play(2, lambda _: felt(newtons))
    twists = run.play(2, lambda _: felt(0))
    assert moving_time(twists) < 0.4
    assert (twists >= 0).all()


@pytest.mark.parametrize("drive", ["differential", "holonomic"])
def test_a_base_ignores_a_weight_and_its_moment(drive):
    bag = wrench(fz=-50, tx=4, ty=-9)
    assert not Run(drive=drive).play(2, noisy(bag + wrench(5, 3))).any()
    assert Run(drive=drive).play(2, bag + PUSH) == pytest.approx(Run(drive=drive).play(2, PUSH))


@pytest.mark.parametrize(("newtons", "swing"), [(3, 0), (8.5, 0), (5, 2)])
@pytest.mark.parametrize("led_there", [False, True])
def test_a_slope_moves_a_base_a_short_way_and_a_push_on_top_works(newtons, swing, led_there):
    run, noise = Run(), noisy(wrench(newtons))
    run.play(2, PUSH * led_there)
    assert distance(run.play(12, lambda t: noise(t) + wrench(swing * math.sin(6 * t)))) < 0.5
    assert "load" in run.blocked_by
    assert run.play(0.5, PUSH).any()


def test_any_force_that_never_changes_ends_but_a_hand_goes_on():
    assert not Run().play(11, PUSH)[-1].any()
    hand = Run().play(15, lambda t: wrench(12 * (1 + 0.06 * math.sin(3 * t))))
    assert hand[15:, 0].all()


@pytest.mark.parametrize("newtons", [-100, -30, -5, 20])
@pytest.mark.parametrize("hung_in", [0.01, 0.8])
def test_a_load_moves_an_arm_less_than_five_centimetres(newtons, hung_in):
    noise = noisy(NOTHING)
    twists = Run(**ARM).play(5, lambda t: noise(t) + wrench(fz=newtons * min(t / hung_in, 1)))
    assert distance(twists) < 0.05


@pytest.mark.parametrize(("settings", "axis", "speed"), [(ARM, 2, -0.04), ({}, 0, 0.1)])
def test_a_hand_that_could_be_a_load_is_kept_waiting_only_once(settings, axis, speed):
    run, gone = Run(**settings), [0.0]

    def spring(t):
        gone[0] += run.guide.law.velocity[axis] * PERIOD
        return np.eye(6)[axis] * 300 * (speed * t + 0.003 * math.sin(6 * t) - gone[0])

    moving = run.play(12, spring)[50:].any(axis=1)
    assert gone[0] == pytest.approx(12 * speed, abs=0.05)
    assert np.count_nonzero(moving[:-1] & ~moving[1:]) <= 1
    assert (~moving).sum() * PERIOD < 0.7


@pytest.mark.parametrize("hertz", [0.5, 0.8, 1.5])
@pytest.mark.parametrize(("newtons", "weight"), [(3, 0), (15, 30)])
def test_a_bag_that_swings_for_ever_takes_a_base_nowhere(hertz, newtons, weight):
    def swing(t):
        return wrench(newtons * math.sin(2 * math.pi * hertz * t), fz=-weight)

    assert np.abs(Run().play(20, swing)[:, 0].cumsum()).max() * PERIOD < 0.3
