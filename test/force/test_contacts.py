"""Properties of the detector as a whole, and what it offers a running node."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from force_language.contacts import ContactSettings, Detector
from force_language.samples import Samples
from force_language.simulation.streams import EPOCH, random_phrases
from support.streams import OFFSET, Scene, assert_same, contacts, directions

seeds = st.integers(0, 10_000)


def eventful(seed):
    """Random pushes, presses, steps, shakes, dropouts and clock faults, overlapping at will."""
    rng = np.random.default_rng(seed)
    scene = Scene(
        40, rate_hz=rng.choice([20, 50, 100, 333]), noise=rng.choice([0.05, 1]), seed=seed
    )
    for phrase in random_phrases(5, seed):
        scene.push(rng.uniform(0, 39), phrase.direction, phrase.modifier)
    scene.hold(*np.sort(rng.uniform(0, 50, 2)), "up", rng.uniform(0, 9))
    scene.trot(*np.sort(rng.uniform(0, 50, 2)), rng.choice([0, 2, 6]))
    stamp = EPOCH + scene.t + rng.choice([0, 0.004]) * rng.normal(size=len(scene.t))
    spans = [scene.during(start, start + rng.uniform(0, 3)) for start in rng.uniform(0, 60, 4)]
    scene.force[spans[0]], scene.force[spans[1]], stamp[spans[2]] = np.nan, 0, 0
    stamp[spans[3]] -= 100
    return scene.samples(stamp=stamp, torque=scene.force / 10)


@settings(max_examples=6)
@given(seeds, st.lists(st.integers(1, 400), min_size=2, max_size=5))
def test_any_chunking_gives_the_same_contacts_and_wrench(seed, sizes):
    samples, detector, found, wrenches, first = eventful(seed), Detector(), [], [], 0
    for size in cycle([0, *sizes]):
        found += detector.feed(samples[first : first + size])
        wrenches.append(detector.human.force)
        if (first := first + size) >= len(samples):
            break
    at_once = Detector()
    assert_same(found, at_once.feed(samples))
    np.testing.assert_allclose(np.vstack(wrenches), at_once.human.force, atol=1e-3)


@settings(max_examples=10)
@given(seeds)
def test_a_turned_sensor_gives_the_same_contacts(seed):
    samples, turn = eventful(seed), Rotation.random(random_state=seed).as_matrix()
    upright = contacts(samples)
    turned = contacts(replace(samples, force=samples.force @ turn, torque=samples.torque @ turn))
    assert [(c.start, c.end) for c in turned] == [(c.start, c.end) for c in upright]
    for one, other in zip(upright, turned, strict=True):
        np.testing.assert_allclose(one.force @ turn, other.force, atol=1e-3)


def test_the_heading_is_there_while_the_push_lasts_and_only_then():
    detector, seen = Detector(), {}
    for part in Scene(6).push(2, "down right").samples().chunks(4):
        detector.feed(part)
        if heading := detector.heading:
            seen[part.received[-1] - EPOCH] = heading.direction
    assert set(seen.values()) == {"down right"}
    assert 2 < min(seen) < 2.25
    assert 3.5 < max(seen) < 4.8


def test_a_corrupt_sample_does_not_turn_the_heading():
    scene, detector = Scene(2.8).push(2, "left"), Detector()
    scene.force[480, 2] = 5000
    detector.feed(scene.samples())
    assert detector.heading.direction == "left"


def test_the_wrench_is_the_persons_while_they_press_and_exactly_zero_otherwise():
    scene, detector = Scene(9).hold(3, 6, "left", 10), Detector()
    detector.feed(scene.samples(torque=np.cross([0, 0, 0.2], scene.force)))
    human = detector.human
    held = (human.stamp > 3.25) & (human.stamp < 6)
    truth = np.interp(human.stamp[held], scene.t, scene.force[:, 1] - OFFSET[1])
    np.testing.assert_allclose(human.force[held, 1], truth, atol=0.4)
    np.testing.assert_allclose(human.torque, np.cross([0, 0, 0.2], human.force), atol=1e-6)
    assert not human.force[(human.stamp < 3) | (human.stamp > 6.2)].any()
    np.testing.assert_allclose(detector.readings.force[:200].mean(axis=0), OFFSET, atol=0.05)


def test_the_newest_sample_is_there_at_once():
    samples, detector = Scene(4, rate_hz=1000).hold(2, 9, "up", 10).samples(), Detector()
    detector.feed(samples[:3000])
    for sample in samples[3000:3050].chunks(1):
        detector.feed(sample)
        assert detector.newest.received == sample.received
        np.testing.assert_allclose(detector.force, sample.force[0] - detector.health.bias)


def test_tare_makes_the_present_force_the_bias():
    samples, detector = Scene(9).load(2, 99, "up", 10).push(5, "left").samples(), Detector()
    assert detector.feed(samples[:600]) == []
    np.testing.assert_allclose(detector.force, [0, 0, 10], atol=0.3)
    detector.tare()
    assert directions(detector.feed(samples[600:])) == ["left"]
    np.testing.assert_allclose(detector.health.bias - OFFSET, [0, 0, 10], atol=0.1)


def test_settings_change_in_mid_push_without_losing_the_bias():
    samples, detector = Scene(10).hold(2, 3, "up", 10).hold(6, 8, "left", 3).samples(), Detector()
    detector.feed(samples[:500])
    detector.configure(ContactSettings(threshold=5))
    assert directions(detector.feed(samples[500:])) == ["up"]


def test_a_lower_threshold_hears_a_lighter_touch():
    samples = Scene(6, noise=0.02).hold(2, 3, "left", 0.5).samples()
    assert contacts(samples) == []
    assert directions(contacts(samples, settings=ContactSettings(threshold=0.2))) == ["left"]


def test_min_impulse_silences_a_tap():
    samples = Scene(8).hold(2, 2.03, "up", 10, ramp=0.02).push(4, "left").samples()
    assert directions(contacts(samples)) == ["up", "left"]
    assert directions(contacts(samples, settings=ContactSettings(min_impulse=0.5))) == ["left"]


@pytest.mark.parametrize(("quiet_time", "pause_time"), [(0.08, 0.08), (1.2, 1.2), (2, 1)])
def test_the_waits_bound_when_a_contact_ends(quiet_time, pause_time):
    detector = Detector(ContactSettings(quiet_time=quiet_time, pause_time=pause_time))
    parts = Scene(7).hold(2, 3, "up", 6, ramp=0.01).samples().chunks(4)
    said_at = next(part.received[-1] - EPOCH for part in parts if detector.feed(part))
    assert said_at == pytest.approx(3 + quiet_time, abs=0.1)


def test_settle_time_ends_a_hold_and_letting_go_is_then_silent():
    samples = Scene(20).hold(3, 12, "up", 10).samples()
    (hold,) = contacts(samples, settings=ContactSettings(settle_time=4))
    assert (hold.end, hold.cut_short) == (pytest.approx(7, abs=0.2), False)


def test_a_change_of_frame_is_no_push():
    before, after = Scene(5).push(1, "up"), Scene(20, offset=-OFFSET).push(2, "left")
    detector = Detector()
    found = detector.feed(before.samples(frame="tool"))
    found += detector.feed(after.samples(frame="base", stamp=EPOCH + 5 + after.t))
    assert [contact.frame for contact in found] == ["tool", "base"]
    assert directions(found) == ["up", "left"]


def test_health_reports_the_sensor():
    detector = Detector()
    assert not detector.health.ready
    detector.feed(Scene(20, rate_hz=100, noise=1.0).samples())
    health = detector.health
    assert (health.rate_hz, health.samples, health.in_contact) == (pytest.approx(100), 2000, False)
    assert health.noise == pytest.approx(np.sqrt(3), rel=0.3)
    np.testing.assert_allclose(health.bias, OFFSET, atol=0.3)


def test_memory_does_not_grow_with_the_stream():
    scene, detector, held = Scene(30).push(3, "up").hold(8, 26, "left", 9), Detector(), []
    tracemalloc.start()
    for lap in range(6):
        t = 30 * lap + scene.t
        detector.feed(Samples(t, t, scene.force))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[2] + 50_000


def test_the_detector_loads_no_heavy_library():
    code = "import sys, force_language.contacts as c; c.Detector(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pandas", "torch"} & set(loaded)
