"""A dozen pushes adapt the model to one person."""

import json
from dataclasses import replace

import numpy as np
import pytest

from force_language import load_model
from force_language.models.calibration import PROMPTS, calibrate, load_calibration, save_calibration
from force_language.models.registry import model_class
from force_language.models.translator import Translator
from force_language.models.trial import Trial
from force_language.vocabulary import unit_vector
from nonverbal_common.errors import NonverbalError


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def faint(model):
    """Someone who pushes with half the usual force."""
    return [
        Trial(str(at), "ada", str(phrase), phrase, model.generate(phrase).force / 2, 100)
        for at, phrase in enumerate(PROMPTS)
    ]


def test_a_calibrated_person_is_understood_and_answered_in_their_own_measure(model, faint):
    plain_push = model.generate("down").force / 2
    before = model.describe(plain_push, 100)
    save_calibration("ada", calibrate(model, faint))
    hers = load_model(person="ada")
    assert before.modifier != "" and hers.describe(plain_push, 100).modifier == ""
    assert 0.4 < hers.generate("smoothly up").peak / model.generate("smoothly up").peak < 0.7
    assert hers.expected_impulse("up")[-1, 2] < 0.8 * model.expected_impulse("up")[-1, 2]
    assert load_model().describe(plain_push, 100).phrase == before.phrase


def test_a_known_persons_plain_push_is_not_doubted_as_a_strangers_is(model, faint):
    most_for_a_stranger = 1 - model.model.weights().arrays["lapse"] * 12 / 13
    said = model.for_person(faint).describe(model.generate("down").force / 2, 100)
    assert said.modifier == "" and said.modifier_confidence > most_for_a_stranger


def test_one_botched_push_changes_little(model, faint):
    botched = [replace(faint[0], force=np.tile([150.0, 0, 0], (1000, 1))), *faint[1:]]
    peaks = [model.for_person(trials).generate("up").peak for trials in (faint, botched)]
    assert peaks[1] == pytest.approx(peaks[0], rel=0.1)


def test_the_prompts_bring_the_robot_back_to_where_it_began():
    assert sum(unit_vector(phrase.direction) for phrase in PROMPTS) == pytest.approx(0)


def test_a_calibration_loads_back_equal(model, faint):
    calibration = calibrate(model, faint)
    save_calibration("ada", calibration)
    assert load_calibration("ada") == calibration
    assert calibration.summary.startswith("From 12 pushes")


def test_a_version_1_file_opens(model, faint):
    push = {"modifier": "", "direction": "up", "rate_hz": 10, "force": [[0, 0, 4]] * 15}
    stored = {"format": "nonverbal_hri force calibration", "version": 1, "summary": ""}
    path = save_calibration("ada", calibrate(model, faint))
    path.write_text(json.dumps(stored | {"pushes": [push] * 12}))
    assert load_model(person="ada").generate("up").peak < 0.8 * model.generate("up").peak


def test_knocks_are_left_out_and_a_turned_sensor_is_pointed_out(model, faint, caplog):
    knock = replace(faint[0], force=np.tile([40.0, 0, 0], (4, 1)))
    turned = [replace(trial, force=-trial.force) for trial in faint]
    assert len(calibrate(model, [knock, *turned]).pushes) == 12
    assert "left out 1" in caplog.text and "force-language orient" in caplog.text


def test_unfit_pushes_are_refused(model, faint):
    with pytest.raises(NonverbalError, match="at least 3 clear pushes, and there are 2"):
        calibrate(model, faint[:2])
    with pytest.raises(NonverbalError, match="one person at a time, not ada, bo"):
        calibrate(model, [*faint, replace(faint[0], participant="bo")])
    with pytest.raises(NonverbalError, match="1800 s in all"):
        calibrate(model, faint * 100)
    with pytest.raises(NonverbalError, match="no pushes"):
        model.for_person([])


def test_a_model_of_another_kind_is_refused(faint):
    with pytest.raises(NonverbalError, match="default kind"):
        Translator(model_class("constant").fit(faint)).for_person(faint)


@pytest.mark.parametrize(
    ("name", "cause"), [("bo", r"known: ada\)"), ("../ada", "cannot be a name")]
)
def test_a_wrong_name_is_refused(model, faint, name, cause):
    save_calibration("ada", calibrate(model, faint))
    with pytest.raises(NonverbalError, match=cause):
        load_model(person=name)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "Upgrade"),
        ('"forward"', '"sideways"', "direction: must be one of"),
        ('"rate_hz": 50.0', '"rate_hz": NaN', "rate_hz"),
        ("}", "", "not a nonverbal_hri force calibration"),
    ],
)
def test_a_damaged_file_is_refused_by_name(model, faint, old, new, cause):
    path = save_calibration("ada", calibrate(model, faint))
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(NonverbalError, match=f"ada.json.*{cause}"):
        load_model(person="ada")
