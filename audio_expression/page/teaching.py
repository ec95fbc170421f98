"""The screens of teaching, whether the lessons run in this process or on a robot."""

import zlib
from dataclasses import dataclass, field
from typing import Any, Protocol

from audio_expression.page.labels import TeachingLabels, filled
from audio_expression.page.places import Place, Places
from audio_expression.page.screens import (
    Action,
    Button,
    Clip,
    Item,
    Screen,
    check_offered,
    choice,
    primary,
    question_screen,
)
from audio_expression.profiles.lesson import Question
from audio_expression.profiles.profile import Summary
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name


@dataclass(frozen=True)
class Situation:
    """Where one listener's teaching stands."""

    profile: Summary
    meanings: dict[str, str]
    learning: bool = False
    question: Question | None = None
    """None while learning means that no sound can be played, and `message` says why."""
    progress: float = 0.0
    message: str = ""
    other_teacher: str = ""
    """Whose lesson has the speaker, if someone else's does."""
    ended_by: str = ""
    """The question whose answer has just ended the lesson, and can still be undone."""
    failed: bool = False
    clips: dict[str, Clip] | None = field(default=None, repr=False)
    """For the browser to play, by state or by the question's id. None where the robot plays."""


class TeachingBackend(Protocol):
    """Runs the lessons. `name` is a profile's."""

    @property
    def default_name(self) -> str: ...

    def situation(self, name: str) -> Situation | None:
        """None while the robot cannot be reached."""

    def start(self, name: str, *, refine: bool, restart: bool) -> None: ...

    def reopen(self, name: str, *, refine: bool) -> None:
        """Take up a lesson that a restart of this server cut short, if there is one."""

    def answer(self, name: str, action: Action) -> None: ...

    def undo(self, name: str, question_id: str) -> None: ...

    def stop(self, name: str) -> None:
        """Stop the lesson, or put away its result."""

    def play(self, name: str, state: str | None) -> None:
        """Have the robot sound a state; or, given None, the open question."""


