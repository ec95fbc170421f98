"""What a state plays until a listener has taught it another sound."""

from collections.abc import Iterable, Mapping, Sequence

from audio_expression.sound import BENDS, PARAMETERS, Sound
from nonverbal_common.errors import NonverbalError

STUDY_SOUNDS = {
    "stuck": Sound(180, 4, "down"),
    "accomplished": Sound(140, 2, "up"),
    "progressing": Sound(140, 1, "flat"),
}


def choose_starting_sounds(
    named: Mapping[str, Sound | None], candidates: Sequence[Sound]
) -> dict[str, Sound]:
    """A state that names no sound gets one that listeners are known to hear as that state.

    Where that leaves a choice, it gets the sound least like those already taken.
    """
    chosen = {state: sound for state, sound in named.items() if sound}
    for state, sound in chosen.items():
        if sound not in candidates:
            raise NonverbalError(
                f"the sound of {state!r} ({sound}) is not among those that the parameters make"
            )
    for state in sorted(named, key=lambda state: state.casefold() not in STUDY_SOUNDS):
        if state not in chosen:
            free = [sound for sound in candidates if sound not in chosen.values()]
            if known := STUDY_SOUNDS.get(state.casefold()):
                least = min(_distance(sound, known) for sound in free)
                free = [sound for sound in free if _distance(sound, known) == least]
            chosen[state] = max(free, key=lambda sound: _differences(sound, chosen.values()))
    return chosen


def _distance(sound: Sound, known: Sound) -> tuple[int, int, int]:
    """The study's listeners went mostly by the bend, a little by the beeps, and least by tempo."""
    bend = abs(BENDS.index(sound.bend) - BENDS.index(known.bend)) if sound.bend != "wobble" else 3
    return bend, abs(sound.bpl - known.bpl), abs(sound.bpm - known.bpm)


def _differences(sound: Sound, others: Iterable[Sound]) -> list[int]:
    """In how many parameters it differs from each, the nearest first."""
    return sorted(
        sum(getattr(sound, name) != getattr(other, name) for name in PARAMETERS) for other in others
    )
