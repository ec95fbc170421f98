"""What the browser is sent, and what it sends back."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field, InstanceOf, computed_field, model_validator

from audio_expression.page.labels import Labels, Line, Shape, StateWords
from audio_expression.profiles.lesson import Question
from audio_expression.sound import Sound
from audio_expression.synthesis import Voice
from nonverbal_common.errors import NonverbalError

PICTURES = Path(__file__).with_name("pictures")
MAX_REPLY_LENGTH = 2000


@dataclass(frozen=True)
class Clip:
    """A sound for the browser to play."""

    sound: Sound
    voice: Voice


class Button(Shape):
    """It sends its action. The browser itself shows a dialog, and closes it on "back"."""

    action: str
    label: str
    style: Literal["primary", "plain"] = "plain"
    dialog: "Screen | None" = None


class Choice(Shape):
    state: str
    name: str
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
    labels: Labels | None = None
    """A dialog has these, and `whose`, from the screen that opens it."""
    whose: str = ""
    stop: Button | None = None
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
    unsent: str = ""
    """If set, the browser keeps this screen's action until it arrives, and says this meanwhile."""
    robot_plays: bool = False
    clips: dict[str, InstanceOf[Clip]] = Field(default_factory=dict, exclude=True)

    @computed_field
    def picture_version(self) -> int:
        """Tells the browser when to fetch the picture anew."""
        return zlib.crc32(bytes(self.picture))

    def offers(self) -> dict[str, list[str]]:
        """The actions of this screen and of its dialogs, under their ids."""
        buttons = [*self.buttons, self.stop] if self.stop else self.buttons
        offers = {self.id: ["play"] if self.robot_plays else []}
        for button in buttons:
            if button.dialog:
                offers |= button.dialog.offers()
            else:
                offers[self.id].append(button.action)
        return offers


class Action(Shape):
    screen: str = Field(max_length=100)
    name: str = Field(max_length=40)
    state: str | None = Field(default=None, max_length=100)
    confidence: float | None = Field(default=None, ge=0, le=10)
    seconds: float | None = Field(default=None, ge=0)
    """From the sound's first start to the answer."""
    replays: int | None = Field(default=None, ge=0)
    replies: dict[str, Annotated[str, Field(max_length=MAX_REPLY_LENGTH)]] = {}  # noqa: RUF012


class Flow(Protocol):
    """Keeps a place for each device. The server calls one method at a time."""

    def screen(self, device: str) -> Screen: ...

    def act(self, device: str, action: Action) -> None: ...


def primary(action: str, label: str) -> Button:
    return Button(action=action, label=label, style="primary")


def choice(state: str, meaning: str, labels: Labels, detail: str = "") -> Choice:
    words = labels.states.get(state, StateWords())
    name = words.name or state.replace("_", " ")
    return Choice(state=state, name=name, meaning=words.meaning or meaning, detail=detail)


def question_screen(
    question: Question, meanings: dict[str, str], labels: Labels, **parts: Any
) -> Screen:
    undo = (Button(action="undo", label=labels.undo),) if question.number > 1 else ()
    return Screen(
        id=question.id,
        title=f"{labels.sound} {question.number}",
        choices=tuple(choice(state, meaning, labels) for state, meaning in meanings.items()),
        buttons=(*undo, primary("answer", labels.next)),
        **parts,
    )


def check_offered(action: Action, screen: Screen, labels: Labels) -> None:
    if (offered := screen.offers().get(action.screen)) is None:
        raise NonverbalError(labels.moved_on)
    if action.name not in offered:
        raise NonverbalError(f"{action.name!r} is not on offer. There is: {', '.join(offered)}")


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
