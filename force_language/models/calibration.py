"""A person's calibration: which pushes they are asked for, and how those are checked and kept."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from force_language.models.equivariant.measurements import STEP, in_steps
from force_language.models.trial import Trial
from force_language.motion.profile import Limits
from force_language.vocabulary import DIRECTIONS, Phrase, unit_vector
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

if TYPE_CHECKING:
    from force_language.models.translator import Translator

MIN_PUSHES = 3

# Half have no modifier, since a person's plain push is what every adverb is told from. The adverbs
# span strength, speed and extent, and each direction undoes the last, so the robot stays in reach.
PROMPTS = (
    Phrase("", "forward"),
    Phrase("softly", "backward"),
    Phrase("", "forward left"),
    Phrase("quickly", "backward right"),
    Phrase("", "left up"),
    Phrase("slowly", "down right"),
    Phrase("", "left"),
    Phrase("harshly", "right"),
    Phrase("", "forward up"),
    Phrase("greatly", "backward down"),
    Phrase("", "up"),
    Phrase("slightly", "down"),
)
MAX_SECONDS = 1800
# Below this a contact is no push. One midway between three directions still gets a third.
MIN_CONFIDENCE = 0.2
UNLIMITED = Limits(max_force=1000, max_force_rate=100_000)

Newtons = Annotated[float, Field(ge=-1e6, le=1e6)]
log = logging.getLogger(__name__)


class Push(BaseModel):
    """The force itself is kept, so that a calibration serves any model trained later."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    modifier: Annotated[str, Field(max_length=60)]
    direction: str
    rate_hz: Annotated[float, Field(ge=10, le=10_000)]
    force: Annotated[tuple[tuple[Newtons, Newtons, Newtons], ...], Field(min_length=1)]

    @field_validator("direction")
    @classmethod
    def _known(cls, direction: str) -> str:
        if direction not in DIRECTIONS:
            raise ValueError(f"must be one of {', '.join(DIRECTIONS)}")
        return direction

    @classmethod
    def of(cls, trial: Trial) -> "Push":
        force = in_steps(trial.force, trial.rate_hz).round(3).tolist()
        return cls(**vars(trial.phrase), rate_hz=1 / STEP, force=force)

    def trial(self) -> Trial:
        phrase = Phrase(self.modifier, self.direction)
        return Trial("", "", str(phrase), phrase, np.array(self.force), self.rate_hz)


class Calibration(Document):
    FORMAT = "nonverbal_hri force calibration"

    summary: str
    pushes: Annotated[tuple[Push, ...], Field(min_length=MIN_PUSHES)]


def save_calibration(name: str, calibration: Calibration) -> Path:
    path = _path(name)
    Calibration.check_output(path)
    calibration.save(path)
    return path


def load_calibration(name: str) -> Calibration:
    path = _path(name)
    if not path.exists():
        known = ", ".join(sorted(file.stem for file in path.parent.glob("*.json"))) or "none"
        raise NonverbalError(
            f"nobody named {name!r} is calibrated (known: {known}); run `force-language calibrate`"
        )
    return Calibration.load(path)


def _path(name: str) -> Path:
    return data_folder("people") / f"{checked_name(name)}.json"


def calibrate(model: "Translator", trials: Sequence[Trial]) -> Calibration:
    """From one person's pushes for any phrases."""
    if len(people := sorted({trial.participant for trial in trials})) > 1:
        raise NonverbalError(f"calibrate one person at a time, not {', '.join(people):.200}")
    if (seconds := sum(len(trial.force) / trial.rate_hz for trial in trials)) > MAX_SECONDS:
        raise NonverbalError(f"the pushes may last {MAX_SECONDS} s in all, not {seconds:.0f} s")
    usable = [t for t in trials if model.describe(t.force, t.rate_hz).confidence > MIN_CONFIDENCE]
    if len(usable) < MIN_PUSHES:
        raise NonverbalError(
            f"calibration needs at least {MIN_PUSHES} clear pushes, and there are {len(usable)}"
        )
    if len(usable) < len(trials):
        log.warning("left out %d that were no clear push", len(trials) - len(usable))
    if (wrong_way := sum(map(_is_off_direction, usable))) > len(usable) / 4:
        log.warning(
            "%d of %d pushes did not go the way that was asked: check the sensor's frame and sign"
            " with `force-language orient`",
            wrong_way,
            len(usable),
        )
    own = model.for_person(usable).generate("forward", UNLIMITED)
    usual = model.generate("forward", UNLIMITED)
    summary = (
        f"From {len(usable)} pushes: a plain push is {own.peak:.0f} N for {own.duration:.1f} s,"
        f" where most people's is {usual.peak:.0f} N for {usual.duration:.1f} s."
    )
    return Calibration(summary=summary, pushes=tuple(map(Push.of, usable)))


def _is_off_direction(trial: Trial) -> bool:
    """More than 60 degrees off."""
    impulse = trial.force.sum(axis=0)
    return bool(impulse @ unit_vector(trial.phrase.direction) < np.linalg.norm(impulse) / 2)
