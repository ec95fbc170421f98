"""`audio-expression audibility`."""

from pathlib import Path
from typing import Annotated

import typer

from audio_expression.cli.sound_flags import (
    ProfileOption,
    VocabularyOption,
    VoiceOption,
    sounds_of_states,
)

WORTH_CHANGING = 2.0  # dB


def command(
    noise: Annotated[Path, typer.Argument(help="A recording of the place, with the robot silent.")],
    robot: Annotated[
        Path | None,
        typer.Option(help="The robot playing any of its sounds, recorded the same way, in quiet."),
    ] = None,
    voice: VoiceOption = "jackal",
    profile: ProfileOption = "",
    vocabulary: VocabularyOption = "",
) -> None:
    """Say how far each sound stands above a place's noise, and what would carry better."""
    from audio_expression.synthesis import VOICES, load_voice
    from audio_expression.synthesis.audibility import choices, masking_levels, playback_gain

    sounds, own_voice = sounds_of_states(profile, vocabulary), load_voice(voice)
    masking = masking_levels(noise) - (playback_gain(robot) if robot else 0)
    others = [other for other in VOICES.values() if other is not own_voice]
    present, *alternatives = choices(sounds, [own_voice, *others], masking)

    width = max(map(len, sounds))
    print(f"Above the noise, in the voice {own_voice.name}:")
    for state, margin in present.margins.items():
        print(f"  {state:<{width}}  {margin:+4.0f} dB  {sounds[state]}")
    best = max(alternatives, key=lambda choice: choice.weakest)
    if (gain := best.weakest - present.weakest) < WORTH_CHANGING:
        print("No other voice or pitch would carry clearly better.")
    else:
        pitch = f", {best.pitch_shift} semitones higher," if best.pitch_shift else ""
        print(f"The voice {best.voice.name}{pitch} would lift the weakest sound by {gain:.0f} dB.")
    if not robot:
        print("The levels take the robot to be as loud as its WAV files. --robot measures it.")
