"""UCB1 is the study's."""

import numpy as np
import pandas as pd
import pytest

from audio_expression import STUDY_VOCABULARY, Answer, Sound, make_learner
from support.data import real_data

STATES, SOUNDS = list(STUDY_VOCABULARY.states), STUDY_VOCABULARY.sounds


def as_scores(table):
    values = {(row.state, Sound(row.bpm, row.bpl, row.bend)): row.q for row in table.itertuples()}
    return np.array([[values[state, sound] for sound in SOUNDS] for state in STATES])


def test_the_studys_rule_reproduces_all_36_recorded_runs():
    folder = real_data("sound_study")
    finals = pd.read_csv(folder / "final_q.csv").groupby(["participant", "init"])
    runs = pd.read_csv(folder / "answers.csv").groupby(["participant", "init"])
    assert len(runs) == 36
    for key, run in runs:
        learner = make_learner(f"ucb1-{key[1]}", ucb1_rule="study")
        for row in run.itertuples():
            sound = Sound(row.bpm, row.bpl, row.bend)
            assert not learner.done, (key, row.step)
            assert row.target in learner.open_states(), "its target had retired"
            assert sound in learner.candidates(row.target), (key, row.step)
            state = None if row.answer == "none" else row.answer
            learner.record(Answer(sound, state, row.confidence, row.target))
        assert learner.done, key
        assert learner.scores() == pytest.approx(as_scores(finals.get_group(key)), abs=1e-3), key


def test_the_informed_start_is_the_studys():
    table = pd.read_csv(real_data("sound_study") / "informed_prior.csv")
    assert (make_learner("ucb1-informed").scores() == as_scores(table)).all()


@pytest.mark.parametrize(("rule", "retired"), [("paper", True), ("study", False)])
def test_the_paper_reads_the_change_from_the_targets_own_table(rule, retired):
    learner = make_learner("ucb1-uninformed", ucb1_rule=rule)
    for sound in SOUNDS[:3]:  # stuck moves from 10 to 9, and the last state from 10 to -9
        learner.record(Answer(sound, "stuck", 9, target="stuck"))
    assert ("stuck" not in learner.open_states()) == retired


def test_uninformed_it_tries_every_sound_once_and_gives_up_after_60():
    learner = make_learner("ucb1-uninformed")
    while not learner.done:
        learner.tell(None)
    asked = [answer.sound for answer in learner.answers]
    assert (asked[0], set(asked[:27]), len(asked)) == (Sound(140, 2, "flat"), set(SOUNDS), 60)
    assert learner.open_states() == STATES


def test_a_sound_that_was_never_played_is_not_learned():
    meanings = {"down": "stuck", "up": "accomplished", "flat": "progressing"}
    learner = make_learner("ucb1-uninformed", max_questions=18)
    for sound in SOUNDS[:18]:  # rated 9, so that those that are left keep the highest value, 10
        learner.record(Answer(sound, meanings[sound.bend], 9, target=meanings[sound.bend]))
    assert learner.open_states() == [] and {*learner.best().values()} <= {*SOUNDS[18:]}
    assert learner.learned() == {} and "No sound is reliably heard" in learner.doubts()[0]
