"""What a study stores: its design once, and a file for each participant."""

import logging
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Literal

import yaml

from audio_expression.learners import Answer
from audio_expression.page.labels import Shape
from audio_expression.page.screens import Item
from audio_expression.profiles.lesson import Journal
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document

DESIGN_FILE = "design.json"

Phase = Literal["before", "after"]
Step = Literal[
    "opening_survey",
    "before_notice",
    "before",
    "first_run_notice",
    "first_run",
    "second_run_notice",
    "second_run",
    "after_notice",
    "after",
    "closing_survey",
    "finished",
    "left",
    "erased",
]
RUNS = ("first_run", "second_run")
ENDS = ("finished", "left", "erased")


class Design(Document):
    """All that must stay the same for participants to be compared. Files stand as digests."""

    FORMAT: ClassVar[str] = "study design"
    VERSION: ClassVar[int] = 2

    learners: tuple[str, str]
    ucb1_rule: str
    prior: str
    vocabulary: Vocabulary
    robots: tuple[tuple[str, str, str], ...]
    """Name, voice and picture."""
    opening_survey: tuple[Item, ...]
    closing_survey: tuple[Item, ...]
    test_both_learners: bool = False
    max_questions: int = 0
    listen_only: dict[str, Sound] = {}  # noqa: RUF012
    """The profile's sounds, in a study with no teaching."""


class Trial(Shape):
    """One robot sounds one state, to see whether it is recognised."""

    phase: Phase
    robot: str
    state: str
    source: str = ""
    """Whose sound: "start", "profile", or a learner's name. Version 1 leaves it out."""


class Timing(Shape):
    """Of one answer."""

    time: datetime
    seconds: float | None
    """From the sound's first start to the answer."""
    replays: int | None


class Participant(Document):
    FORMAT: ClassVar[str] = "study participant"
    VERSION: ClassVar[int] = 2

    number: int
    device: str = ""
    code: str = ""
    """Typed on another device, it moves them there."""
    learners: tuple[str, ...]
    """In the order that this person meets them. None, in a study that is listen-only."""
    step: Step
    screen: str
    """The id of the screen that they are on, outside the learning runs."""
    started: datetime
    updated: datetime
    dismissed: bool = False
    """Their device has moved on to the next participant."""
    consent: str = ""
    """The text that they agreed to."""
    seed: int = 0
    surveys: dict[str, dict[str, str]] = {}  # noqa: RUF012
    trials: tuple[Trial, ...] = ()
    """All of them, drawn at the start."""
    recognition: tuple[Answer, ...] = ()
    """The answers to the trials so far."""
    runs: tuple[Journal, ...] = ()
    timings: dict[str, Timing] = {}  # noqa: RUF012
    """Under "trial N", "first_run N" or "second_run N", counted from 1."""

    def source_of(self, trial: Trial) -> str:
        return trial.source or ("start" if trial.phase == "before" else self.learners[1])


class LastNumber(Document):
    """So that deleting the newest participant's log does not free their number."""

    FORMAT: ClassVar[str] = "last participant number"

    number: int


def as_version_1(choice: str) -> str:
    """A survey's choice as version 1 stored it: `+1` as 1, and `1:30` as 90."""
    if re.fullmatch(r"[-+.\d][\w.:+-]*", choice):
        with suppress(ValueError, yaml.YAMLError):
            if isinstance(number := yaml.safe_load(choice), int | float):
                return str(number)
    return choice


def is_study(folder: Path) -> bool:
    return (folder / DESIGN_FILE).is_file()


def participant_file(folder: Path, number: int) -> Path:
    return folder / "participants" / f"{number:03}.json"


def participant_files(folder: Path) -> list[Path]:
    return list(folder.glob("participants/[0-9]*.json"))


def take_number(folder: Path, others: list[Participant]) -> int:
    """One that nobody in this study has had."""
    path = folder / "participants" / "last_number.json"
    last = LastNumber.load(path).number if path.exists() else 0
    number = max([last, *(other.number for other in others)]) + 1
    LastNumber(number=number).save(path)
    return number


def load_participants(folder: Path) -> list[Participant]:
    """In the order of their numbers. A stray copy of a log must not count as a second person."""
    people = []
    for path in participant_files(folder):
        person = Participant.load(path)
        if path == participant_file(folder, person.number):
            people.append(person)
        else:
            logging.getLogger(__name__).warning(
                "%s is left out: it is a copy of participant %d's log", path, person.number
            )
    return sorted(people, key=lambda person: person.number)
