"""Samples that are no readings."""

import numpy as np
import pytest

from force_language.contacts import Detector
from support.streams import Scene, assert_same, contacts, directions


def two_pushes():
    return Scene(20).push(3, "forward", "smoothly").push(15, "left")


@pytest.mark.parametrize("value", [np.nan, -np.inf, 3.4e38])
@pytest.mark.parametrize("span", [(0, 0.1), (0.05, 0.06), (3.5, 3.52), (3.5, 4.5), (8, 12)])
def test_bad_values_are_dropped_with_one_warning(value, span, caplog):
    scene, detector = two_pushes(), Detector()
    scene.force[scene.during(*span), 1 if span[0] else slice(3)] = value
    found = [contact for part in scene.samples().chunks(50) for contact in detector.feed(part)]
    assert directions(found) == ["forward", "left"]
    assert_same(found[1:], contacts(two_pushes().samples())[1:], 0.2, 0.2)
    assert detector.health.dropped == scene.during(*span).sum()
    assert len(caplog.records) == 1


def test_nothing_but_nan_gives_nothing():
    scene = Scene(3)
    assert scene.heard(force=scene.force * np.nan) == []


@pytest.mark.parametrize("rate_hz", [20, 50, 1000])
@pytest.mark.parametrize("moment", [0, 1.5, 3.5])
def test_one_wild_reading_is_no_push_and_spoils_none(rate_hz, moment):
    scene = Scene(10, rate_hz=rate_hz).push(3, "forward")
    scene.force[round(moment * rate_hz), 2] = 30_000
    assert scene.heard() == ["forward"]


@pytest.mark.parametrize("span", [(0, 1), (1, 1.2), (3.5, 3.9), (7, 8), (7, 12), (4.2, 11)])
def test_zeros_at_a_singularity_are_no_push(span):
    scene = two_pushes()
    scene.force[scene.during(*span)] = 0
    assert scene.heard() == ["forward", "left"]


def test_zeros_are_rest_on_a_sensor_with_a_dead_band():
    scene = Scene(12, offset=0).push(2, "up").push(7, "left")
    assert scene.heard(force=scene.force * (np.abs(scene.force) > 0.8)) == ["up", "left"]


def test_torque_comes_without_its_offset():
    scene = Scene(8).push(3, "forward")
    (contact,) = contacts(scene.samples(torque=0.1 * scene.force))
    np.testing.assert_allclose(contact.torque, 0.1 * contact.force, atol=1e-6)


@pytest.mark.parametrize("chunk", [1, 5000])
def test_an_axis_that_is_always_nan_leaves_the_others_working(chunk, caplog):
    scene = Scene(9, rate_hz=50).push(2, "forward").push(6, "up")
    scene.force[:, 1] = np.nan
    found = contacts(scene.samples(torque=0.1 * scene.force), chunk)
    assert directions(found) == ["forward", "up"]
    assert not found[0].force[:, 1].any()
    assert found[0].torque[:, 0].max() > 1
    assert not caplog.records


def test_a_bad_torque_sample_is_no_twist():
    scene = Scene(8)
    torque = 0.1 * scene.force
    torque[scene.during(3, 4)] = np.nan
    assert scene.heard(torque=torque) == []


def test_a_sensor_without_torque_axes_still_gives_its_force():
    scene = Scene(8).push(3, "forward")
    (contact,) = contacts(scene.samples(torque=np.nan * scene.force))
    assert (directions([contact]), contact.torque) == (["forward"], None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("span", [(0.1, 1.1), (9, 10)])
@pytest.mark.parametrize("rate_hz", [50, 500])
def test_a_second_of_nan_between_two_noisy_samples_is_no_push(rate_hz, span, seed):
    scene = Scene(16, rate_hz=rate_hz, noise=1, seed=seed).push(12, "left")
    scene.force[scene.during(*span)] = np.nan
    assert scene.heard() == ["left"]


@pytest.mark.parametrize("seed", range(4))
def test_zeros_after_a_noisy_sample_are_no_push(seed):
    scene = Scene(16, rate_hz=50, noise=1, seed=seed).push(12, "left")
    scene.force[scene.during(7, 8.2)] = 0
    assert scene.heard() == ["left"]


def test_a_press_is_found_though_samples_are_half_a_second_apart():
    assert Scene(30, rate_hz=2).hold(15, 17, "up", 10).heard() == ["up"]
