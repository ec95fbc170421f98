"""A calibration as it is kept: a person's labelled pushes, under a name."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from force_language.models.equivariant.measurements import STEP, in_steps
from force_language.models.trial import Trial
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

MIN_PUSHES = 3

Newtons = Annotated[float, Field(ge=-1e6, le=1e6)]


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
