"""The file that a lab edits: a study's design, texts and surveys."""

import textwrap
from pathlib import Path
from string import Template
from typing import Annotated, Any

from pydantic import Field, field_validator

from audio_expression.learners import LearnerName
from audio_expression.page.labels import Line, Shape, StudyLabels
from audio_expression.page.screens import Item
from nonverbal_common.errors import NonverbalError

SCRIPT_FILE = "study.yaml"
PAPER_LEARNERS = ("ucb1-uninformed", "ucb1-informed")


class Notice(Shape):
    title: Line
    text: str = Field(default="", max_length=50_000)


class Consent(Notice):
    agree: Line
    decline: Line


class Leaving(Notice):
    stay: Line
    keep: Line
    erase: Line


class Survey(Notice):
    items: tuple[Item, ...] = Field(default=(), max_length=100)

    @field_validator("items")
    @classmethod
    def _check_ids(cls, items: tuple[Item, ...]) -> tuple[Item, ...]:
        _refuse_repeats([item.id for item in items])
        return items


class Robot(Shape):
    name: Line
    voice: Line
    picture: Line = "robot"
    picture_shows: str = ""
    """Read out in place of the picture."""


class Script(Shape):
    learners: tuple[LearnerName, LearnerName]
    ucb1_rule: str = "paper"
    prior: str = ""
    vocabulary: str = ""
    test_both_learners: bool = False
    max_questions: int = 0
    listen_only: str = ""
    robots: Annotated[tuple[Robot, ...], Field(min_length=1, max_length=10)]
    opening_survey: Survey
    closing_survey: Survey
    consent: Consent
    declined: Notice
    before: Notice
    first_run: Notice
    second_run: Notice
    after: Notice
    thanks: Notice
    leaving: Leaving
    left: Notice
    erased: Notice = Notice(title="Your answers are erased", text="You have left the study.")
    labels: StudyLabels = StudyLabels()

    @field_validator("learners", "robots")
    @classmethod
    def _check_names(cls, entries: tuple[Any, ...]) -> tuple[Any, ...]:
        _refuse_repeats([getattr(entry, "name", entry) for entry in entries])
        return entries


def new_script(learners: tuple[str, ...]) -> bytes:
    """The shipped script, with its comments, for these learners."""
    template = Template(Path(__file__).with_name(SCRIPT_FILE).read_text(encoding="utf-8"))
    labels = textwrap.indent(StudyLabels.as_yaml(), "  ").rstrip()
    return template.substitute(learners=", ".join(learners), labels=labels).encode()


def _refuse_repeats(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise NonverbalError(f"{name!r} is there twice, and the logs could not tell them apart")
