"""What the shipped filter makes of people, loads and sensors."""

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.simulation.streams import EPOCH
from force_language.vocabulary import unit_vector
from support.streams import OFFSET, Scene, contacts, directions, wandering

noises = pytest.mark.parametrize("noise", [0.05, 0.25, 1.0])
offsets = pytest.mark.parametrize("offset", [OFFSET, 0], ids=["offset", "tared"])


def follow(scene):
    """The strokes, the person's wrench, and the heading after each 40 ms."""
    detector, found, wrenches, headings = Detector(), [], [], {}
    for part in scene.samples().chunks(scene.rate_hz // 25):
        found += detector.feed(part)
        wrenches.append(detector.force)
        headings[part.received[-1] - EPOCH] = detector.heading and detector.heading.direction
    return found, np.array(wrenches), headings


def assert_nothing_against(direction, scene):
    found, wrenches, headings = follow(scene)
    assert set(directions(found)) <= {direction}
    assert set(headings.values()) <= {direction, None}
    assert (wrenches @ unit_vector(direction)).min() > -1
    return found


@noises
def test_offset_and_drift_get_no_phrase(noise):
    scene = Scene(305, noise=noise, rate_hz=50)
    scene.force += np.outer(scene.t / 300, [0, 4, 0])
    assert scene.push(300, "up").heard() == ["up"]


@noises
@pytest.mark.parametrize("residue", ["forward", "backward", "left"])
def test_a_push_is_measured_from_where_the_last_one_settled(noise, residue):
    scene = Scene(12, noise=noise).load(2, 3, "forward", 20).load(3, 99, residue, 3)
    first, second = contacts(scene.load(6, 8, "down", 5).samples())
    assert directions([first]) == ["forward"]
    assert first.end < 3.6
    np.testing.assert_allclose(second.impulse, [0, 0, -10], atol=1)


@noises
@offsets
def test_a_press_is_a_contact_for_the_whole_minute_that_it_is_held(noise, offset):
    scene, detector = Scene(70, noise=noise, offset=offset).hold(3, 63, "down", 10), Detector()
    (press,) = detector.feed(scene.samples())
    assert (directions([press]), press.held) == (["down"], True)
    assert (press.start, press.end) == pytest.approx((3, 63.1), abs=0.3)
    assert detector.human.force[400:6290, 2].max() < -4


@offsets
@pytest.mark.parametrize("ramp", [0.1, 1.5])
def test_easing_off_and_letting_go_point_nowhere_else(offset, ramp):
    scene = Scene(30, offset=offset).hold(2, 10, "up", 14, ramp).hold(2, 22, "up", 5, ramp)
    assert len(assert_nothing_against("up", scene)) == 1


@pytest.mark.parametrize("ramp", [0.1, 1])
def test_a_hold_that_cancels_a_tools_weight_is_no_letting_go(ramp):
    scene = Scene(16, offset=np.array([2, -1, -20])).hold(3, 10, "up", 20, ramp)
    (hold,) = contacts(scene.samples())
    assert (directions([hold]), hold.end) == (["up"], pytest.approx(10 + ramp, abs=0.3))


def test_a_reversal_is_a_new_stroke_and_the_heading_turns_with_it():
    scene = Scene(19).hold(2, 10, "forward", 15, 0.5).hold(10, 16, "backward", 15, 0.5)
    found, _, headings = follow(scene)
    assert [(way, c.goes_on) for way, c in zip(directions(found), found, strict=True)] == [
        ("forward", True),
        ("backward", False),
    ]
    assert found[1].start == pytest.approx(10.25, abs=0.2)
    assert {way for t, way in headings.items() if 2.3 < t < 10.2} == {"forward"}
    assert {way for t, way in headings.items() if 10.65 < t < 16.4} == {"backward"}
    assert {way for t, way in headings.items() if t > 17.2} == {None}


def test_late_braking_is_no_phrase():
    assert Scene(7).hold(2, 3, "up", 20, 0.3).hold(3.6, 3.9, "down", 4, 0.2).heard() == ["up"]


def test_an_equal_push_back_is_no_braking():
    scene = Scene(12).hold(2, 3, "up", 20, 0.3).hold(3.6, 3.9, "down", 4, 0.2)
    scene.hold(7, 8, "left", 20, 0.3).hold(8.5, 9.5, "right", 20, 0.3)
    assert scene.heard() == ["up", "left", "right"]


@pytest.mark.parametrize("arrives", [-1, 2])
def test_a_push_on_top_of_a_resting_hand_is_found(arrives):
    heard = Scene(16).hold(arrives, 13, "down", 6).push(7, "left").heard()
    assert heard == (["down", "left"] if arrives > 0 else ["left"])


@noises
@offsets
@pytest.mark.parametrize("newtons", [4, 10, 100])
def test_a_dead_still_step_becomes_the_bias_and_its_return_is_silent(noise, offset, newtons):
    scene = Scene(50, noise=noise, offset=offset).push(2, "left").load(6, 40, "down", newtons)
    detector = Detector()
    heard = directions(detector.feed(scene.push(12, "forward").push(44, "right").samples()))
    assert heard in (["left", "forward", "right"], ["left", "down", "forward", "right"])
    assert not detector.human.force[1050:1200].any()
    assert not detector.human.force[1500:4400].any()


def test_a_driver_that_is_zeroed_gets_no_phrase():
    scene = Scene(14).push(2, "up").push(10, "left")
    scene.force[scene.during(6, 99)] -= OFFSET
    assert scene.heard() == ["up", "left"]


def test_a_tug_that_takes_a_tool_is_not_named_after_its_weight():
    assert Scene(8).hold(2, 2.4, "up", 8, 0.2).load(2.5, 99, "right", 3).heard() == ["up"]


@offsets
@pytest.mark.parametrize("released", [0.4, 1.5, 3, 12])
def test_letting_go_of_a_lean_that_the_stream_began_under_is_silent(offset, released):
    scene = Scene(released + 9, offset=offset).hold(-1, released, "forward", 10, 0.3)
    found = assert_nothing_against("forward", scene.hold(released + 4, released + 5, "forward", 9))
    assert found[-1].start == pytest.approx(released + 4, abs=0.2)


@offsets
@pytest.mark.parametrize("joined", [0.15, 0.3, 0.5, 0.7, 0.9])
def test_joining_in_mid_push_points_nowhere_else_and_the_next_is_found(offset, joined):
    scene = Scene(7, offset=offset)
    for start in (-joined, 3):
        scene.force[:, 0] += 15 * np.sin(np.pi * (scene.t - start)) * scene.during(start, start + 1)
    assert assert_nothing_against("forward", scene)[-1].start == pytest.approx(3, abs=0.2)


def test_a_stream_that_comes_back_while_a_push_brakes_gives_no_opposite_phrase():
    scene = Scene(14).push(2, "up").hold(7, 8, "left", 20).hold(8, 8.5, "right", 6)
    scene.force[scene.during(5, 8.1)] = np.nan
    assert scene.heard() == ["up"]


@noises
def test_a_push_as_soon_as_the_detector_is_ready_is_found(noise):
    scene, detector = Scene(6, noise=noise).push(1.05, "left"), Detector()
    detector.feed(scene.samples()[:210])
    assert detector.health.ready
    assert directions(detector.feed(scene.samples()[210:])) == ["left"]


@pytest.mark.parametrize("rate_hz", [5, 20, 50, 125, 2000])
@pytest.mark.parametrize("noise", [0, 0.05, 1.0])
def test_any_rate_and_noise_give_the_same_direction(rate_hz, noise):
    scene = Scene(20, rate_hz=rate_hz, noise=noise)
    scene.push(3, "down left").push(8, "forward", "smoothly").push(14, "right", "sharply")
    assert scene.heard() == ["down left", "forward", "right"]


@pytest.mark.parametrize("offset", [OFFSET, 0.2])
def test_a_coarsely_quantised_sensor_is_quiet_at_rest(offset):
    scene = Scene(40, rate_hz=50, noise=0.15, offset=offset).push(30, "up")
    assert scene.heard(force=np.round(scene.force * 2) / 2) == ["up"]


def test_noise_that_sets_in_later_gets_no_phrase():
    scene = Scene(40, rate_hz=50, noise=0.05).push(30, "left")
    scene.force += scene.rng.normal(0, 1, scene.force.shape) * scene.during(10, 35)[:, None]
    assert scene.heard() == ["left"]


@pytest.mark.parametrize("seconds", [0.2, 0.5, 2])
def test_noise_as_slow_as_a_push_gets_no_phrase(seconds):
    assert wandering(Scene(60), 0.5, seconds).push(50, "left").heard() == ["left"]


def test_a_push_of_two_newtons_is_found():
    (faint,) = contacts(Scene(8).hold(3, 4, "left", 2, sway=0).samples())
    np.testing.assert_allclose(faint.impulse, [0, 2, 0], atol=0.2)


@pytest.mark.parametrize(("ramp", "lever"), [(0.005, 0), (0.1, 0), (1, 0), (0.1, 0.2)])
def test_the_wrench_shows_within_two_frames_of_passing_five_newtons(ramp, lever):
    scene, detector = Scene(5).hold(3, 9, "left", 10, ramp), Detector()
    detector.feed(scene.samples(torque=np.cross([0, 0, lever], scene.force)))
    assert detector.human.stamp[detector.human.force.any(axis=1)][0] < 3 + ramp / 2 + 0.08


@pytest.mark.parametrize("seconds", [0.02, 0.05, 0.1])
@pytest.mark.parametrize("starts", [[3], [3, 3.25]], ids=["tap", "double tap"])
def test_taps_are_one_contact(seconds, starts):
    scene = Scene(6, rate_hz=500)
    for start in starts:
        scene.hold(start, start + seconds / 2, "down", 15, ramp=seconds / 2, sway=0)
    (taps,) = contacts(scene.samples())
    assert taps.impulse[2] == pytest.approx(-7.5 * seconds * len(starts), abs=0.05)


@pytest.mark.parametrize("hz", [3, 6])
def test_a_shake_is_one_contact(hz):
    scene = Scene(8)
    scene.force[:, 1] += 20 * np.sin(2 * np.pi * hz * scene.t) * scene.during(3, 5)
    (shake,) = contacts(scene.samples())
    assert (shake.start, shake.end) == pytest.approx((3, 5), abs=0.2)


@pytest.mark.parametrize("newton_metres", [0.6, 4])
def test_a_twist_with_no_force_is_a_contact(newton_metres):
    torque = Scene(9, noise=0.005, offset=0.4).hold(3, 7, "up", newton_metres).force
    (twist,) = contacts(Scene(9).samples(torque=torque))
    assert twist.torque[:, 2].mean() == pytest.approx(newton_metres, rel=0.15)
