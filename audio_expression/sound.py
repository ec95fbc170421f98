"""One beep loop, by its parameters. A voice turns it into audio."""

from dataclasses import dataclass, fields
from numbers import Integral

from nonverbal_common.errors import NonverbalError

BEATS_PER_LOOP = 8
BENDS = ("down", "half-down", "flat", "half-up", "up", "wobble")
TIMBRES = ("plain", "bright", "bell", "rough")
RANGES = {"bpm": (40, 300), "bpl": (1, 8), "pitch": (-12, 24)}
CHOICES = {"bend": BENDS, "timbre": TIMBRES}


@dataclass(frozen=True)
class Sound:
    bpm: int = 140
    """Tempo, in beats a minute. A loop is eight beats."""
    bpl: int = 1
    """Beeps per loop."""
    bend: str = "flat"
    pitch: int = 0
    """Semitones above the voice's own note."""
    timbre: str = "plain"

    def __post_init__(self) -> None:
        for name in PARAMETERS:
            check_level(name, getattr(self, name))

    def __str__(self) -> str:
        words = [f"{self.bpm} bpm", "1 beep" if self.bpl == 1 else f"{self.bpl} beeps", self.bend]
        if self.pitch:
            words.append(f"pitch {self.pitch:+d}")
        if self.timbre != "plain":
            words.append(self.timbre)
        return ", ".join(words)

    @property
    def seconds(self) -> float:
        """The length of one loop."""
        return BEATS_PER_LOOP * 60 / self.bpm


PARAMETERS = tuple(field.name for field in fields(Sound))


def check_level(parameter: str, level: object) -> None:
    """Refuse what no voice can play."""
    if parameter in RANGES:
        low, high = RANGES[parameter]
        if (
            isinstance(level, bool)
            or not isinstance(level, Integral)
            or not low <= int(level) <= high
        ):
            raise NonverbalError(
                f"{parameter} must be a whole number from {low} to {high}, not {level!r:.40}"
            )
    elif parameter not in CHOICES:
        raise NonverbalError(
            f"{parameter!r:.40} is not a sound parameter; there are {', '.join(PARAMETERS)}"
        )
    elif level not in CHOICES[parameter]:
        raise NonverbalError(
            f"{parameter} must be one of {', '.join(CHOICES[parameter])}, not {level!r:.40}"
        )
