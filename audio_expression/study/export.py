"""A study's logs as tidy tables: one row for each observation."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from audio_expression.learners import Answer
from audio_expression.sound import Sound
from audio_expression.study.logs import (
    DESIGN_FILE,
    ENDS,
    RUNS,
    Design,
    Participant,
    Timing,
    as_version_1,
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
    design, people = Design.load(folder / DESIGN_FILE), load_participants(folder)
    levels = tuple(design.vocabulary.parameters)
    reply, timing = ("answer", "confidence"), tuple(Timing.model_fields)
    tables: dict[str, tuple[tuple[str, ...], Callable[[Participant], Rows]]] = {
        "participants.csv": (("status", "started", "ended"), _participation),
        "answers.csv": (("init", "step", "target", *levels, *reply, *timing), _answers),
        "final_q.csv": (("init", "state", *levels, "q"), _final_values),
        "recognition.csv": (("phase", "voice", "state", *reply, "init", *timing), _recognition),
        "learned.csv": (("init", "state", *levels, "steps", "learned"), _learned),
        "surveys.csv": (("survey", "item", "reply"), partial(_surveys, design)),
    }
    return {
        name: csv_bytes(
            ("participant", "order", *columns),
            [(who.number, _order(who), *row) for who in people for row in rows(who)],
        )
        for name, (columns, rows) in tables.items()
    }


def _order(person: Participant) -> str:
    return f"{person.learners[0]} first" if person.learners else "listen only"


def _participation(person: Participant) -> Rows:
    if person.step in ENDS:
        yield person.step, person.started.isoformat(), person.updated.isoformat()
    else:
        yield "in progress", person.started.isoformat(), None


def _answers(person: Participant) -> Rows:
    for name, run in zip(RUNS, person.runs, strict=False):
        for step, answer in enumerate(run.answers, 1):
            levels, timing = _levels(answer.sound, run.vocabulary), _timing(person, name, step)
            yield run.learner.learner, step, answer.target, *levels, *_reply(answer), *timing


def _final_values(person: Participant) -> Rows:
    for run in person.runs:
        if run.outcome:
            for state, scores in zip(run.vocabulary.states, run.outcome.scores, strict=True):
                for sound, score in zip(run.vocabulary.sounds, scores, strict=True):
                    yield run.learner.learner, state, *_levels(sound, run.vocabulary), score


def _learned(person: Participant) -> Rows:
    for run in person.runs:
        if run.outcome:
            for state, sound in run.outcome.sounds.items():
                learned = run.outcome.trusted and state not in run.outcome.not_learned
                levels = _levels(sound, run.vocabulary)
                yield run.learner.learner, state, *levels, len(run.answers), str(learned).lower()


def _recognition(person: Participant) -> Rows:
    for number, answer in enumerate(person.recognition, 1):
        trial, timing = person.trials[number - 1], _timing(person, "trial", number)
        source = person.source_of(trial)
        yield trial.phase, trial.robot, trial.state, *_reply(answer), source, *timing


def _surveys(design: Design, person: Participant) -> Rows:
    for survey, replies in person.surveys.items():
        choices = {item.id: item.choices for item in getattr(design, f"{survey}_survey")}
        for item, reply in replies.items():
            yield survey, item, _as_written(reply, choices.get(item, ()))


def _as_written(reply: str, choices: tuple[str, ...]) -> str:
    """The researcher's own spelling of a choice that version 1 stored as a number."""
    if reply in choices:
        return reply
    return next((choice for choice in choices if as_version_1(choice) == reply), reply)


def _timing(person: Participant, part: str, number: int) -> tuple[object, ...]:
    timing = person.timings.get(f"{part} {number}")
    return (timing.time.isoformat(), timing.seconds, timing.replays) if timing else (None,) * 3


def _levels(sound: Sound, vocabulary: Vocabulary) -> list[object]:
    return [getattr(sound, parameter) for parameter in vocabulary.parameters]


def _reply(answer: Answer) -> tuple[str, float | None]:
    return ("none", 0) if answer.state is None else (answer.state, answer.confidence)
