"""The screens of teaching, whether the lesson runs in this process or on a robot."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from audio_expression.page.screens import (
    Action,
    Button,
    Choice,
    Clip,
    Item,
    Labels,
    Screen,
    checked_replies,
    question_screen,
)
from audio_expression.profiles.lesson import Question
from audio_expression.sound import Sound
from audio_expression.synthesis import Voice

INTRODUCTION = """\
The robot plays a few short sounds. For each one, say what you think it means and how sure you are.
There are no wrong answers: the robot is looking for the sounds that make sense to you."""
NAME = Item(id="name", ask="Name")

RobotPlay = Callable[[str | None], None]
"""Sounds a state on the robot; or, given None, the open question."""


@dataclass(frozen=True)
class Situation:
    """Where teaching stands."""

    profile: str
    meanings: dict[str, str]
    learned: dict[str, Sound] = field(default_factory=dict)
    """The profile's sounds; empty if it has not been taught."""
    unfinished: int = 0
    learning: bool = False
    question: Question | None = None
    """None while learning means that no sound can be played, and `message` says why."""
    progress: float = 0.0
    ended_by: str = ""
    """The question whose answer has just ended the lesson, and can still be undone."""
    failed: bool = False
    message: str = ""


class Pupil(Protocol):
    """Who is being taught."""

    def situation(self) -> Situation | None:
        """None while the pupil cannot be reached."""

    def start(self, profile: str, *, refine: bool, restart: bool) -> None: ...

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None: ...

    def undo(self, question_id: str) -> None: ...

    def stop(self) -> None: ...


class Teaching:
    """The browser plays the sounds in a voice, or the robot plays them."""

    def __init__(self, pupil: Pupil, speaker: Voice | RobotPlay) -> None:
        self._pupil = pupil
        self._speaker = speaker
        self._naming = False

    def screen(self) -> Screen:
        now = self._pupil.situation()
        if not now:
            return Screen(
                id="absent",
                title="Waiting for the robot",
                text="This page goes on by itself once the sound_bandit node can be reached.",
            )
        if now.question:
            playing = self._playing({now.question.id: now.question.sound})
            return question_screen(
                now.question, now.meanings, Labels(), progress=now.progress, **playing
            )
        if now.learning:
            return Screen(
                id="silent", title="The robot cannot be heard", text=now.message, can_stop=True
            )
        if self._naming:
            return Screen(
                id="naming",
                title="Who is teaching?",
                text="The sounds are stored under this name.",
                items=(NAME,),
                buttons=(
                    Button(action="back", label="Back"),
                    Button(action="start", label="Start", style="primary"),
                ),
            )
        return self._home(now)

    def act(self, action: Action) -> None:
        if action.name == "answer":
            self._pupil.answer(action.screen, action.state, action.confidence)
        elif action.name == "undo":
            self._pupil.undo(action.screen)
        elif action.name == "reopen" and (now := self._pupil.situation()):
            self._pupil.undo(now.ended_by)
        elif action.name == "stop":
            self._pupil.stop()
        elif action.name == "play" and not isinstance(self._speaker, Voice):
            self._speaker(action.state)
        elif action.name in ("start", "restart", "refine") and (now := self._pupil.situation()):
            name = (
                checked_replies((NAME,), action.replies)[NAME.id] if self._naming else now.profile
            )
            self._pupil.start(
                name, refine=action.name == "refine", restart=action.name == "restart"
            )
        self._naming = action.name == "rename"

    def _home(self, now: Situation) -> Screen:
        title, text, offers = _next_steps(now)
        shown = {} if now.unfinished or now.failed else now.learned
        undo = [Button(action="reopen", label="Undo last answer")] if now.ended_by else []
        return Screen(
            id=f"home {zlib.crc32(repr(now).encode())}",
            title=title,
            stage=f"Profile: {now.profile}",
            text=text,
            samples=tuple(
                Choice(state=state, meaning=now.meanings[state], detail=str(sound))
                for state, sound in shown.items()
            ),
            buttons=(*undo, Button(action="rename", label="Someone else"), *offers),
            **self._playing(shown),
        )

    def _playing(self, sounds: dict[str, Sound]) -> dict[str, Any]:
        if not isinstance(self._speaker, Voice):
            return {"robot_plays": True}
        return {"clips": {key: Clip(sound, self._speaker) for key, sound in sounds.items()}}


def _next_steps(now: Situation) -> tuple[str, str, list[Button]]:
    """The home screen's title, text and buttons."""
    again = Button(action="restart", label="Start over")
    if now.unfinished:
        saved = "One answer is" if now.unfinished == 1 else f"{now.unfinished} answers are"
        go_on = Button(action="start", label="Continue", style="primary")
        return (
            "Go on where you stopped",
            f"{saved} saved. Starting over discards them.",
            [again, go_on],
        )
    if now.failed:
        retry = Button(action="start", label="Try again", style="primary")
        return "That did not work", now.message, [retry]
    if now.learned:
        refine = Button(action="refine", label="Refine", style="primary")
        text = f"{now.message} Play them here, or refine them with more answers."
        return "Your robot's sounds", text, [again, refine]
    start = Button(action="start", label="Start", style="primary")
    return "Teach the robot its sounds", INTRODUCTION, [start]