class Teaching:
    def __init__(self, backend: TeachingBackend, places: Places, labels: TeachingLabels) -> None:
        self._backend, self._places, self._labels = backend, places, labels

    def screen(self, device: str) -> Screen:
        place, labels = self._place(device), self._labels
        if place.lesson:
            self._backend.reopen(place.profile, refine=place.lesson == "refine")
        whose = filled(labels.profile, name=place.profile) if place.profile else ""
        return self._screen(place).model_copy(update={"labels": labels, "whose": whose})

    def act(self, device: str, action: Action) -> None:
        check_offered(action, self.screen(device), self._labels)
        backend, places, place = self._backend, self._places, self._place(device)
        name = place.profile
        if action.screen == "naming":
            self._take_name(device, action.replies.get("name", ""))
        elif place.unconfirmed:
            places.store(device, profile=place.unconfirmed if action.name == "confirm" else "")
        elif action.name == "play":
            backend.play(name, action.state)
        elif action.name in ("start", "restart", "refine"):
            self._start(device, name, action.name)
        elif action.name == "stop":
            places.store(device, profile=name)
            backend.stop(name)
        else:  # an answer or an undo claims a lesson that was running before anyone came
            places.store(device, profile=name, lesson=place.lesson or "start")
            if action.name == "answer":
                backend.answer(name, action)
            else:
                backend.undo(name, self._situation(name).ended_by or action.screen)

    def _place(self, device: str) -> Place:
        return self._places.at(device, self._backend.default_name)

    def _start(self, device: str, name: str, action: str) -> None:
        self._places.store(device, profile=name, lesson=action)
        self._backend.start(name, refine=action == "refine", restart=action == "restart")

    def _take_name(self, device: str, typed: str) -> None:
        try:
            checked_name(typed)
        except NonverbalError:
            raise NonverbalError(self._labels.bad_name) from None
        now = self._situation(typed)
        profile, others = now.profile, self._places.others_with(typed, device)
        if profile.taught or profile.unfinished or profile.problem or now.learning or others:
            self._places.store(device, unconfirmed=profile.name)
        elif now.other_teacher:
            self._places.store(device, profile=profile.name)
        else:
            self._start(device, profile.name, "start")

    def _situation(self, name: str) -> Situation:
        if not (now := self._backend.situation(name)):
            raise NonverbalError(self._labels.absent)
        return now

    def _screen(self, place: Place) -> Screen:
        labels = self._labels
        if place.unconfirmed:
            return Screen(
                id=f"in use {zlib.crc32(place.unconfirmed.encode())}",
                title=filled(labels.in_use, name=place.unconfirmed),
                text=labels.in_use_text,
                buttons=(
                    Button(action="rename", label=labels.other_name),
                    primary("confirm", labels.is_me),
                ),
            )
        name = place.profile or self._backend.default_name
        if not (now := self._backend.situation(name)):
            return Screen(id="absent", title=labels.absent, text=labels.absent_text)
        if not place.profile:
            busy = now.other_teacher or (now.learning and name)
            return self._naming(filled(labels.busy, name=busy) if busy else "")
        stop = Button(action="stop", label=labels.stop)
        if now.question:
            parts = {"progress": now.progress, "stop": stop, **_playing(now)}
            return question_screen(now.question, now.meanings, labels, **parts)
        if now.learning:
            return Screen(id="silent", title=labels.silent, text=now.message, stop=stop)
        return self._home(now)

    def _naming(self, note: str, *buttons: Button) -> Screen:
        labels = self._labels
        return Screen(
            id="naming",
            title=labels.who,
            text=f"{note}\n{labels.who_text}",
            items=(Item(id="name", ask=labels.name),),
            buttons=(*buttons, primary("start", labels.start)),
        )

    def _home(self, now: Situation) -> Screen:
        labels, profile = self._labels, now.profile
        title, text, offers = _next_steps(now, labels)
        naming = self._naming("", Button(action="back", label=labels.back))
        rename = Button(action="rename", label=labels.someone_else, dialog=naming)
        if profile.pooled:
            rename = Button(action="rename", label=labels.teach_own, style="primary", dialog=naming)
        undo = [Button(action="reopen", label=labels.undo_last)] if now.ended_by else []
        marks = dict.fromkeys(profile.not_learned, labels.not_learned)
        samples = tuple(
            choice(state, meaning, labels, marks.get(state, ""))
            for state, meaning in now.meanings.items()
        )
        return Screen(
            id=f"home {zlib.crc32(repr(now).encode())}",
            title=title,
            text=text,
            samples=samples if profile.taught and not now.other_teacher else (),
            buttons=(*undo, rename, *offers),
            **_playing(now),
        )


def _playing(now: Situation) -> dict[str, Any]:
    return {"robot_plays": True} if now.clips is None else {"clips": now.clips}


def _next_steps(now: Situation, labels: TeachingLabels) -> tuple[str, str, list[Button]]:
    """The home screen's title, text and buttons."""
    profile, again = now.profile, Button(action="restart", label=labels.restart)
    if now.other_teacher:
        return filled(labels.busy, name=now.other_teacher), labels.busy_text, []
    if profile.pooled:
        return labels.learned, labels.pooled_text, []
    if profile.problem:
        text = f"{labels.damaged_text}\n{profile.problem}"
        return labels.damaged, text, [primary("restart", labels.restart)]
    if profile.unfinished:
        text = filled(labels.stopped_text, count=profile.unfinished)
        return labels.stopped, text, [again, primary("start", labels.resume)]
    if now.failed:
        keep = Button(action="stop", label=labels.keep)
        return labels.failed, labels.failed_text, [keep, primary("start", labels.retry)]
    if profile.new_states:
        return labels.new_states, labels.new_states_text, [primary("start", labels.teach_new)]
    if profile.taught:
        text = labels.partly_learned_text if profile.not_learned else labels.learned_text
        return labels.learned, text, [again, primary("refine", labels.refine)]
    return labels.welcome, labels.introduction, [primary("start", labels.start)]
