"""The Bayesian learner finds what a listener goes by, and knows when it has not."""

import subprocess
import sys

import numpy as np
import pytest

from audio_expression import STUDY_VOCABULARY, Answer, Sound, Vocabulary, make_learner
from audio_expression.learners.bayes import Posterior
from audio_expression.learners.belief import Belief
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.errors import NonverbalError
from support.data import ROOT

USUAL = {"down": "stuck", "up": "accomplished", "flat": "progressing"}


def taught(hear, name="bayes", **options):
    learner = make_learner(name, **options)
    while not learner.done:
        learner.tell(*hear(learner.ask()))
    return learner


@pytest.mark.parametrize("name", ["bayes", "bayes-uninformed"])
@pytest.mark.parametrize(
    ("parameter", "meanings"),
    [
        ("bend", USUAL),
        ("bend", {"down": "progressing", "up": "stuck", "flat": "accomplished"}),
        ("bpl", {1: "accomplished", 2: "progressing", 4: "stuck"}),
        ("bpm", {100: "stuck", 140: "accomplished", 180: "progressing"}),
    ],
)
def test_it_finds_what_a_steady_listener_goes_by(name, parameter, meanings):
    learner = taught(lambda sound: (meanings[getattr(sound, parameter)], 8), name)
    assert all(
        meanings[getattr(sound, parameter)] == state for state, sound in learner.best().items()
    )
    assert learner.doubts() == () and learner.learned() == learner.best()
    assert len(learner.answers) < 36, "it stopped by its rule, and not at the limit"


def test_a_rating_counts_only_against_the_listeners_own_usual_one():
    low, high, unrated = (taught(lambda sound, r=r: (USUAL[sound.bend], r)) for r in (2, 10, None))
    assert (low.scores() == high.scores()).all() and (low.scores() == unrated.scores()).all()
    wavering = taught(lambda sound: (USUAL[sound.bend], 2 if sound.bend == "down" else 9))
    assert wavering.certainty()["stuck"] != high.certainty()["stuck"]


def test_four_right_answers_are_too_few_to_be_sure():
    learner = taught(lambda sound: (USUAL[sound.bend], 10), max_questions=4)
    assert learner.learned() == {} and not learner.looks_random
    assert learner.doubts() == ("Too few of the answers agree: they could be random.",)
    assert not make_learner(earlier=learner.answers).done


def test_what_is_left_follows_the_answers():
    right, wrong = make_learner(), make_learner()
    for heard in (None, "stuck", None, "stuck"):
        right.tell(USUAL[right.ask().bend])
        wrong.tell(heard)
    assert right.questions_left <= 5 and wrong.questions_left >= 15
    assert right.progress == 4 / (4 + right.questions_left)


def test_a_replay_works_out_the_posterior_once(monkeypatch):
    answers, calls, recognition = taught(lambda _: (None,)).answers, [], Belief.recognition
    monkeypatch.setattr(Belief, "recognition", lambda self: calls.append(1) or recognition(self))
    replay = make_learner(earlier=answers)
    for answer in answers[:-1]:
        replay.record(answer)
    assert replay.ask() and replay.progress < 1
    assert len(calls) == 1


def test_the_knowledge_gradient_is_the_gain_from_one_more_answer():
    # Beta(3, 2) against Beta(1, 1): only a hit on the second, to 2/3, changes the choice.
    posterior = Posterior(np.array([[0.6, 0.5]]), np.array([[0.04, 1 / 12]]), ([0], [0]))
    assert posterior.knowledge_gradient() == pytest.approx(np.array([[0, (2 / 3 - 0.6) / 2]]))


def test_thousands_of_answers_leave_the_belief_sound():
    belief = Belief(STUDY_VOCABULARY)
    for state in ["stuck"] * 1500 + ["accomplished"] * 1500:
        belief.update(Answer(Sound(100, 1, "up"), state, 10))
    mean, variance = belief.recognition()
    assert mean[:2, 2] == pytest.approx(0.5, abs=0.05) and (variance > 0).all()


def test_it_names_the_state_that_no_sound_fits():
    learner = taught(lambda sound: (None if sound.bend == "up" else USUAL[sound.bend], 8))
    assert learner.doubts() == ("No sound is reliably heard as 'accomplished'.",)
    assert [*learner.learned()] == ["stuck", "progressing"]
    assert learner.learned()["stuck"].bend == "down"


def test_refining_follows_a_listener_who_has_changed_their_mind():
    earlier = taught(lambda sound: (USUAL[sound.bend], 8)).answers
    now = USUAL | {"down": "accomplished", "up": "stuck"}
    learner = taught(lambda sound: (now[sound.bend], 8), earlier=earlier)
    assert all(now[sound.bend] == state for state, sound in learner.best().items())


def test_the_shipped_prior_serves_reordered_states_fewer_levels_and_further_parameters():
    vocabulary = Vocabulary(
        states=dict.fromkeys(["progressing", "stuck", "accomplished"], "As in the study"),
        parameters={"pitch": (0, 7), "bend": ("up", "flat", "down"), "bpl": (4, 2)},
    )
    best = make_learner(vocabulary=vocabulary).best()
    assert all(USUAL[sound.bend] == state for state, sound in best.items())


def test_six_states_among_243_sounds_are_learned_from_their_starting_sounds():
    vocabulary = load_vocabulary(ROOT / "config" / "vocabularies" / "delivery.yaml")
    starting = {name: state.sound for name, state in vocabulary.states.items()}
    assert make_learner(vocabulary=vocabulary).best() == starting
    meanings = {sound: name for name, sound in starting.items()}
    learner = taught(lambda sound: (meanings.get(sound),), vocabulary=vocabulary)
    assert learner.learned() == starting


def test_a_lone_state_is_learned_from_a_listener_who_always_names_it():
    learner = taught(lambda _: ("a",), vocabulary=Vocabulary(states={"a": "A"}))
    assert [*learner.learned()] == ["a"]


def test_an_unknown_learner_is_refused_with_the_choices():
    with pytest.raises(NonverbalError, match=r"bayes-uninformed.*'thompson'"):
        make_learner("thompson")


def test_no_library_is_loaded_before_it_is_needed():
    script = """
import sys, audio_expression
assert "numpy" not in sys.modules
import audio_expression.playback.player
assert "scipy" not in sys.modules
for name in audio_expression.LEARNERS:
    audio_expression.make_learner(name).ask()
assert not {"torch", "pandas", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
