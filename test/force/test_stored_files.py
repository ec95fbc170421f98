"""Files that version 1 of each format wrote, from simulated pushes. They must open for ever."""

from pathlib import Path

import pytest

from force_language import load_model
from force_language.models.calibration import load_calibration
from force_language.training.dataset import load_dataset

STORED = Path(__file__).with_name("stored")


def test_a_stored_data_set_opens_whole():
    trials = load_dataset(STORED / "pushes")
    phrases = ["forward", "sharply left", "slightly up", "quickly backward right"]
    assert [str(trial.phrase) for trial in trials] == phrases
    assert [trial.rate_hz for trial in trials] == pytest.approx([20] * 4)
    assert [len(trial.force) for trial in trials] == [39, 15, 19, 22]


def test_a_stored_model_still_says_and_does_the_same():
    model = load_model(STORED / "model.safetensors")
    for trial in load_dataset(STORED / "pushes"):
        assert model.describe(trial.force, trial.rate_hz).direction == trial.phrase.direction
    assert model.generate("slightly up").peak == pytest.approx(9.66, abs=0.01)


def test_a_stored_calibration_still_applies(monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(STORED))
    plain, personal = (load_model(person=name).generate("up").duration for name in ("", "ada"))
    assert personal > plain
    both = load_model(STORED / "model.safetensors", person="ada")
    assert 0 < both.describe(both.generate("up").force, 100).modifier_confidence < 1
    assert [len(push.force) for push in load_calibration("ada").pushes] == [99, 39, 49, 56]
