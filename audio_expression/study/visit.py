"""One participant's way through the protocol. Each move is on disk before it takes effect."""

import logging
import random
import secrets
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import product
from typing import Any, get_args

from audio_expression.learners import Answer
from audio_expression.page.screens import Action
from audio_expression.profiles.lesson import Journal, Lesson, Question, new_id
from audio_expression.sound import Sound
from audio_expression.study.folder import StudyFolder
from audio_expression.study.logs import (
    ENDS,
    RUNS,
    Participant,
    Phase,
    Step,
    Timing,
    Trial,
    participant_file,
    take_number,
)
from nonverbal_common.errors import NonverbalError

STEPS: tuple[Step, ...] = get_args(Step)
PHASES = get_args(Phase)
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that looks like another
ABANDONED_AFTER = timedelta(hours=1)


class Visit:
    def __init__(self, study: StudyFolder, person: Participant) -> None:
        self.person = person
        self._study = study
        self._lesson: Lesson | None = None

    @classmethod
    def begin(
        cls, study: StudyFolder, others: list[Participant], device: str, seed: int
    ) -> "Visit":
        """Enrol someone who has agreed."""
        learners = () if study.profile_sounds else _rarer_order(study.script.learners, others)
        person = Participant(
            number=take_number(study.path, others),
            device=device,
            code=_new_code(),
            learners=learners,
            step=STEPS[0],
            screen="",
            started=_now(),
            updated=_now(),
            consent=study.script.consent.text,
            seed=seed,
            trials=_draw_trials(study, learners, random.Random(seed)),
        )
        visit = cls(study, person)
        visit._store(step=next(filter(visit._has_step, STEPS)))
        return visit

    @property
    def just_answered(self) -> Step | None:
        """The step before this one, if an answer ended it. That answer can still be undone."""
        earlier = [step for step in STEPS[: STEPS.index(self.person.step)] if self._has_step(step)]
        return earlier[-1] if earlier and earlier[-1] in RUNS + PHASES else None

    def asking(self) -> tuple[Question, str, float]:
        """The open question, the robot that sounds it, and the progress through this step."""
        person = self.person
        if person.step in RUNS and (question := (lesson := self._run(person.step)).question):
            return question, self._study.script.robots[0].name, lesson.progress
        trial, block = person.trials[len(person.recognition)], self._block()
        answered = block.index(len(person.recognition))
        question = Question(person.screen, answered + 1, self._sound_of(trial))
        return question, trial.robot, answered / len(block)

    def go_on(self, **changes: Any) -> None:
        later = STEPS[STEPS.index(self.person.step) + 1 :]
        self._store(step=next(filter(self._has_step, later)), **changes)

    def answer(self, action: Action) -> None:
        question, step, states = self.asking()[0], self.person.step, self._study.vocabulary.states
        if action.state is not None and action.state not in states:
            raise NonverbalError(
                f"{action.state!r} is not a state: choose from {', '.join(states)}"
            )
        answers = (
            *self.person.recognition,
            Answer(question.sound, action.state, action.confidence),
        )
        key = f"{step} {question.number}" if step in RUNS else f"trial {len(answers)}"
        timing = Timing(time=_now(), seconds=action.seconds, replays=action.replays)
        # Stored below, in one write with its answer.
        self.person = self.person.model_copy(
            update={"timings": self.person.timings | {key: timing}}
        )
        if step in RUNS:
            self._run(step).answer(action.screen, action.state, action.confidence)
        elif len(answers) == self._block().stop:
            self.go_on(recognition=answers)
        else:
            self._store(recognition=answers)

    def undo(self) -> None:
        """Withdraw the last answer, and go back to its question."""
        step = self.just_answered or self.person.step
        if step in RUNS:
            lesson = self._lesson or self._open_run(step)
            lesson.undo(lesson.question.id if lesson.question else lesson.ended_by)
        else:
            self._store(step=step, recognition=self.person.recognition[:-1])

    def move_to(self, device: str) -> None:
        """The device that they were on is free for someone else."""
        person = self.person
        self._store(device=device, code=person.code or _new_code(), updated=person.updated)

    def leave(self, *, erase: bool) -> None:
        if erase:
            self._store(step="erased", surveys={}, trials=(), recognition=(), runs=(), timings={})
            logging.getLogger(__name__).warning(
                "participant %d erased their answers: replace any earlier export or report",
                self.person.number,
            )
        elif self.person.step not in ENDS:
            self._store(step="left")
        self._lesson = None

    def dismiss(self) -> None:
        self._store(dismissed=True, device="", updated=self.person.updated)

    def _block(self) -> range:
        """This step's trials. A study that is listen-only has all of them in its first block."""
        trials = self.person.trials
        split = sum(trial.phase == "before" or not self.person.learners for trial in trials)
        return range(split) if self.person.step == "before" else range(split, len(trials))

    def _sound_of(self, trial: Trial) -> Sound:
        source = self.person.source_of(trial)
        for run in self.person.runs:
            if run.learner.learner == source and run.outcome:
                return run.outcome.sounds[trial.state]
        if source == "profile":
            return self._study.profile_sounds[trial.state]
        return self._study.vocabulary.states[trial.state].sound

    def _run(self, step: Step) -> Lesson:
        self._lesson = self._lesson or self._open_run(step)
        return self._lesson

    def _open_run(self, step: Step) -> Lesson:
        person, run = self.person, RUNS.index(step)
        begun = Journal(
            learner=self._study.learner(person.learners[run]),
            seed=person.seed + run,
            vocabulary=self._study.vocabulary,
        )
        if person.runs[run:]:  # with today's path to the prior: the folder may have moved
            begun = person.runs[run].model_copy(update={"learner": begun.learner})
        return Lesson(begun, partial(self._save_run, step))

    def _save_run(self, step: Step, journal: Journal) -> None:
        runs = (*self.person.runs[: RUNS.index(step)], journal)
        if journal.outcome:
            self.go_on(runs=runs)
            self._lesson = None
        else:
            self._store(step=step, runs=runs)

    def _has_step(self, step: Step) -> bool:
        if step.endswith("_survey"):
            return bool(getattr(self._study.script, step).items)
        return bool(self.person.learners) or step.removesuffix("_notice") not in (*RUNS, "after")

    def _store(self, **changes: Any) -> None:
        person = self.person.model_copy(update={"screen": new_id(), "updated": _now()} | changes)
        person.save(participant_file(self._study.path, person.number))
        self.person = person


def _rarer_order(learners: tuple[str, ...], others: list[Participant]) -> tuple[str, ...]:
    """The order that fewer people have finished, or are taking now."""
    taken = [
        other.learners
        for other in others
        if other.step == "finished"
        or (other.step not in ENDS and _now() - other.updated < ABANDONED_AFTER)
    ]
    return min(learners, learners[::-1], key=taken.count)


def _draw_trials(
    study: StudyFolder, learners: tuple[str, ...], rng: random.Random
) -> tuple[Trial, ...]:
    """Robot by robot. Sounds that are compared in one block are shuffled together."""
    blocks = [["start", "profile"]]
    if learners:
        blocks = [["start"], list(learners if study.script.test_both_learners else learners[1:])]
    trials = []
    for sources, robot in product(blocks, study.performers):
        pairs = list(product(sources, study.vocabulary.states))
        for source, state in rng.sample(pairs, len(pairs)):
            phase: Phase = "before" if source == "start" else "after"
            trials.append(Trial(phase=phase, robot=robot, state=state, source=source))
    return tuple(trials)


def _new_code() -> str:
    return "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(4)) for _ in range(2))


def _now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)
