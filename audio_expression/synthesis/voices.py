"""The voices. Glides and envelopes follow the study's sounds; a beat is 0.6 s at its 100 BPM."""

import os
from dataclasses import dataclass
from pathlib import Path

from audio_expression.synthesis.sample import load_sample
from audio_expression.synthesis.tones import Partials, Tone
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

Curve = tuple[tuple[float, float], ...]
"""Values at beats from a note's onset, with straight lines between them."""


@dataclass(frozen=True)
class Voice:
    name: str
    tone: Tone
    envelope: Curve
    """The long note's amplitude. It ends at 0, within six beats."""
    down: Curve
    """The falling glide, in semitones."""
    up: Curve


# The study's notes have little above 300 Hz, where a robot's speaker begins. These keep their
# pitch, but with overtones that are strong and last, so that the ear still follows the note.
JACKAL = Voice(
    name="jackal",
    tone=Partials(
        hz=185.0,
        multiples=(1, 2, 3, 4, 5, 6, 8),
        attack_db=(0, -2, -4, -14, -7, -8, -16),
        settled_db=(0, 0, -5, -9, -16, -20, -34),
    ),
    envelope=((0, 0.75), (1.4, 1), (2.4, 0.6), (3.3, 0.18), (4.2, 0.03), (5, 0)),
    down=((0, 0), (2.1, -5), (3.4, -13)),
    up=((0, 8), (1.1, 15), (1.5, 24), (1.75, 49)),
)
SPOT = Voice(
    name="spot",
    tone=Partials(
        hz=92.5,
        multiples=(1, 2, 6, 10, 14, 18, 22, 26, 30),
        attack_db=(-3, 0, -1, -6, -10, -13, -16, -19, -22),
        settled_db=(-3, 0, -1, -6, -10, -13, -16, -19, -22),
    ),
    envelope=((0, 0.8), (0.6, 1), (2, 0.8), (3.2, 0.4), (4.1, 0)),
    down=((0, 0), (1.7, -2), (2.8, -4), (3.8, -8)),
    up=((0, 2), (1.2, 17), (1.6, 48)),
)
VOICES = {voice.name: voice for voice in (JACKAL, SPOT)}


def load_voice(name: str | Path) -> Voice:
    """A built-in voice by its name, or a voice made of the sample in an audio file."""
    if isinstance(name, str) and name.lower() in VOICES:
        return VOICES[name.lower()]
    path = user_path(name)
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises on a name that is too long)
        raise NonverbalError(
            f"no voice {str(name)!r:.200}: give {', '.join(VOICES)}, or the path of an audio file"
        )
    # A sample may be high already, so it rises two octaves where the built-in voices rise four.
    return Voice(path.name, load_sample(path), JACKAL.envelope, JACKAL.down, up=((0, 2), (2.4, 24)))
