from dataclasses import replace

import pytest

from force_language.contacts import Detector
from force_language.simulation.streams import simulate_stream
from force_language.training.dataset import load_dataset
from force_language.training.prompting.calibrating import prompted_trials
from force_language.training.prompting.dialogue import Person
from force_language.training.prompting.plan import plan, still_to_record
from force_language.training.prompting.recording import Recording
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
