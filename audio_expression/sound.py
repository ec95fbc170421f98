"""One beep loop, by its parameters. A voice turns it into audio."""

from dataclasses import dataclass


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
