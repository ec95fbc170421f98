from dataclasses import replace

import numpy as np
import pytest

from force_language.contacts import Detector
from force_language.recordings.frames.orientation import measure_grip
from force_language.simulation.streams import simulate_stream
from force_language.training.dataset import load_dataset
from force_language.training.prompting import (
    Person,
    Recording,
    plan,
    prompted_trials,
    still_to_record,
    trials_of,
)
from force_language.vocabulary import DIRECTIONS, MODIFIERS, Phrase
from nonverbal_common.errors import NonverbalError


def contact(direction, seed=0):
    (found,) = Detector().feed(simulate_stream([Phrase("", direction)], seed=seed).samples)
    return found


def scripted(*answers, at_keyboard=False):
    told = []
    return Person(told.append, iter(answers).__next__, at_keyboard), told


def forward_only(folder, adverbs=("softly", "Gingerly ")):
    return Recording(folder, "ada", adverbs, ["Forward"], per_adverb=1)


def test_the_default_plan_covers_every_word_and_grows_without_asking_again():
    phrases = plan("7", MODIFIERS, DIRECTIONS, 2)
    assert len(set(phrases)) == 42
    assert {p.direction for p in phrases if not p.modifier} == set(DIRECTIONS)
    assert phrases != plan("8", MODIFIERS, DIRECTIONS, 2)
    more = still_to_record(plan("7", [*MODIFIERS, "warily"], DIRECTIONS, 3), phrases)
    assert len(more) == 12 + 3


def test_redo_replaces_a_push_and_what_is_skipped_is_asked_for_next_time(tmp_path):
    first, second = contact("forward", 1), contact("forward", 2)
    recording = forward_only(tmp_path)
    asked = list(recording.missing)
    recording.run(scripted("r", "?", first, "r", second, "s", "q")[0])
    (trial,) = load_dataset(tmp_path)
    assert (trial.participant, trial.phrase) == ("ada", asked[0])
    assert trial.force == pytest.approx(second.force, abs=1e-4)
    assert "other 2" in recording.summary

    resumed = forward_only(tmp_path)
    assert resumed.missing == asked[1:]
    resumed.run(scripted(first, first, "r", second, "", at_keyboard=True)[0])
    assert sorted(t.phrase.modifier for t in load_dataset(tmp_path)) == ["", "gingerly", "softly"]
    assert not forward_only(tmp_path).missing


@pytest.mark.parametrize("name", ["Zoe\u0308", "ada "])
def test_a_person_is_known_again_however_their_name_was_typed(tmp_path, name):
    Recording(tmp_path, name, [], ["forward"], 1).run(scripted(contact("forward"))[0])
    assert not Recording(tmp_path, name, [], ["forward"], 1).missing
    assert len(trials_of(name, tmp_path)) == 1


def held_at(grip, push):
    return replace(push, torque=np.cross(grip, push.force))


def test_a_recording_keeps_the_torque(tmp_path):
    push = held_at([0, 0, 0.2], contact("forward"))
    forward_only(tmp_path, adverbs=()).run(scripted(push)[0])
    assert load_dataset(tmp_path)[0].torque == pytest.approx(push.torque, abs=1e-4)


def test_the_grip_is_measured_only_from_a_hand_that_stays_in_place():
    forward, left, grip = contact("forward"), contact("left"), [0.1, 0, 0.4]
    assert measure_grip([held_at(grip, forward), held_at(grip, left)]) == pytest.approx(
        grip, abs=1e-3
    )
    assert measure_grip([forward, left]) is None
    with pytest.raises(NonverbalError, match="changed its place"):
        measure_grip([held_at(grip, forward), held_at([0.1, 0, 0.1], left)])


def test_a_redo_that_never_comes_keeps_the_first_push(tmp_path):
    forward_only(tmp_path).run(scripted(contact("forward"), "r", "q")[0])
    assert len(load_dataset(tmp_path)) == 1


def test_a_push_the_wrong_way_or_cut_short_is_asked_for_again(tmp_path):
    good = contact("forward")
    person, told = scripted(contact("left"), replace(good, cut_short=True), good)
    forward_only(tmp_path, adverbs=()).run(person)
    assert len(load_dataset(tmp_path)) == 1
    assert "That went left" in told[2] and "fell silent" in told[4]


def test_a_push_that_could_not_be_stored_is_not_acknowledged(tmp_path):
    recording = forward_only(tmp_path / "set")
    (tmp_path / "set").write_text("in the way")
    person, told = scripted(contact("forward"))
    with pytest.raises(NonverbalError, match="cannot write"):
        recording.run(person)
    assert not any("Kept" in line for line in told)


def test_a_calibration_that_is_quit_gives_nothing():
    with pytest.raises(NonverbalError, match="nothing has changed"):
        prompted_trials("ada", scripted(contact("forward"), "q")[0])
