"""The rest level moves in many ways, and none of them is a push."""

import numpy as np
import pytest
from scipy.signal import lfilter

from force_language.contacts import ContactSettings
from force_language.vocabulary import unit_vector
from support.streams import OFFSET, Scene, contacts, directions, wandering

noises = pytest.mark.parametrize("noise", [0, 0.05, 0.25, 1.0])


@noises
@pytest.mark.parametrize("rate_hz", [50, 500])
def test_offset_and_drift_get_no_phrase(noise, rate_hz):
    scene = Scene(305, noise=noise, rate_hz=rate_hz)
    scene.force += np.outer(scene.t / 300, [0, 4, 0])
    assert scene.heard() == []
    assert scene.push(300, "up").heard() == ["up"]


@noises
@pytest.mark.parametrize("residue", ["forward", "backward", "left"])
def test_a_push_is_measured_from_where_the_last_one_settled(noise, residue):
    scene = Scene(12, noise=noise).hold(2, 3, "forward", 20).hold(3, 99, residue, 3)
    first, second = contacts(scene.hold(6, 8, "down", 5).samples())
    assert directions([first]) == ["forward"]
    assert first.end < 3.6
    np.testing.assert_allclose(second.impulse, [0, 0, -10], atol=0.8)


@noises
@pytest.mark.parametrize("offset", [OFFSET, 0])
def test_a_long_press_is_one_phrase_and_letting_go_is_none(noise, offset):
    scene = Scene(35, noise=noise, offset=offset).hold(3, 13, "down", 8)
    (press,) = contacts(scene.samples())
    assert directions([press]) == ["down"]
    assert (press.start, press.end) == pytest.approx((3, 13.1), abs=0.3)


@noises
@pytest.mark.parametrize("offset", [OFFSET, 0])
def test_a_step_becomes_rest_and_its_return_is_silent(noise, offset):
    scene = Scene(70, noise=noise, offset=offset).push(2, "left").hold(6, 40, "down", 10)
    scene.push(23, "forward").push(44, "backward")
    assert scene.heard() == ["left", "down", "forward", "backward"]


def test_settle_time_says_when_a_step_is_rest():
    samples = Scene(20, offset=0).hold(3, 99, "up", 10).samples()
    (step,) = contacts(samples, settings=ContactSettings(settle_time=4))
    assert (step.end, step.cut_short) == (pytest.approx(7, abs=0.2), False)


@noises
def test_a_push_soon_after_a_tool_is_picked_up_is_found(noise):
    scene = Scene(22, noise=noise).push(3, "up").hold(7, 99, "down", 10)
    assert scene.push(10, "left").push(15, "right").heard() == ["up", "down", "left", "right"]


def test_a_press_that_changes_strength_is_one_phrase():
    scene = Scene(16).hold(2, 12, "up", 5).hold(5, 12, "up", 6)
    assert scene.heard() == ["up"]


def test_a_load_let_go_in_stages_gets_no_opposite_phrase():
    scene = Scene(30).hold(2, 5, "up", 9).hold(2, 8, "up", 3)
    assert scene.heard() == ["up"]


def test_guiding_by_hand_for_longer_than_settle_time_is_one_phrase():
    scene = Scene(35)
    scene.force[:, 0] += (8 + 3 * np.sin(4 * scene.t)) * scene.during(3, 25)
    assert scene.push(29, "left").heard() == ["forward", "left"]


@noises
@pytest.mark.parametrize("start", [0, 0.3, 0.8])
def test_a_push_in_the_first_second_is_found(noise, start):
    assert Scene(9, noise=noise).push(start, "left").push(5, "up").heard() == ["left", "up"]


@pytest.mark.parametrize("offset", [OFFSET, 0])
@pytest.mark.parametrize("released", [0.4, 3])
def test_a_start_under_load_gets_no_opposite_phrase(offset, released):
    scene = Scene(30, offset=offset).hold(-1, released, "forward", 10)
    assert scene.push(6, "left").push(10, "up").heard() == ["left", "up"]


