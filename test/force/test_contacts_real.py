"""Real pushes, and recordings from other labs."""

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.recordings import open_recording
from force_language.samples import Samples
from force_language.simulation.streams import lay_out
from force_language.training.dataset import load_dataset
from force_language.vocabulary import nearest_direction
from support.data import real_data
from support.streams import assert_same, contacts, directions


def test_real_pushes_keep_their_impulse_in_a_noisy_stream():
    pushes = [trial.force for trial in load_dataset(real_data("pushes"))[::8]]
    stream = lay_out(pushes, seed=11, rate_hz=500, noise=0.25, offset=30, drift=4 / 300)
    found = contacts(stream.samples, 50_000)
    errors = []
    for push, (start, end) in zip(pushes, stream.spans, strict=True):
        impulse = sum(c.impulse for c in found if c.start < end and c.end > start)
        errors.append(np.linalg.norm(impulse - push.sum(axis=0) / 100))
    assert np.median(errors) < 0.3


def strongest_axis(vector):
    return vector * (np.abs(vector) == np.abs(vector).max())


def recorded(name):
    return Samples.join(list(open_recording(real_data("recordings") / name)))


def test_the_iiwa_bag_gives_its_eight_presses_in_any_chunks():
    samples = recorded("iiwa_stamps_jitter.bag")
    found = contacts(samples, len(samples))
    assert directions(found) == ["up", "up", "up", "down", "down", "up", "up", "up"]
    assert all(3 < contact.end - contact.start < 12 for contact in found)
    assert_same(contacts(samples, 37), found)


def test_the_iiwa_bag_joined_in_a_press_gives_no_phrase_for_its_release():
    samples = recorded("iiwa_stamps_jitter.bag")
    times = samples.received - samples.received[0]
    presses = [(4, 12, 25, "up"), (67, 78, 90, "up"), (98, 105, 109, "down"), (149, 156, 165, "up")]
    for start, end, until, own in presses:
        for joined in range(start, end):
            part = samples[slice(*times.searchsorted([joined, until]))]
            assert set(directions(contacts(part))) <= {own}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hammer_handover.csv", ["up"]),
        ("slow_pulls.csv", 5 * ["up"]),
        ("slow_close_pushes.csv", 5 * ["down"]),
    ],
)
def test_a_recording_gives_its_pushes(name, expected):
    found = contacts(recorded(name))
    assert [nearest_direction(strongest_axis(c.impulse)) for c in found] == expected


def test_a_load_held_for_a_minute_gets_a_phrase_and_its_removal_none():
    assert directions(contacts(recorded("suction_no_definitions"))) == ["up"]


def test_each_slow_twist_is_one_contact():
    found = contacts(recorded("slow_twists.csv"))
    assert [np.sign(contact.torque[:, 2].sum()) for contact in found] == [1, 1, -1, -1, 1]


def test_a_step_that_stays_becomes_the_bias_with_at_most_one_phrase():
    detector = Detector()
    assert len(detector.feed(recorded("ur3e_handover.csv"))) <= 1
    assert not detector.in_contact
    assert detector.health.bias[1] == pytest.approx(-2.9, abs=0.3)
