"""Broken clocks and broken links."""

from dataclasses import replace

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.samples import Samples
from force_language.simulation.streams import EPOCH
from support.streams import Scene, assert_same, contacts, directions

SCENE = Scene(16).push(2, "forward").push(6, "down left", "softly").push(12, "up", "sharply")
T = SCENE.t
JITTER = np.random.default_rng(1).uniform(-0.01, 0.01, len(T))
STAMPS = {
    "zero": 0 * T,
    "NaN": np.nan * T,
    "frozen": 0 * T + EPOCH,
    "from zero": T,
    "years off": T + 1520,
    "stepping back": EPOCH + T + JITTER,
    "in bursts": EPOCH + np.floor(T * 20) / 20,
    "whole seconds": EPOCH + np.floor(T),
    "now and then zero": np.where(np.arange(len(T)) % 97 == 50, 0, EPOCH + T),
    "one wild": np.where(np.arange(len(T)) == 500, 2 * EPOCH, EPOCH + T),
    "one far too early": np.where(np.arange(len(T)) == 500, 12.0, EPOCH + T),
    "set forward in mid-push": T + 100 + EPOCH * (T > 2.5),
    "set back in mid-push": EPOCH + T - 3 * (T > 6.5),
    "set far back in mid-push": EPOCH + T - 3600 * (T > 6.5),
    "pausing": EPOCH + np.where((T > 5) & (T < 10), 5, T),
}


@pytest.mark.parametrize("chunk", [7, 5000])
@pytest.mark.parametrize("fault", STAMPS)
def test_bad_stamps_give_the_phrases_of_clean_ones(fault, chunk):
    found = contacts(SCENE.samples(stamp=STAMPS[fault]), chunk)
    assert_same(found, contacts(SCENE.samples()), seconds=0.13, newton_seconds=0.3)


def test_zero_stamps_received_in_batches_give_the_same_phrases():
    found = contacts(SCENE.samples(stamp=0 * T, received=EPOCH + np.ceil(T * 25) / 25))
    assert_same(found, contacts(SCENE.samples()), seconds=0.13, newton_seconds=0.3)


@pytest.mark.parametrize("fault", ["from zero", "stepping back", "in bursts"])
@pytest.mark.parametrize(
    "received", [T / 10, T * 2, T + 30 * (T > 2.51)], ids=["10x", "slow", "paused"]
)
def test_how_a_bag_is_replayed_changes_nothing(fault, received):
    recorded = SCENE.samples(stamp=STAMPS[fault])
    assert_same(contacts(replace(recorded, received=received)), contacts(recorded))


@pytest.mark.parametrize("simulated_time", [False, True])
@pytest.mark.parametrize("first_stamp", [0, EPOCH])
def test_every_lap_of_a_looped_bag_gives_the_same_phrases(simulated_time, first_stamp):
    lap = SCENE.samples(stamp=first_stamp + T, force=SCENE.force + np.outer(T, [0.15, 0, 0]))
    laps = [
        replace(lap, received=lap.received + (0 if simulated_time else 16.3 * n)) for n in range(3)
    ]
    found, once = contacts(Samples.join(laps)), contacts(lap)
    assert directions(found) == 3 * directions(once)
    np.testing.assert_allclose([c.impulse for c in found], 3 * [c.impulse for c in once], atol=0.2)
    assert np.all(np.diff([contact.start for contact in found]) > 0)


def test_a_contact_can_be_stamped_on_the_receive_clock():
    first, *_ = contacts(SCENE.samples(stamp=T + 1520, received=T / 10 + 500))
    assert first.start == pytest.approx(2, abs=0.1)
    expected = 500 + np.array([first.start, first.end]) / 10
    assert (first.start_received, first.end_received) == pytest.approx(expected, abs=1e-3)


def only(samples, kept):
    return Samples(samples.stamp[kept], samples.received[kept], samples.force[kept])


def test_a_tenth_of_the_packets_may_be_lost():
    found = contacts(only(SCENE.samples(), np.random.default_rng(0).random(len(T)) > 0.1))
    assert_same(found, contacts(SCENE.samples()), seconds=0.1, newton_seconds=0.1)


def test_a_link_that_drops_in_mid_push_cuts_it_short_and_the_next_is_right():
    scene = Scene(24).push(3, "forward").push(17, "left")
    cut, whole = contacts(only(scene.samples(), ~scene.during(3.6, 13.6)))
    assert directions([cut, whole]) == ["forward", "left"]
    assert (cut.cut_short, whole.cut_short) == (True, False)
    assert (cut.end, whole.start) == pytest.approx((3.6, 17), abs=0.1)


def test_a_sensor_that_comes_back_with_another_offset_gets_no_phrase():
    scene = Scene(50).push(2, "up").load(8, 99, "forward", 9).push(40, "left")
    assert directions(contacts(only(scene.samples(), ~scene.during(6, 16)))) == ["up", "left"]


def test_a_stream_that_stops_in_mid_push_is_cut_short_and_said_once():
    samples, detector = SCENE.samples(), Detector()
    assert detector.feed(samples[:520]) == []
    (cut,) = detector.finish()
    assert (cut.cut_short, directions([cut])) == (True, ["forward"])
    assert detector.finish() == []
    assert directions(detector.feed(samples[520:])) == ["down left", "up"]


def test_a_stream_that_stops_just_after_a_push_did_not_cut_it():
    (whole,) = contacts(Scene(3.25).hold(2, 3, "up", 9).samples())
    assert not whole.cut_short


def test_time_that_stands_still_is_reported_once(caplog):
    still = Samples(np.zeros(200_000), np.zeros(200_000), np.ones((200_000, 3)))
    assert contacts(Samples.join([still, still]), chunk=50_000) == []
    assert [record.message[:17] for record in caplog.records] == ["time stands still"]
