"""The simulator, the training and the file of the contact filter."""

import numpy as np
import pytest
import safetensors.numpy
import torch

from force_language.contacts import ContactSettings, Detector
from force_language.contacts.filter import BINS_PER_FRAME, UNITS, ContactFilter
from force_language.contacts.weights import FORMAT, SHIPPED, load_weights
from force_language.simulation.scenes import Scene as TrainingScene
from force_language.training import filter as training
from force_language.training.dataset import save_dataset
from force_language.training.filter_runs import run_filter
from nonverbal_common.errors import NonverbalError
from support.streams import Scene, contacts, directions
from support.trials import simulated_trials


def scenes(count, length, pushes=(), backgrounds=()):
    rng = np.random.default_rng(0)
    return [TrainingScene(rng, length, pushes, backgrounds) for _ in range(count)]


def test_in_every_scene_the_persons_wrench_lies_within_its_labels():
    shortest_push = np.ones((5, 3))
    for scene in scenes(200, 1200) + scenes(200, 1200, [shortest_push], [np.ones((200, 6))]):
        assert np.isfinite(scene.reading).all()
        assert not scene.human[~scene.touching].any()
        assert scene.touching[scene.onset | scene.on_top].all()


def test_numpy_runs_the_network_that_torch_trains():
    (scene,), weights, network = scenes(1, 2000), load_weights(), training.Network()
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    frames = scene.reading.reshape(-1, BINS_PER_FRAME, 6, 1)
    alone = ContactFilter(weights, frames[0].mean(axis=0))
    features = run_filter(weights, [scene])["features"][..., 0]
    expected = network(torch.tensor(features)).detach()
    np.testing.assert_allclose([alone.step(frame)[:, 0] for frame in frames], expected, atol=2e-3)


@pytest.fixture
def short_rounds(monkeypatch):
    monkeypatch.setattr(training, "FRAMES_PER_ROUND", 3600)
    monkeypatch.setattr(training, "SCENE_FRAMES", training.ROUNDS_PER_CYCLE * (150,))


def test_training_from_scratch_lowers_the_loss(short_rounds):
    losses = [loss for _, loss in training.train([], [], rounds=30, learning_rate=0.01)]
    assert np.mean(losses[-3:]) < 0.9 * np.mean(losses[:3])


def test_a_lab_retrains_with_its_own_pushes_and_recording(short_rounds, tmp_path):
    from force_language.cli.train_filter import command
    from force_language.recordings import RecordingSettings

    save_dataset(tmp_path / "pushes", simulated_trials(6))
    idle, log, output = Scene(5), tmp_path / "idle.csv", tmp_path / "lab.safetensors"
    np.savetxt(log, np.c_[idle.t, idle.force], delimiter=",", header="t,fx,fy,fz", comments="")
    command(RecordingSettings(), [tmp_path / "pushes"], [log], output, rounds=1)

    assert (load_weights(output)["output.bias"] != load_weights()["output.bias"]).any()
    found = contacts(Scene(6).push(2, "up").samples(), settings=ContactSettings(filter=str(output)))
    assert directions(found) == ["up"]
    log.write_text("t,fx,fy,fz\n0,1,2,3\n0.01,1,2,3\n0.02,1,2,3\n")
    with pytest.raises(NonverbalError, match="no 2 s of unbroken readings"):
        command(RecordingSettings(), [], [log], output)


def stored(version="1", **changes):
    return safetensors.numpy.save({**load_weights(), **changes}, {FORMAT: version})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "not a whole filter file"),
        (SHIPPED.read_bytes()[:-9], "not a whole filter file"),
        (safetensors.numpy.save({"other": np.ones(2)}), "not a whole filter file"),
        (stored("2"), "format version '2'"),
        (stored(**{"output.bias": np.ones(2)}), "damaged"),
        (stored(**{"decoder.bias": np.full(UNITS, np.nan)}), "damaged"),
    ],
    ids=["missing", "empty", "cut", "other", "newer", "misshapen", "NaN"],
)
def test_a_bad_filter_file_is_refused_with_the_cause(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "filter").write_bytes(content)
    with pytest.raises(NonverbalError, match=cause):
        Detector(ContactSettings(filter=str(tmp_path / "filter")))
