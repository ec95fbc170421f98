"""What holds for every learner, whatever the vocabulary and the answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audio_expression import LEARNERS, STUDY_VOCABULARY, Answer, Sound, Vocabulary, make_learner
from audio_expression.study.simulation.comparison import teach
from audio_expression.study.simulation.listeners import noisy, synthetic_listener
from nonverbal_common.errors import NonverbalError

pytestmark = pytest.mark.parametrize("name", LEARNERS)

VOCABULARIES = [
    STUDY_VOCABULARY,
    Vocabulary(states={"a": "A"}, parameters={"bpm": (100,)}),
    Vocabulary(states={"a": "A", "b": "B"}, parameters={"bend": ("up", "down")}),
    Vocabulary(
        states=dict.fromkeys("abcde", "Busy"),
        parameters={"timbre": ("bell", "plain"), "bpl": (1,), "pitch": (7, 0, 12, 3)},
    ),
]
REPLIES = st.lists(st.tuples(st.integers(0, 99), st.none() | st.floats(0, 10)), min_size=1)


def seen(learner):
    question = None if learner.done else (learner.ask(), learner.target)
    return question, learner.best(), learner.scores().tolist(), learner.progress, learner.answers


@given(vocabulary=st.sampled_from(VOCABULARIES), replies=REPLIES, seed=st.integers())
def test_any_answers_leave_it_valid_and_replay_to_the_same_learner(name, vocabulary, replies, seed):
    learner, options = (
        make_learner(name, seed=seed, vocabulary=vocabulary),
        [*vocabulary.states, None],
    )
    while not learner.done:
        assert len(learner.answers) < 100
        assert learner.ask() == learner.ask()
        assert 0 <= learner.progress < 1 <= learner.questions_left
        choice, confidence = replies[len(learner.answers) % len(replies)]
        learner.tell(options[choice % len(options)], confidence)
        assert (np.abs(learner.scores()) <= 10).all()
        assert list(learner.best()) == list(vocabulary.states)
        if name.startswith("bayes"):
            assert len(set(learner.best().values())) == len(vocabulary.states)
            assert all(0 < sure < 1 for sure in learner.certainty().values())
    replay = make_learner(name, seed=seed, vocabulary=vocabulary)
    for answer in learner.answers:
        assert not replay.done
        replay.record(answer)
    assert seen(replay) == seen(learner)
    assert (learner.progress, learner.questions_left) == (1, 0)
    assert (learner.doubts() == ()) == (learner.learned() == learner.best())


def test_a_bad_answer_is_refused_and_changes_nothing(name):
    learner = make_learner(name)
    learner.tell("stuck", confidence=8)
    before = seen(learner)
    for state in ("Stuck", "", 3, ["stuck"]):
        with pytest.raises(NonverbalError, match="stuck, accomplished, progressing"):
            learner.tell(state, 5)
    for confidence in (-1, 10.5, float("nan"), float("inf"), "8"):
        with pytest.raises(NonverbalError, match="from 0 to 10"):
            learner.tell("stuck", confidence)
    with pytest.raises(NonverbalError, match="not in the vocabulary"):
        learner.record(Answer(Sound(bpm=111), "stuck"))
    assert seen(learner) == before


def test_an_ended_run_takes_no_answer_but_can_be_refined(name):
    learner = make_learner(name)
    teach(learner, synthetic_listener(STUDY_VOCABULARY, 1))
    with pytest.raises(NonverbalError, match="has ended"):
        learner.tell("stuck", 5)
    refined = make_learner(name, earlier=learner.answers)
    assert np.corrcoef(refined.scores().flat, learner.scores().flat)[0, 1] > 0.99
    teach(refined, synthetic_listener(STUDY_VOCABULARY, 1))
    assert len(refined.answers) >= 3


@pytest.mark.parametrize("refine", [False, True])
def test_a_random_answerer_teaches_nothing_even_after_a_good_lesson(name, refine):
    good = make_learner(name)
    teach(good, synthetic_listener(STUDY_VOCABULARY, 1))
    assert good.learned()
    for seed in range(8):
        learner = make_learner(name, seed=seed, earlier=good.answers if refine else ())
        teach(learner, noisy(synthetic_listener(STUDY_VOCABULARY, seed), 1.0))
        assert learner.learned() == {} and learner.doubts()
        assert learner.sounds_over(good.best()) == good.best()


@pytest.mark.parametrize(("same", "doubt"), [("stuck", "look random"), (None, "No sound was")])
def test_the_same_answer_to_every_sound_teaches_nothing(name, same, doubt):
    learner = make_learner(name)
    while not learner.done:
        learner.tell(same, 10)
    assert learner.learned() == {} and learner.looks_random
    assert doubt in learner.doubts()[0]


def test_a_state_that_was_not_learned_keeps_its_sound_unless_another_took_it(name):
    learner = make_learner(name)
    while not learner.done:
        learner.tell({"down": "stuck", "flat": "progressing"}.get(learner.ask().bend), 9)
    learned, kept = learner.learned(), Sound(100, 4, "up")
    assert learner.sounds_over({"accomplished": kept}) == learned | {"accomplished": kept}
    assert learner.sounds_over({})["accomplished"] == Sound(140, 2, "up")
    clashing = learner.sounds_over({"accomplished": learned["stuck"]})
    assert len({*clashing.values()}) == 3 and learned.items() < clashing.items()


def test_a_cap_ends_the_lesson_and_later_stored_answers_still_replay(name):
    learner = make_learner(name, max_questions=2)
    assert len(teach(learner, synthetic_listener(STUDY_VOCABULARY, 1))) == 3
    learner.record(learner.answers[0])
    assert learner.done and len(learner.answers) == 3
