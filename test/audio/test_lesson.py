"""A lesson counts each answer once, and loses none that it has acknowledged."""

import json
import math
import random
import resource
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audio_expression.learners import LEARNERS, LearnerSettings
from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Journal, Lesson
from audio_expression.sound import Sound
from audio_expression.vocabulary import STUDY_VOCABULARY
from nonverbal_common.errors import NonverbalError
from support.teaching import CONTRARY, answer, opinions_in

LONG = LearnerSettings(learner="ucb1-uninformed")


def teach(settings=LONG, **options):
    return Profiles().teach("ada", STUDY_VOCABULARY, settings, seed=1, **options)


def in_memory(learner):
    journal = Journal(learner=LearnerSettings(learner=learner), seed=0, vocabulary=STUDY_VOCABULARY)
    return Lesson(journal, save=lambda _: None)


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("learner", LEARNERS)
def test_it_learns_what_the_listener_thinks(learner):
    lesson = in_memory(learner)
    answer(lesson, opinions=CONTRARY)
    assert opinions_in(lesson.outcome.sounds) == CONTRARY
    assert (lesson.question, lesson.progress, lesson.outcome.trusted) == (None, 1, True)
    with pytest.raises(NonverbalError, match="has ended"):
        lesson.answer("", "stuck", 5)


def test_a_question_does_not_hold_the_state_meant():
    assert set(asdict(teach().question)) == {"id", "number", "sound"}


@pytest.mark.parametrize(
    ("state", "confidence", "reason"),
    [
        ("stuck", 10.5, "0 to 10"),
        ("stuck", -1, "0 to 10"),
        ("stuck", math.nan, "0 to 10"),
        (None, math.inf, "0 to 10"),
        ("happy", 5, "stuck, accomplished, progressing"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(state, confidence, reason):
    lesson = teach()
    answer(lesson, 2)
    before = lesson.journal
    with pytest.raises(NonverbalError, match=reason):
        lesson.answer(lesson.question.id, state, confidence)
    assert lesson.journal == before
    assert Profiles().unfinished("ada") == 2


def test_an_id_counts_once_whatever_closed_its_question():
    lesson, closed = teach(), []
    for close in (
        lambda: answer(lesson, 1),
        lambda: lesson.undo(lesson.question.id),
        lesson.void,
        lambda: answer(lesson, 1),
    ):
        closed.append(lesson.question.id)
        close()
    closed.append(lesson.question.id)
    lesson.close()
    lesson = teach(restart=True)
    answer(lesson, 1)
    assert len({*closed, lesson.question.id}) == 6
    for late in closed:
        with pytest.raises(NonverbalError, match="not the open one"):
            lesson.answer(late, "stuck", 5)
        with pytest.raises(NonverbalError, match="not the open one"):
            lesson.undo(late)
    assert lesson.question.number == 2


def test_a_void_question_is_asked_again():
    lesson = teach()
    asked = lesson.question
    lesson.void()
    assert (lesson.question.number, lesson.question.sound) == (1, asked.sound)
    with pytest.raises(NonverbalError, match="no answer to undo"):
        lesson.undo(lesson.question.id)


@given(
    learner=st.sampled_from(LEARNERS),
    moves=st.lists(st.sampled_from([*STUDY_VOCABULARY.states, None, "undo", "void"]), max_size=12),
)
def test_undone_and_void_questions_leave_no_trace(learner, moves):
    lesson, straight = in_memory(learner), in_memory(learner)
    for move in moves:
        if not (question := lesson.question):
            break
        if move == "void":
            lesson.void()
        elif move != "undo":
            lesson.answer(question.id, move, 7)
        elif question.number > 1:
            lesson.undo(question.id)
    for given_answer in lesson.journal.answers:
        assert straight.question.sound == given_answer.sound
        straight.answer(straight.question.id, given_answer.state, 7)
    assert (straight.progress, straight.outcome) == (lesson.progress, lesson.outcome)
    assert Journal.model_validate_json(lesson.journal.model_dump_json()) == lesson.journal


def test_it_resumes_at_the_same_question():
    with closing(teach()) as lesson:
        answer(lesson, 4)
    resumed = teach()
    assert (resumed.question, resumed.progress) == (lesson.question, lesson.progress)


def test_stored_answers_stand_though_the_learner_would_now_ask_otherwise():
    with closing(teach()) as lesson:
        answer(lesson, 4)
    path = Profiles().folder / "ada" / "lesson.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seed": 99}))
    resumed = teach()
    assert (resumed.journal.answers, resumed.question) == (lesson.journal.answers, lesson.question)


@pytest.mark.parametrize(("first", "second"), [("bayes", "ucb1-informed"), (LONG.learner, "bayes")])
def test_another_learner_takes_over_the_answers(first, second):
    with closing(teach(LearnerSettings(learner=first))) as lesson:
        answer(lesson, 2)
    resumed = teach(LearnerSettings(learner=second))
    assert resumed.journal.answers == lesson.journal.answers
    answer(resumed)
    assert Profiles().load("ada").learner == second


def test_a_full_disk_refuses_each_answer_and_loses_none():
    lesson = teach(LearnerSettings())
    undisturbed = Lesson(lesson.journal, save=lambda _: None)
    while question := lesson.question:
        with pytest.raises(NonverbalError, match="cannot write"), full_disk():
            lesson.answer(question.id, None, 0)
        assert lesson.question == question
        assert Profiles().unfinished("ada") == question.number - 1
        answer(lesson, 1)
    answer(undisturbed)
    assert Profiles().load("ada").answers == undisturbed.journal.answers


def test_a_profile_has_one_teacher_at_a_time():
    with closing(teach()):
        for interfere in (teach, lambda: Profiles().delete("ada")):
            with pytest.raises(NonverbalError, match="being taught elsewhere"):
                interfere()
    assert teach().question.sound == Sound(140, 2, "flat")


TEACHER = """
from audio_expression.learners import LearnerSettings
from audio_expression.profiles import Profiles
from audio_expression.vocabulary import STUDY_VOCABULARY
settings = LearnerSettings(learner="ucb1-uninformed")
while True:
    lesson = Profiles().teach("ada", STUDY_VOCABULARY, settings, seed=1)
    while question := lesson.question:
        heard = {"down": "stuck", "up": "accomplished", "flat": "progressing"}[question.sound.bend]
        lesson.answer(question.id, heard, 9)
        print(flush=True)
    lesson.close()
"""


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.soak)])
def test_a_kill_at_any_moment_loses_no_acknowledged_answer(kills):
    rng, profiles, stored = random.Random(0), Profiles(), 0
    for _ in range(kills):
        with subprocess.Popen([sys.executable, "-c", TEACHER], stdout=subprocess.PIPE) as teacher:
            acknowledged = len(teacher.stdout.readline())
            time.sleep(rng.uniform(0, 0.2))
            teacher.kill()
            acknowledged += len(teacher.stdout.read())
        taught = [profiles.load("ada", revision) for revision in profiles.revisions("ada")]
        before, stored = stored, profiles.unfinished("ada") + sum(len(p.answers) for p in taught)
        assert 0 < acknowledged <= stored - before
