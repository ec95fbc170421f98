"""A stream may begin, or be tared, at any moment of a push. That push may be lost, and no other."""

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.recordings import open_recording
from force_language.samples import Samples
from force_language.simulation.streams import lay_out, random_phrases, simulate_push
from force_language.training.dataset import load_dataset
from force_language.vocabulary import unit_vector
from support.data import real_data
from support.streams import Scene, contacts, directions, wandering

FORWARD = unit_vector("forward")
sensors = pytest.mark.parametrize(("offset", "noise"), [(0, 0.1), (25, 0), (25, 0.25), (25, 1)])


def swell(newtons, seconds):
    return np.outer(newtons * np.sin(np.linspace(0, np.pi, round(100 * seconds))), FORWARD)


def joinings(pushes, seed=0, moments=12, **sensor):
    """For each moment in the first push: the contacts that overlap each push, and all of them."""
    stream = lay_out(pushes, seed, **sensor)
    for joined in np.linspace(*stream.spans[0], moments):
        found = contacts(stream.samples[round(100 * joined) :], chunk=5000)
        spans = np.array(stream.spans) - joined
        yield [[c for c in found if c.start < end and c.end > start] for start, end in spans], found


def assert_only_the_first_is_lost(pushes, seed=0, **options):
    for each, found in joinings(pushes, seed, **options):
        assert len(each[0]) <= 1
        assert [len(own) for own in each[1:]] == [1] * (len(pushes) - 1)
        assert sum(map(len, each)) == len(found)
        for own, push in zip(each, pushes, strict=True):
            assert all(cosine(contact.impulse, push.sum(axis=0)) > 0.9 for contact in own)


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@sensors
@pytest.mark.parametrize("peaks", [(15, 15, 15), (15, 20, 11), (6, 6, 6)])
@pytest.mark.parametrize("seconds", [1, 2.5])
def test_half_sines_joined_at_any_moment(seconds, peaks, offset, noise):
    pushes = [swell(peak, seconds) for peak in peaks]
    assert_only_the_first_is_lost(pushes, moments=21, offset=offset, noise=noise)


@sensors
def test_equal_level_presses_joined_at_any_moment(offset, noise):
    press = np.minimum(swell(100, 1.4), 12)
    assert_only_the_first_is_lost(3 * [press], offset=offset, noise=noise)


@pytest.mark.parametrize("equal", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_simulated_pushes_joined_at_any_moment(seed, equal):
    rng = np.random.default_rng(seed)
    pushes = [simulate_push(phrase, rng) for phrase in random_phrases(3, seed)]
    assert_only_the_first_is_lost(3 * pushes[:1] if equal else pushes, seed, noise=0.25)


@pytest.mark.parametrize("equal", [True, False])
def test_real_pushes_joined_at_any_moment_give_no_phrase_against_the_force(equal):
    real = [trial.force for trial in load_dataset(real_data("pushes"))]
    heard = []
    for seed in range(0, len(real) - 2, 8):
        pushes = 3 * [real[seed]] if equal else real[seed : seed + 3]
        for each, found in joinings(pushes, seed, moments=6, noise=0.25):
            assert sum(map(len, each)) == len(found)
            for own, push in zip(each, pushes, strict=True):
                assert all(cosine(contact.impulse, push.sum(axis=0)) > 0 for contact in own)
            heard += [len(own) == 1 for own in each[1:]]
    assert np.mean(heard) >= 0.97


def test_the_iiwa_bag_joined_at_any_moment_gives_no_press_the_wrong_way():
    samples = Samples.join(list(open_recording(real_data("recordings") / "iiwa_stamps_jitter.bag")))
    presses = contacts(samples, len(samples))
    for first in range(0, len(samples), len(samples) // 60):
        joined = samples.stamp[first] - samples.stamp[0]
        for contact in contacts(samples[first:], len(samples)):
            press = next(press for press in presses if press.end > joined + contact.start)
            assert directions([contact]) == directions([press])


@pytest.mark.parametrize("direction", ["forward", "left", "down"])
@pytest.mark.parametrize("released", [0.5, 1.5, 3, 7, 12])
def test_a_lean_is_not_proved_rest_by_a_push_that_reaches_it(released, direction):
    scene = Scene(released + 14).hold(-1, released, direction, 6)
    for start in (released + 3, released + 9):
        scene.hold(start, start + 0.8, direction, 6, ramp=0.3)
    assert scene.heard() == [direction, direction]


def test_rest_outranks_a_less_steady_hand_as_soon_as_it_holds_still():
    scene = Scene(7, noise=0.02).hold(-1, 4, "left", 10)
    wandering(scene, 0.2, 0.1, until=4)
    detector = Detector()
    assert detector.feed(scene.samples()) == []
    np.testing.assert_allclose(detector.health.rest, scene.force[-1], atol=0.1)


@pytest.mark.parametrize("tared", np.linspace(3, 4, 11))
def test_a_tare_in_mid_push_gives_no_opposite_phrase_or_heading(tared):
    scene, detector, found = Scene(12, rate_hz=100), Detector(), []
    for start in (300, 600, 900):
        scene.force[start : start + 100] += swell(15, 1)
    detector.feed(scene.samples()[: round(100 * tared)])
    detector.tare()
    for part in scene.samples()[round(100 * tared) :].chunks(8):
        found += detector.feed(part)
        assert not detector.heading or detector.heading.direction == "forward"
    assert directions(found) in (2 * ["forward"], 3 * ["forward"])


@sensors
@pytest.mark.parametrize("push", [swell(5, 0.5), np.minimum(swell(100, 3), 8)])
def test_a_push_as_soon_as_the_detector_is_ready_gets_its_phrase(push, offset, noise):
    scene, detector = Scene(12, rate_hz=100, noise=noise, offset=offset), Detector()
    now = 0
    while not detector.health.ready:
        detector.feed(scene.samples()[now : now + 4])
        now += 4
        assert now < 300
    scene.force[now : now + len(push)] += push
    assert directions(detector.feed(scene.samples()[now:])) == ["forward"]


@pytest.mark.parametrize("seconds", [0.5, 1, 1.5, 2.5, 3.2])
def test_a_stream_that_begins_at_a_crest_and_soon_stops_gives_no_phrase(seconds):
    scene = Scene(seconds, rate_hz=100)
    scene.force[:, 0] += 15 * np.abs(np.cos(np.pi * scene.t)) * ((scene.t + 0.5) % 3 < 1)
    assert "backward" not in scene.heard()


def test_a_stream_that_comes_back_while_a_push_brakes_gives_no_opposite_phrase():
    scene = Scene(14).push(2, "up").hold(7, 8, "left", 20).hold(8, 8.5, "right", 6)
    kept = ~scene.during(5, 8.1)
    found = contacts(Samples(scene.t[kept], scene.t[kept], scene.force[kept]))
    assert directions(found) == ["up"]


def test_one_push_with_no_rest_around_it_is_found_on_a_tared_sensor():
    scene = Scene(1.5, rate_hz=100, offset=0, noise=0)
    assert scene.heard(force=swell(12, 1.5)) == ["forward"]
