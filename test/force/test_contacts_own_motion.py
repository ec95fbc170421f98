"""What the robot does to its own sensor gets no phrase."""

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.simulation.streams import EPOCH
from support.streams import Scene, directions


@pytest.mark.parametrize("start", [0, 5])
@pytest.mark.parametrize("hz", [1.5, 2, 3])
@pytest.mark.parametrize("newtons", [1, 5, 10])
def test_a_trot_gets_no_phrase(start, hz, newtons):
    assert Scene(30).trot(start, 25.1, newtons, hz).heard() == []


@pytest.mark.parametrize("start", [0, 5])
@pytest.mark.parametrize("hz", [1.5, 2, 3])
@pytest.mark.parametrize("newtons", [2, 5])
def test_a_push_on_top_of_a_trot_is_found(start, hz, newtons):
    scene = Scene(40).trot(start, 30, newtons, hz)
    scene.push(9, "left").push(15, "up", "smoothly").push(35, "backward", "slightly")
    assert scene.heard() == ["left", "up", "backward"]


def test_a_push_as_the_trot_begins_is_found():
    assert Scene(20).trot(5, 20, 4).push(5.5, "left").heard() == ["left"]


@pytest.mark.parametrize("hz", [2, 5])
def test_a_base_that_rocks_as_it_stops_gets_no_phrase(hz):
    scene = Scene(9)
    since = np.maximum(scene.t - 3, 0)
    scene.force[:, 0] += 4 * np.sin(2 * np.pi * hz * since) * np.exp(-since / 0.4)
    assert scene.heard() == []


@pytest.mark.parametrize("hz", [0.7, 1.2])
def test_a_push_on_a_swinging_tool_is_found(hz):
    scene = Scene(20)
    scene.force[:, 0] += 3 * np.sin(2 * np.pi * hz * scene.t)
    assert scene.push(8, "left").push(14, "up").heard() == ["left", "up"]


def drive(scene, acceleration, lag):
    """Feeds the scene with 50 Hz odometry that trails it."""
    speed = np.cumsum(acceleration) / scene.rate_hz
    detector, found = Detector(), []
    for part in scene.samples().chunks(scene.rate_hz // 50):
        now = part.received[-1]
        detector.moving(now, np.array([np.interp(now - EPOCH - lag, scene.t, speed), 0, 0]))
        found += detector.feed(part)
    return directions(found)


@pytest.mark.parametrize("lag", [0, 0.15])
def test_a_base_that_starts_and_brakes_is_told_from_a_push_by_its_odometry(lag):
    scene = Scene(16).push(6, "backward")
    acceleration = 1.0 * scene.during(2, 3) - 2.5 * scene.during(11, 11.4)
    scene.force[:, 0] -= 3 * acceleration
    assert scene.heard() == ["backward", "backward", "forward"]
    assert drive(scene, acceleration, lag) == ["backward"]


def test_a_base_that_yields_to_a_push_still_hears_it():
    scene = Scene(8, offset=0).push(3, "forward")
    assert drive(scene, scene.force[:, 0] / 20, lag=0.05) == ["forward"]


@pytest.mark.parametrize(("newtons", "seconds"), [(40, 0.6), (40, 2), (5, 1.5)])
def test_a_person_who_resists_a_starting_base_is_not_taken_for_inertia(newtons, seconds):
    scene = Scene(8).hold(3, 3 + seconds, "backward", newtons)
    assert drive(scene, 0.8 * scene.during(3, 3.6), lag=0.05) == ["backward"]


def test_a_contact_that_overlaps_a_muted_moment_is_dropped_whole():
    scene = Scene(14).hold(3, 5, "up", 10).push(9, "left")
    detector, found = Detector(), []
    for part in scene.samples().chunks(10):
        now = part.received[0] - EPOCH
        detector.muted = 2.9 < now < 4
        found += detector.feed(part)
        assert detector.heading is None or now >= 9
        assert not (detector.muted and detector.force.any())
    assert directions(found) == ["left"]
