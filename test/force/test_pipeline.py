"""Properties of the pipeline as a whole, and what it offers a running node."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from force_language import load_model
from force_language.contacts import ContactSettings, Detector
from force_language.pipeline import Pipeline
from force_language.samples import Samples
from force_language.simulation.streams import EPOCH, random_phrases, simulate_stream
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


@given(seeds, st.lists(st.integers(1, 400), min_size=1, max_size=5))
def test_any_chunking_gives_the_same_contacts(seed, sizes):
    samples, detector, found, first = eventful(seed), Detector(), [], 0
    for size in cycle([0, *sizes]):
        found += detector.feed(samples[first : first + size])
        if (first := first + size) >= len(samples):
            break
    assert_same(found + detector.finish(), contacts(samples, len(samples)))


def test_single_samples_give_the_same_phrases_as_one_chunk():
    asked = random_phrases(6, seed=3)
    samples, model = simulate_stream(asked, seed=3, noise=0.25).samples, load_model()

    def phrases(size):
        pipeline = Pipeline(model)
        return [said.description for part in samples.chunks(size) for said in pipeline.feed(part)]

    one_by_one, at_once = phrases(1), phrases(len(samples))
    assert [said.phrase for said in one_by_one] == [said.phrase for said in at_once]
    assert [said.direction for said in at_once] == [phrase.direction for phrase in asked]


@given(seeds)
def test_a_rotated_push_gives_the_rotated_force(seed):
    samples = simulate_stream(random_phrases(4, seed), seed, noise=0.25).samples
    turn = Rotation.random(random_state=seed).as_matrix()
    upright, turned = contacts(samples), contacts(replace(samples, force=samples.force @ turn.T))
    assert len(upright) == 4
    expected = [turn @ contact.impulse for contact in upright]
    np.testing.assert_allclose([contact.impulse for contact in turned], expected, atol=0.3)


def test_a_quarter_turn_of_the_sensor_turns_the_words():
    scene = Scene(12).push(2, "forward").push(7, "left up")
    turned = scene.samples(force=scene.force[:, [1, 0, 2]] * [-1, 1, 1])
    said = Pipeline(load_model()).feed(turned)
    assert [each.description.direction for each in said] == ["left", "backward up"]


def test_the_two_legs_of_a_gentle_push_are_one_contact():
    assert Scene(8).hold(2, 3, "down", 6).hold(3.5, 4.5, "left", 6).heard() == ["down left"]


def test_late_braking_is_no_phrase_but_a_second_push_is():
    scene = Scene(12).hold(2, 3, "up", 20).hold(3.6, 4, "down", 5)
    assert scene.hold(7, 8, "left", 20).hold(8.6, 9.6, "right", 20).heard() == [
        "up",
        "left",
        "right",
    ]


def test_a_push_right_after_a_long_press_is_no_aftermath():
    scene = Scene(20).push(3, "left").hold(7, 15, "up", 20).push(15.8, "down")
    assert scene.heard() == ["left", "up", "down"]


def test_the_heading_is_there_while_the_push_lasts_and_only_then():
    detector, seen = Detector(), {}
    for part in Scene(6).push(2, "down right").samples().chunks(4):
        detector.feed(part)
        if heading := detector.heading:
            seen[part.received[-1] - EPOCH] = heading.direction
    assert set(seen.values()) == {"down right"}
    assert 2 < min(seen) < 2.25
    assert 3.5 < max(seen) < 4.5


@pytest.mark.parametrize("newtons", [2, 5])
def test_on_top_of_a_trot_the_heading_comes_late_rather_than_wrong(newtons):
    detector, seen = Detector(), set()
    for part in Scene(12).trot(0, 12, newtons).push(7, "left").samples().chunks(8):
        detector.feed(part)
        if heading := detector.heading:
            seen.add(np.argmax(heading.unit))
    assert seen == {1}


def test_a_corrupt_sample_does_not_turn_the_heading():
    scene, detector = Scene(2.8).push(2, "left"), Detector()
    scene.force[480, 2] = 5000
    detector.feed(scene.samples())
    assert detector.heading.direction == "left"


def test_due_in_says_when_the_phrase_can_come():
    detector, promised = Detector(), []
    for part in Scene(5, rate_hz=1000).hold(1, 2, "up", 20).samples().chunks(5):
        now = part.received[-1] - EPOCH
        if detector.feed(part):
            break
        promised.append(now + detector.due_in)
    assert promised[0] == np.inf
    assert max(due for due in promised if due < np.inf) == pytest.approx(now, abs=0.006)
    assert now == pytest.approx(2.3, abs=0.05)


def test_tare_makes_the_present_force_rest():
    samples, detector = Scene(9).hold(2, 99, "up", 10).push(5, "left").samples(), Detector()
    assert detector.feed(samples[:600]) == []
    np.testing.assert_allclose(detector.force, [0, 0, 10], atol=0.3)
    detector.tare()
    assert directions(detector.feed(samples[600:])) == ["left"]
    np.testing.assert_allclose(detector.health.rest - OFFSET, [0, 0, 10], atol=0.1)


def test_settings_change_in_mid_push_without_losing_rest():
    samples, detector = Scene(10).hold(2, 3, "up", 10).hold(6, 8, "left", 3).samples(), Detector()
    detector.feed(samples[:500])
    detector.configure(ContactSettings(threshold=5))
    assert directions(detector.feed(samples[500:])) == ["up"]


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
    detector.feed(Scene(20, rate_hz=50, noise=1.0).samples())
    health = detector.health
    assert (health.rate_hz, health.samples, health.in_contact) == (pytest.approx(50), 1000, False)
    assert health.noise == pytest.approx(np.sqrt(3 / 2), rel=0.2)
    assert health.threshold > ContactSettings().threshold
    np.testing.assert_allclose(health.rest, OFFSET, atol=0.3)


def test_memory_does_not_grow_with_the_stream():
    scene, detector, held = Scene(30).push(3, "up").hold(8, 26, "left", 9), Detector(), []
    tracemalloc.start()
    for lap in range(12):
        t = 30 * lap + scene.t
        detector.feed(Samples(t, t, scene.force))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[3] + 50_000


def test_the_pipeline_loads_no_heavy_library():
    code = "import sys, force_language.pipeline; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pandas", "torch"} & set(loaded)


@pytest.mark.parametrize("lost", [(0, 3.1), (1.8, 3.4), (0.5, 3.4), (3.4, 9)])
def test_a_push_that_lacks_its_start_or_its_end_gets_a_direction_and_no_adverb(lost):
    scene = Scene(9)
    scene.force[:, 0] += 15 * np.sin(np.pi * (scene.t - 3)) * scene.during(3, 4)
    kept = ~scene.during(*lost)
    pipeline = Pipeline(load_model())
    samples = Samples(scene.t[kept], scene.t[kept], scene.force[kept])
    (said,) = pipeline.feed(samples) + pipeline.finish()
    assert (said.description.phrase, said.contact.cut_short) == ("forward", True)
