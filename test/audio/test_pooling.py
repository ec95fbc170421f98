"""Several listeners make one profile for passers-by."""

import numpy as np
import pytest

from audio_expression import STUDY_VOCABULARY, Answer, make_learner
from audio_expression.learners import LearnerSettings
from audio_expression.learners.pooling import pool
from audio_expression.profiles import Profiles
from audio_expression.study.simulation.comparison import teach
from audio_expression.study.simulation.listeners import noisy, synthetic_listener
from support.commands import output, refusal
from support.data import real_data

BY_BEEPS = {1: "stuck", 2: "progressing", 4: "accomplished"}
CONTRARY = {1: "accomplished", 2: "stuck", 4: "progressing"}


def answers_to_every_sound(meanings):
    return [Answer(sound, meanings[sound.bpl]) for sound in STUDY_VOCABULARY.sounds]


def test_stored_profiles_pool_into_the_majoritys_sounds_and_nobodys_own_is_replaced():
    for name, meanings in zip("abcde", [BY_BEEPS] * 4 + [CONTRARY], strict=True):
        lesson = Profiles().teach(name, STUDY_VOCABULARY, LearnerSettings(), seed=0)
        while question := lesson.question:
            lesson.answer(question.id, meanings[question.sound.bpl], None)
    assert "of 5 people into 'everyone'" in output("audio-expression", "pool")
    pooled = Profiles().load("everyone")
    assert all(BY_BEEPS[sound.bpl] == state for state, sound in pooled.sounds.items())
    assert np.mean([*pooled.certainty.values()]) == pytest.approx(0.8, abs=0.15)
    assert Profiles().current() == "e"

    assert "of 2 people" in output("audio-expression", "pool", "a", "A", "b", "everyone")
    assert Profiles().revisions("everyone") == [1, 2]
    assert "own profile" in refusal("audio-expression", "pool", "--name", "A")
    assert Profiles().revisions("a") == [1]


def test_the_real_study_pools_into_its_bends():
    text = output("audio-expression", "pool", real_data("sound_study"), "--name", "corridor")
    assert "1024 answers of 18 people" in text and "Many people" not in text
    assert [s.bend for s in Profiles().load("corridor").sounds.values()] == ["down", "up", "flat"]


def test_a_person_is_scored_on_sounds_chosen_without_them():
    agreeing, contrary = answers_to_every_sound(BY_BEEPS), answers_to_every_sound(CONTRARY)
    assert {*pool(STUDY_VOCABULARY, [agreeing, contrary]).recognition.values()} == {0}
    three_of_four = pool(STUDY_VOCABULARY, [agreeing] * 3 + [contrary])
    assert {*three_of_four.recognition.values()} == {0.75}
    assert three_of_four.interval == pytest.approx((0.3006, 0.9544), abs=1e-4)


def test_guessers_promise_a_stranger_only_chance():
    learners = [make_learner(seed=seed) for seed in range(20)]
    for seed, learner in enumerate(learners):
        teach(learner, noisy(synthetic_listener(STUDY_VOCABULARY, seed), 1.0))
    pooled = pool(STUDY_VOCABULARY, [learner.answers for learner in learners])
    assert np.mean([*pooled.recognition.values()]) == pytest.approx(1 / 3, abs=0.12)