@pytest.mark.parametrize("rate_hz", [20, 50, 125, 1000, 2000, 10_000])
@pytest.mark.parametrize("noise", [0.05, 1.0])
def test_any_rate_and_noise_give_the_same_direction(rate_hz, noise):
    scene = Scene(20, rate_hz=rate_hz, noise=noise)
    scene.push(3, "down left").push(8, "forward", "softly").push(14, "right", "sharply")
    assert scene.heard() == ["down left", "forward", "right"]


@pytest.mark.parametrize("offset", [OFFSET, 0.2])
def test_a_coarsely_quantised_sensor_is_quiet_at_rest(offset):
    scene = Scene(60, rate_hz=50, noise=0.15, offset=offset).push(30, "up")
    assert scene.heard(force=np.round(scene.force * 2) / 2) == ["up"]


def test_a_faint_push_is_found_on_a_quiet_sensor():
    scene = Scene(8, noise=0.05).hold(3, 4, "left", 1.5)
    (faint,) = contacts(scene.samples())
    np.testing.assert_allclose(faint.impulse, 1.5 * unit_vector("left"), atol=0.1)


def test_noise_that_sets_in_later_gets_no_phrase():
    scene = Scene(60, rate_hz=50, noise=0.05).push(40, "left")
    scene.force += scene.rng.normal(0, 1, scene.force.shape) * scene.during(10, 50)[:, None]
    assert scene.heard() == ["left"]


@pytest.mark.parametrize("noise", [0.25, 0.5, 1.0])
def test_filtered_noise_raises_the_threshold_more_than_white_noise(noise):
    scene = Scene(600, rate_hz=100, noise=noise, offset=0)
    slow = lfilter([0.6], [1, -0.8], scene.force, axis=0)
    scene.force = OFFSET + slow
    assert scene.push(595, "up").heard() == ["up"]


@pytest.mark.parametrize("seconds", [0.2, 0.5, 2])
@pytest.mark.parametrize("newtons", [0.5, 1.0])
def test_noise_as_slow_as_a_push_is_learned_in_the_first_seconds(newtons, seconds):
    scene = wandering(Scene(120, rate_hz=100), newtons, seconds)
    found = contacts(scene.hold(60, 61, "left", 15).hold(90, 91, "up", 15).samples())
    assert directions([contact for contact in found if contact.start > 8]) == ["left", "up"]


def test_a_push_in_the_first_seconds_of_wander_is_found_as_a_rule():
    scenes = [wandering(Scene(20, rate_hz=100, seed=seed), 0.5, 0.2) for seed in range(20)]
    assert sum("left" in scene.push(3, "left").heard() for scene in scenes) >= 17


def test_most_pushes_of_six_times_the_wander_are_found():
    scene = wandering(Scene(440, rate_hz=100), 0.5, 0.5)
    for start in range(40, 440, 10):
        scene.hold(start, start + 1, "left", 3)
    found = [contact for contact in contacts(scene.samples()) if contact.start > 8]
    assert len(found) >= 32
    assert all(contact.impulse[1] > 1.5 for contact in found)


def test_faint_pushes_are_heard_again_soon_after_the_noise_stops_wandering():
    scene = wandering(Scene(70), 1.0, 0.5, until=55).hold(65, 66, "left", 2)
    assert directions([found for found in contacts(scene.samples()) if found.start > 8]) == ["left"]


@pytest.mark.parametrize("start", [0.45, 0.6, 1, 1.5])
def test_a_faint_push_in_the_first_seconds_is_not_taken_for_wander(start):
    assert Scene(8).hold(start, start + 1.5, "up", 2.5, ramp=1.5).heard() == ["up"]


@pytest.mark.parametrize("seconds", [9, 30])
@pytest.mark.parametrize("direction", ["backward", "left", "down"])
def test_letting_go_of_a_first_load_is_silent_though_the_reading_grows(direction, seconds):
    assert Scene(seconds).hold(-1, 3, direction, 10).heard() == []
