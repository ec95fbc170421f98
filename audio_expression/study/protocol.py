"""The study on the page. Each device is one participant, and many take part at once."""

import logging
import re
import secrets
import zlib
from collections.abc import Callable
from typing import Any

from audio_expression.page.labels import filled
from audio_expression.page.screens import (
    Action,
    Button,
    Clip,
    Item,
    Screen,
    check_offered,
    checked_replies,
    primary,
    question_screen,
)
from audio_expression.study.folder import StudyFolder
from audio_expression.study.logs import ENDS, load_participants
from audio_expression.study.script import Notice
from audio_expression.study.visit import Visit
from nonverbal_common.errors import NonverbalError


class Study:
    def __init__(
        self, study: StudyFolder, new_seed: Callable[[], int] = lambda: secrets.randbits(32)
    ) -> None:
        self._study, self._new_seed = study, new_seed
        self._visits = [Visit(study, person) for person in load_participants(study.path)]
        self._fault = ""
        """What is wrong with the script as it now is. Nobody can begin until that is mended."""

    def screen(self, device: str) -> Screen:
        visit = self._visit_at(device)
        if self._study.has_changed() and not (visit and self._fault):
            self._reload()
        labels, whose = self._study.script.labels, ""
        if visit:
            whose = f"{labels.participant} {visit.person.number}"
            if visit.person.step not in ENDS:
                whose += f"\n{labels.code} {visit.person.code}"
        screen = self._step(visit) if visit else self._entrance()
        return screen.model_copy(update={"labels": labels, "whose": whose})

    def act(self, device: str, action: Action) -> None:
        visit = self._visit_at(device)
        # Leaving counts whatever has happened since it was chosen, and however often it is sent.
        if visit and action.screen == _id(visit, "leaving") and action.name in ("keep", "erase"):
            visit.leave(erase=action.name == "erase")
            return
        check_offered(action, self.screen(device), self._study.script.labels)
        if visit:
            self._move(visit, action)
        else:
            self._admit(device, action)

    def _reload(self) -> None:
        try:
            self._study, self._fault = StudyFolder(self._study.path), ""
        except NonverbalError as error:
            if str(error) != self._fault:
                logging.getLogger(__name__).warning("nobody can begin the study: %s", error)
            self._fault = str(error)

    def _visit_at(self, device: str) -> Visit | None:
        return next((visit for visit in self._visits if visit.person.device == device), None)

    def _unclaimed(self) -> list[Visit]:
        """Someone who is midway in a log of version 1, which names no device and has no code."""
        return [v for v in self._visits if not v.person.code and v.person.step not in ENDS]

    def _admit(self, device: str, action: Action) -> None:
        if action.name == "agree":
            others = [visit.person for visit in self._visits]
            self._visits.append(Visit.begin(self._study, others, device, self._new_seed()))
        elif action.name == "claim":
            self._unclaimed()[-1].move_to(device)
        else:
            self._visit_with(action.replies.get("code", "")).move_to(device)

    def _visit_with(self, code: str) -> Visit:
        typed = _plain(code)
        for visit in self._visits:
            if typed and typed == _plain(visit.person.code) and not visit.person.dismissed:
                return visit
        raise NonverbalError(self._study.script.labels.wrong_code)

    def _move(self, visit: Visit, action: Action) -> None:
        step = visit.person.step
        match action.name:
            case "next" if step.endswith("_survey"):
                replies = checked_replies(getattr(self._study.script, step).items, action.replies)
                visit.go_on(surveys=visit.person.surveys | {step.removesuffix("_survey"): replies})
            case "next":
                visit.go_on()
            case "answer":
                visit.answer(action)
            case "undo":
                visit.undo()
            case "dismiss":
                visit.dismiss()

    def _entrance(self) -> Screen:
        """Its id follows the text, so that nobody agrees to one which they were not shown."""
        script = self._study.script
        labels, consent = script.labels, script.consent
        back = Button(action="back", label=labels.back)
        code = Screen(
            id="code",
            title=labels.enter_code,
            text=labels.code_hint,
            items=(Item(id="code", ask=labels.code),),
            buttons=(back, primary("move", labels.next)),
        )
        returning = [Button(action="code", label=labels.have_code, dialog=code)]
        for visit in self._unclaimed()[-1:]:
            label = filled(labels.go_on_as, number=visit.person.number)
            returning.append(Button(action="claim", label=label))
        if self._fault:
            text = f"{labels.tell_researcher}\n{self._fault}"
            return Screen(id="closed", title=labels.closed, text=text, buttons=tuple(returning))
        again = Button(action="back", label=labels.next_participant)
        declined = _notice(script.declined, "declined", again)
        return _notice(
            consent,
            f"consent {zlib.crc32(repr(consent).encode())}",
            *returning,
            Button(action="decline", label=consent.decline, dialog=declined),
            primary("agree", consent.agree),
        )

    def _step(self, visit: Visit) -> Screen:
        script, step = self._study.script, visit.person.step
        labels = script.labels
        undo = [Button(action="undo", label=labels.undo)] if visit.just_answered else []
        if step in ENDS:
            farewell = script.thanks if step == "finished" else getattr(script, step)
            dismiss = Button(action="dismiss", label=labels.next_participant)
            return _notice(farewell, visit.person.screen, *undo, dismiss)
        buttons, stop = (*undo, primary("next", labels.next)), self._leave_button(visit)
        if step.endswith("_notice"):
            notice = getattr(script, step.removesuffix("_notice"))
            return _notice(notice, visit.person.screen, *buttons, stop=stop)
        if step.endswith("_survey"):  # with a lasting id, since the browser files its draft by it
            survey = getattr(script, step)
            return _notice(survey, _id(visit, step), *buttons, stop=stop, items=survey.items)
        question, robot, progress = visit.asking()
        performer = self._study.performers[robot]
        return question_screen(
            question,
            self._study.vocabulary.meanings,
            labels,
            progress=progress,
            stop=stop,
            picture=performer.picture,
            picture_shows=performer.picture_shows,
            clips={question.id: Clip(question.sound, performer.voice)},
        )

    def _leave_button(self, visit: Visit) -> Button:
        leaving, labels = self._study.script.leaving, self._study.script.labels
        dialog = _notice(
            leaving,
            _id(visit, "leaving"),
            Button(action="erase", label=leaving.erase),
            Button(action="keep", label=leaving.keep),
            primary("back", leaving.stay),
            unsent=labels.unsent,
        )
        return Button(action="stop", label=labels.stop, dialog=dialog)


def _notice(notice: Notice, screen_id: str, *buttons: Button, **parts: Any) -> Screen:
    return Screen(id=screen_id, title=notice.title, text=notice.text, buttons=buttons, **parts)


def _id(visit: Visit, screen: str) -> str:
    return f"{screen} {visit.person.code}"


def _plain(code: str) -> str:
    return re.sub(r"\W", "", code).upper()
