"""A study's logs as tidy tables: one row for each observation."""

from collections.abc import Iterator
from pathlib import Path

from audio_expression.learners import Answer
from audio_expression.profiles.lesson import Journal
from audio_expression.sound import Sound
from audio_expression.study.logs import (
    DESIGN_FILE,
    ENDS,
    Design,
    Participant,
    is_study,
    load_participants,
)
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import csv_bytes

Rows = Iterator[tuple[object, ...]]


def export_study(folder: Path) -> dict[str, bytes]:
    """Each table's CSV under its file name. The study may be running."""
    if not is_study(folder):
        raise NonverbalError(f"{folder} is not a study's folder: it has no {DESIGN_FILE}")
    levels = tuple(Design.load(folder / DESIGN_FILE).vocabulary.parameters)
    people = load_participants(folder)
    tables = {
        "participants.csv": (("status", "started", "ended"), _participation),
        "answers.csv": (("init", "step", "target", *levels, "answer", "confidence"), _answers),
        "final_q.csv": (("init", "state", *levels, "q"), _final_values),
        "recognition.csv": (("phase", "voice", "state", "answer", "confidence"), _recognition),
        "learned.csv": (("init", "state", *levels, "steps"), _learned),
        "surveys.csv": (("survey", "item", "reply"), _surveys),
    }
    return {
        name: csv_bytes(
            ("participant", "order", *columns),
            [(who.number, f"{who.learners[0]} first", *row) for who in people for row in rows(who)],
        )
        for name, (columns, rows) in tables.items()
    }


def _participation(person: Participant) -> Rows:
    if person.step in ENDS:
        yield person.step, person.started.isoformat(), person.updated.isoformat()
    else:
        yield "in progress", person.started.isoformat(), None


def _answers(person: Participant) -> Rows:
    for run in person.runs:
        for step, answer in enumerate(run.answers, 1):
            levels = _levels(answer.sound, run.vocabulary)
            yield _init(run), step, answer.target, *levels, *_reply(answer)


def _final_values(person: Participant) -> Rows:
    for run in person.runs:
        if run.outcome:
            for state, scores in zip(run.vocabulary.states, run.outcome.scores, strict=True):
                for sound, score in zip(run.vocabulary.sounds, scores, strict=True):
                    yield _init(run), state, *_levels(sound, run.vocabulary), score


def _learned(person: Participant) -> Rows:
    for run in person.runs:
        if run.outcome:
            for state, sound in run.outcome.sounds.items():
                yield _init(run), state, *_levels(sound, run.vocabulary), len(run.answers)


def _recognition(person: Participant) -> Rows:
    for trial, answer in zip(person.trials, person.recognition, strict=False):
        yield trial.phase, trial.robot, trial.state, *_reply(answer)


def _surveys(person: Participant) -> Rows:
    for survey, replies in person.surveys.items():
        for item, reply in replies.items():
            yield survey, item, reply


def _init(run: Journal) -> str:
    return run.learner.learner


def _levels(sound: Sound, vocabulary: Vocabulary) -> list[object]:
    return [getattr(sound, parameter) for parameter in vocabulary.parameters]


def _reply(answer: Answer) -> tuple[str, float | None]:
    return ("none", 0) if answer.state is None else (answer.state, answer.confidence)
