"""The Bayesian learner asks less than UCB1, and knows when it has failed."""

from dataclasses import replace

import numpy as np
import pytest

from audio_expression import STUDY_VOCABULARY, Vocabulary, make_learner
from audio_expression.study.simulation.cohorts import real_people
from audio_expression.study.simulation.comparison import teach
from audio_expression.study.simulation.listeners import synthetic_listener
from audio_expression.study.simulation.people import noisy
from audio_expression.study.tables import read_answers
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.errors import NonverbalError
from support.data import ROOT, real_data

USUAL = {"down": "stuck", "up": "accomplished", "flat": "progressing"}


def taught(hear, name="bayes", **options):
    learner = make_learner(name, **options)
    while not learner.done:
        learner.tell(*hear(learner.ask()))
    return learner


@pytest.fixture(scope="module")
def real():
    answers = list(read_answers(real_data("sound_study"), STUDY_VOCABULARY).values())
    return real_people(STUDY_VOCABULARY, answers), answers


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
    assert len(learner.answers) <= (6 if (name, meanings) == ("bayes", USUAL) else 18)
    assert learner.doubts() == ()


def test_a_rating_counts_only_against_the_listeners_own_usual_one():
    low, high, unrated = (taught(lambda sound, r=r: (USUAL[sound.bend], r)) for r in (2, 10, None))
    assert (low.scores() == high.scores()).all() and (low.scores() == unrated.scores()).all()
    wavering = taught(lambda sound: (USUAL[sound.bend], 2 if sound.bend == "down" else 9))
    assert wavering.certainty()["stuck"] != high.certainty()["stuck"]


def test_ratings_that_give_the_true_chance_lead_to_better_sounds_sooner():
    vocabulary = load_vocabulary(ROOT / "config" / "vocabularies" / "delivery.yaml")

    def mean_run(rate):
        runs = []
        for seed in range(6):
            listener = synthetic_listener(vocabulary, seed)
            listener = replace(listener, ratings=rate(listener.chances)[..., None])
            curve = teach(make_learner(vocabulary=vocabulary), listener)
            runs.append((len(curve), curve[-1]))
        return np.mean(runs, axis=0)

    exact, constant = mean_run(lambda p: np.round(10 * p)), mean_run(lambda p: np.full_like(p, 8))
    assert exact[0] < 0.8 * constant[0]
    assert exact[1] > constant[1]


def test_it_notices_random_answers():
    listeners = [noisy(synthetic_listener(STUDY_VOCABULARY, seed), 1.0) for seed in range(30)]
    assert np.mean([taught(listener.hear).looks_random for listener in listeners]) >= 0.8
    for same, verdict in (("stuck", "look random"), (None, "No sound was heard as any")):
        (doubt,) = taught(lambda _, same=same: (same, 10)).doubts()
        assert verdict in doubt


def test_it_names_the_state_that_no_sound_fits():
    learner = taught(lambda sound: (None if sound.bend == "up" else USUAL[sound.bend], 8))
    assert learner.doubts() == ("No sound is reliably heard as 'accomplished'.",)
    assert learner.best()["stuck"].bend == "down"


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


def test_243_sounds_take_under_a_quarter_of_the_questions():
    vocabulary = load_vocabulary(ROOT / "config" / "vocabularies" / "delivery.yaml")
    starting = {name: state.sound for name, state in vocabulary.states.items()}
    assert make_learner(vocabulary=vocabulary).best() == starting

    def mean_run(name):
        curves = [
            teach(make_learner(name, vocabulary=vocabulary), synthetic_listener(vocabulary, seed))
            for seed in range(8)
        ]
        return np.mean([(len(curve) - 1, curve[-1]) for curve in curves], axis=0)

    ucb1 = mean_run("ucb1-uninformed")
    for questions, recognition in map(mean_run, ["bayes", "bayes-uninformed"]):
        assert questions <= ucb1[0] / 4
        assert recognition >= ucb1[1]


@pytest.mark.parametrize(
    ("kind", "name", "baseline", "share", "loss"),
    [
        ("resampled", "bayes", "ucb1-informed", 0.5, 0.01),
        ("smoothed", "bayes", "ucb1-informed", 0.6, 0.02),
        ("permuted", "bayes", "ucb1-informed", 0.5, 0.01),
        ("resampled", "bayes-uninformed", "ucb1-uninformed", 0.4, 0.01),
    ],
)
def test_it_meets_its_targets_on_people_left_out_of_the_prior(
    real, kind, name, baseline, share, loss
):
    def mean_run(name):
        runs = []
        for seed, person in enumerate(real[0] * 15):
            learner, listener = person.learner(name, seed), person.listeners[kind](seed)
            while not learner.done:
                learner.tell(*listener.hear(learner.ask()))
            runs.append((len(learner.answers), listener.recognition(learner.best())))
        return np.mean(runs, axis=0)

    ours, ucb1 = mean_run(name), mean_run(baseline)
    assert ours[0] <= share * ucb1[0]
    assert ours[1] >= ucb1[1] - loss - 0.01  # so few runs leave a point of sampling error


def test_its_chances_are_calibrated_on_real_answers(real):
    stated, true = [], []
    for person, answers in zip(*real, strict=True):
        learner = person.learner("bayes", 0)
        for answer in answers:
            chances = learner.scores()[:, STUDY_VOCABULARY.sounds.index(answer.sound)] / 20 + 0.5
            stated.append(chances.max())
            true.append(list(STUDY_VOCABULARY.states)[chances.argmax()] == answer.state)
            learner.record(answer)
    stated = np.array(stated)
    assert np.abs(np.bincount((stated * 10).astype(int), stated - true)).sum() / len(true) < 0.05


def test_an_unknown_learner_is_refused_with_the_choices():
    with pytest.raises(NonverbalError, match=r"bayes-uninformed.*'thompson'"):
        make_learner("thompson")
