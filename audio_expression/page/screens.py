"""What the browser is sent, and what it sends back."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    computed_field,
    model_validator,
)

from audio_expression.profiles.lesson import Question
from audio_expression.sound import Sound
from audio_expression.synthesis import Voice
from nonverbal_common.errors import NonverbalError

PICTURES = Path(__file__).with_name("pictures")
MAX_REPLY_LENGTH = 2000


def _no_boolean(written: object) -> object:
    if isinstance(written, bool):
        raise NonverbalError(
            "YAML needs quotes around yes, no, true and false, to keep them as text"
        )
    return written


Line = Annotated[str, Field(min_length=1, max_length=500), BeforeValidator(_no_boolean)]


class Shape(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )


class Labels(Shape):
    """The words that recur on the page. A study's file can replace any of them."""

    language: Line = "en"
    heading: Line = "Robot sounds"
    sound: Line = "Sound"
    progress: Line = "Progress"
    question: Line = "What is the robot telling you?"
    none: Line = "None of these"
    confidence: Line = "How sure are you?"
    unsure: Line = "Not at all"
    sure: Line = "Certain"
    play: Line = "Play"
    replay: Line = "Play again"
    next: Line = "Next"
    undo: Line = "Undo"
    stop: Line = "Stop"
    optional: Line = "optional"
    listen_first: Line = "Play the sound first."
    offline: Line = "The connection is lost. Your answers so far are saved. Trying again…"


@dataclass(frozen=True)
class Clip:
    """A sound for the browser to play."""

    sound: Sound
    voice: Voice


class Button(Shape):
    action: str
    label: str
    style: Literal["primary", "plain"] = "plain"


class Choice(Shape):
    state: str
    meaning: str
    detail: str = ""


class Item(Shape):
    """One question of a survey: a choice if it has `choices`, or else free text."""

    id: str = Field(pattern=r"^\w+$", max_length=40)
    ask: Line
    choices: tuple[Line, ...] = Field(default=(), max_length=30)
    optional: bool = False

    @model_validator(mode="after")
    def _check_choices(self) -> "Item":
        if len(set(self.choices)) < len(self.choices):
            raise NonverbalError(f"{self.id} lists a choice twice")
        return self


class Screen(Shape):
    """The page draws whichever parts are filled in, in this order."""

    id: str
    """Sent back with each action, so that one from an outdated screen does nothing."""
    title: str
    labels: Labels = Labels()
    stage: str = ""
    progress: float | None = None
    picture: Path = Field(default=PICTURES / "robot.svg", exclude=True)
    picture_shows: str = ""
    text: str = ""
    """Plain text, a paragraph to a line."""
    choices: tuple[Choice, ...] = ()
    """These make the screen a question about its sound, whose key is the screen's id."""
    samples: tuple[Choice, ...] = ()
    """Sounds to hear, whose keys are their states."""
    items: tuple[Item, ...] = ()
    buttons: tuple[Button, ...] = ()
    can_stop: bool = False
    robot_plays: bool = False
    clips: dict[str, InstanceOf[Clip]] = Field(default={}, exclude=True)

    @computed_field
    def picture_version(self) -> int:
        """Tells the browser when to fetch the picture anew."""
        return zlib.crc32(bytes(self.picture))


class Action(Shape):
    screen: str = Field(max_length=100)
    name: str = Field(max_length=40)
    state: str | None = Field(default=None, max_length=100)
    confidence: float | None = Field(default=None, ge=0, le=10)
    replies: dict[str, Annotated[str, Field(max_length=MAX_REPLY_LENGTH)]] = {}


class Flow(Protocol):
    """The server calls one method at a time, and passes on only what the screen offered."""

    def screen(self) -> Screen: ...

    def act(self, action: Action) -> None: ...


def question_screen(
    question: Question, meanings: dict[str, str], labels: Labels, **parts: Any
) -> Screen:
    undo = (Button(action="undo", label=labels.undo),) if question.number > 1 else ()
    return Screen(
        id=question.id,
        title=f"{labels.sound} {question.number}",
        labels=labels,
        choices=tuple(Choice(state=state, meaning=words) for state, words in meanings.items()),
        buttons=(*undo, Button(action="answer", label=labels.next, style="primary")),
        can_stop=True,
        **parts,
    )


def checked_replies(items: tuple[Item, ...], replies: dict[str, str]) -> dict[str, str]:
    """A reply for each item; an empty one where an optional item was passed over."""
    checked = {item.id: replies.get(item.id, "") for item in items}
    for item in items:
        reply = checked[item.id]
        if not reply and not item.optional:
            raise NonverbalError(f"this needs an answer: {item.ask}")
        if reply and item.choices and reply not in item.choices:
            raise NonverbalError(f"{reply!r:.60} is not among the choices for: {item.ask}")
    return checked
