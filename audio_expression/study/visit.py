"""One participant's way through the protocol. Each move is on disk before it takes effect."""

import random
from datetime import datetime, timezone
from functools import partial
from typing import Any, get_args

from audio_expression.learners import Answer
from audio_expression.profiles.lesson import Journal, Lesson, new_id
from audio_expression.sound import Sound
from audio_expression.study.folder import StudyFolder
from audio_expression.study.logs import Participant, Phase, Step, Trial, participant_file
from nonverbal_common.errors import NonverbalError

STEPS: tuple[Step, ...] = get_args(Step)
RUNS = ("first_run", "second_run")
PHASES = get_args(Phase)


class Visit:
    def __init__(self, study: StudyFolder, person: Participant) -> None:
        self.person = person
        self._study = study
        self._lesson: Lesson | None = None

    @classmethod
    def begin(cls, study: StudyFolder, others: list[Participant], seed: int) -> "Visit":
        """Enrol someone who has agreed, in the order that fewer people have finished."""
        orders = [study.script.learners, study.script.learners[::-1]]
        finished = [other.learners for other in others if other.step == "finished"]
        dice, states = random.Random(seed), list(study.vocabulary.states)
        person = Participant(
            number=others[-1].number + 1 if others else 1,
            learners=min(orders, key=finished.count),
            step=STEPS[0],
            screen="",
            started=_now(),
            updated=_now(),
            consent=study.script.consent.text,
            seed=seed,
            trials=tuple(
                Trial(phase=phase, robot=robot, state=state)
                for phase in PHASES
                for robot in study.performers
                for state in dice.sample(states, len(states))
            ),
        )
        visit = cls(study, person)
        visit._store(step=next(filter(visit._is_held, STEPS)))
        return visit

    @property
    def lesson(self) -> Lesson:
        """The learning run that they are in."""
        self._lesson = self._lesson or self._open_run(self.person.step)
        return self._lesson

    @property
    def just_answered(self) -> Step | None:
        """The step before this one, if an answer ended it. That answer can still be undone."""
        earlier = [step for step in STEPS[: STEPS.index(self.person.step)] if self._is_held(step)]
        return earlier[-1] if earlier and earlier[-1] in RUNS + PHASES else None

    @property
    def trial(self) -> Trial:
        return self.person.trials[len(self.person.recognition)]

    @property
    def trials_each_phase(self) -> int:
        return len(self.person.trials) // 2

    @property
    def trials_answered(self) -> int:
        """In this phase."""
        return len(self.person.recognition) % self.trials_each_phase

    @property
    def trial_sound(self) -> Sound:
        """The starting sound before learning, and the second run's after it."""
        learned = self.person.runs[-1].outcome if self.trial.phase == "after" else None
        state = self.trial.state
        return learned.sounds[state] if learned else self._study.vocabulary.states[state].sound

    def go_on(self, **changes: Any) -> None:
        later = STEPS[STEPS.index(self.person.step) + 1 :]
        self._store(step=next(filter(self._is_held, later)), **changes)

    def answer_trial(self, state: str | None, confidence: float | None) -> None:
        states = self._study.vocabulary.states
        if state is not None and state not in states:
            raise NonverbalError(f"{state!r} is not a state: choose from {', '.join(states)}")
        answers = (*self.person.recognition, Answer(self.trial_sound, state, confidence))
        if self.trials_answered + 1 == self.trials_each_phase:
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

    def leave(self, *, erase: bool) -> None:
        if erase:
            self._store(step="erased", surveys={}, trials=(), recognition=(), runs=())
        else:
            self._store(step="left")

    def dismiss(self) -> None:
        self._store(dismissed=True, updated=self.person.updated)

    def _open_run(self, step: Step) -> Lesson:
        person, run = self.person, RUNS.index(step)
        begun = Journal(
            learner=self._study.learner(person.learners[run]),
            seed=person.seed + run,
            vocabulary=self._study.vocabulary,
        )
        if person.runs[run:]:  # with today's path to the prior: the folder may have moved
            begun = person.runs[run].model_copy(update={"learner": begun.learner})
        return Lesson(begun, partial(self._keep_run, step))

    def _keep_run(self, step: Step, journal: Journal) -> None:
        runs = (*self.person.runs[: RUNS.index(step)], journal)
        if journal.outcome:
            self.go_on(runs=runs)
            self._lesson = None
        else:
            self._store(step=step, runs=runs)

    def _is_held(self, step: Step) -> bool:
        """A survey with nothing to ask is passed over."""
        return not step.endswith("_survey") or bool(getattr(self._study.script, step).items)

    def _store(self, **changes: Any) -> None:
        person = self.person.model_copy(update={"screen": new_id(), "updated": _now()} | changes)
        person.save(participant_file(self._study.path, person.number))
        self.person = person


def _now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)
