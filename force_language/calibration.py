"""A person's calibration: a few labelled pushes of theirs, stored under a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from force_language.models.equivariant.personal import Push
from force_language.trial import Trial
from force_language.vocabulary import Phrase
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

if TYPE_CHECKING:
    from force_language.translator import Translator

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
MIN_PUSHES, MAX_PUSHES = 3, 10_000


class Calibration(Document):
    FORMAT = "nonverbal_hri force calibration"

    pushes: Annotated[tuple[Push, ...], Field(min_length=MIN_PUSHES, max_length=MAX_PUSHES)]

    @property
    def summary(self) -> str:
        return f"{len(self.pushes)} pushes"


def calibrate(model: "Translator", trials: Sequence[Trial]) -> Calibration:
    return Calibration(pushes=tuple(map(Push.of, trials)))


def save_calibration(name: str, calibration: Calibration) -> Path:
    path = _path(name)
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
