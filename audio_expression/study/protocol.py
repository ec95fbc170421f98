"""The study on the page: one participant at a time, on whichever device has it open."""

import secrets
from collections.abc import Callable
from typing import Any

from audio_expression.page.screens import (
    Action,
    Button,
    Clip,
    Screen,
    checked_replies,
    question_screen,
)
from audio_expression.profiles.lesson import Question, new_id
from audio_expression.study.folder import StudyFolder
from audio_expression.study.logs import ENDS, load_participants
from audio_expression.study.script import Notice
from audio_expression.study.visit import RUNS, Visit


class Study:
    def __init__(
        self, study: StudyFolder, new_seed: Callable[[], int] = lambda: secrets.randbits(32)
    ) -> None:
        self._study, self._script = study, study.script
        self._new_seed = new_seed
        self._others = load_participants(study.path)
        is_midway = self._others and not self._others[-1].dismissed
        self._visit = Visit(study, self._others.pop()) if is_midway else None
        self._aside = ""
        """The id of the "declined" or "leaving" screen, while one is up. They change no log."""

    def screen(self) -> Screen:
        script, visit = self._script, self._visit
        onward = _primary("next", script.labels.next)
        dismiss = Button(action="dismiss", label=script.labels.next_participant)
        if not visit:
            if self._aside:
                return self._notice(script.declined, self._aside, dismiss)
            decline = Button(action="decline", label=script.consent.decline)
            agree = _primary("agree", script.consent.agree)
            return self._notice(script.consent, f"consent {len(self._others)}", decline, agree)
        if self._aside:
            erase = Button(action="erase", label=script.leaving.erase)
            keep = Button(action="keep", label=script.leaving.keep)
            stay = _primary("stay", script.leaving.stay)
            return self._notice(script.leaving, self._aside, erase, keep, stay)
        step, screen_id = visit.person.step, visit.person.screen
        undo = [Button(action="undo", label=script.labels.undo)] if visit.just_answered else []
        if step in ENDS:
            farewell = script.thanks if step == "finished" else script.left
            return self._notice(farewell, screen_id, *undo, dismiss)
        if step.endswith("_notice"):
            notice = getattr(script, step.removesuffix("_notice"))
            return self._notice(notice, screen_id, *undo, onward, can_stop=True)
        if step.endswith("_survey"):
            survey = getattr(script, step)
            return self._notice(survey, screen_id, *undo, onward, can_stop=True, items=survey.items)
        if step in RUNS and (question := visit.lesson.question):
            return self._question(question, script.robots[0].name, visit.lesson.progress)
        question = Question(screen_id, visit.trials_answered + 1, visit.trial_sound)
        progress = visit.trials_answered / visit.trials_each_phase
        return self._question(question, visit.trial.robot, progress)

    def act(self, action: Action) -> None:
        if action.name == "agree":
            self._visit = Visit.begin(self._study, self._others, self._new_seed())
        elif self._visit and action.name == "dismiss":
            self._visit.dismiss()
            self._others.append(self._visit.person)
            self._visit = None
        elif self._visit:
            self._move(self._visit, action)
        self._aside = new_id() if action.name in ("decline", "stop") else ""

    def _move(self, visit: Visit, action: Action) -> None:
        step = visit.person.step
        match action.name:
            case "next" if step.endswith("_survey"):
                replies = checked_replies(getattr(self._script, step).items, action.replies)
                visit.go_on(surveys=visit.person.surveys | {step.removesuffix("_survey"): replies})
            case "next":
                visit.go_on()
            case "answer" if step in RUNS:
                visit.lesson.answer(action.screen, action.state, action.confidence)
            case "answer":
                visit.answer_trial(action.state, action.confidence)
            case "undo":
                visit.undo()
            case "keep" | "erase":
                visit.leave(erase=action.name == "erase")

    def _notice(self, notice: Notice, screen_id: str, *buttons: Button, **parts: Any) -> Screen:
        return Screen(
            id=screen_id,
            title=notice.title,
            text=notice.text,
            buttons=buttons,
            labels=self._script.labels,
            stage=self._stage(),
            **parts,
        )

    def _question(self, question: Question, robot: str, progress: float) -> Screen:
        performer = self._study.performers[robot]
        return question_screen(
            question,
            self._study.vocabulary.meanings,
            self._script.labels,
            progress=progress,
            stage=self._stage(),
            picture=performer.picture,
            picture_shows=performer.picture_shows,
            clips={question.id: Clip(question.sound, performer.voice)},
        )

    def _stage(self) -> str:
        visit = self._visit
        return f"{self._script.labels.participant} {visit.person.number}" if visit else ""


def _primary(action: str, label: str) -> Button:
    return Button(action=action, label=label, style="primary")
