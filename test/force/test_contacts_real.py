"""Real pushes, and recordings from other labs."""

import numpy as np
import pytest

from force_language.recordings import open_recording
from force_language.samples import Samples
from force_language.simulation.streams import lay_out
from force_language.training.dataset import load_dataset
from support.data import real_data
from support.streams import Scene, assert_same, contacts, directions


@pytest.fixture(scope="module")
def pushes():
    return [trial.force for trial in load_dataset(real_data("pushes"))]


def per_push(found, stream):
    return [[c for c in found if c.start < end and c.end > start] for start, end in stream.spans]


@pytest.mark.parametrize("rate_hz", [50, 1000])
def test_real_pushes_in_a_noisy_stream_are_one_whole_contact_each(pushes, rate_hz):
    stream = lay_out(pushes, seed=11, rate_hz=rate_hz, noise=0.25, offset=30, drift=4 / 300)
    found = contacts(stream.samples, 50_000)
    each = per_push(found, stream)
    assert sum(map(len, each)) == len(found)
    missing = [
        np.linalg.norm(own[0].impulse - push.sum(axis=0) / 100)
        for own, push in zip(each, pushes, strict=True)
        if len(own) == 1
    ]
    assert len(missing) >= 0.97 * len(pushes)
    assert np.median(missing) < 0.3


def test_real_pushes_are_found_on_top_of_a_trot(pushes):
    stream = lay_out(pushes, seed=11, noise=0.25)
    scene = Scene(len(stream.t) / 100, rate_hz=100)
    scene.force = stream.samples.force
    each = per_push(contacts(scene.trot(0, np.inf, newtons=3).samples()), stream)
    assert np.mean([len(own) == 1 for own in each]) >= 0.95


def recorded(name):
    return Samples.join(list(open_recording(real_data("recordings") / name)))


def test_the_iiwa_bag_gives_its_eight_presses_in_any_chunks():
    samples = recorded("iiwa_stamps_jitter.bag")
    found = contacts(samples, len(samples))
    assert directions(found) == ["up", "up", "up", "down", "down", "up", "up", "up"]
    assert all(5 < contact.end - contact.start < 12 for contact in found)
    assert_same(contacts(samples, 3), found)


def test_a_load_held_for_a_minute_is_one_phrase():
    assert directions(contacts(recorded("suction_no_definitions"))) == ["up"]


def test_a_step_that_outlasts_the_recording_is_one_phrase_cut_short():
    (step,) = contacts(recorded("ur3e_handover.csv"))
    assert (directions([step]), step.cut_short) == (["right"], True)
    assert step.start == pytest.approx(2.5, abs=0.15)
