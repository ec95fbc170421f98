"""`audio-expression play`."""

import time
from typing import Annotated

import typer

from audio_expression.cli.sound_flags import (
    ProfileOption,
    SoundSettings,
    VocabularyOption,
    sounds_of_states,
)
from audio_expression.playback.settings import PlaybackSettings
from nonverbal_common.errors import NonverbalError

PAUSE_SECONDS = 1.0


def command(
    sound: SoundSettings,
    playback: PlaybackSettings,
    states: Annotated[
        list[str] | None,
        typer.Argument(help="Play these states as the robot would, not the sound of the flags."),
    ] = None,
    profile: ProfileOption = "",
    vocabulary: VocabularyOption = "",
) -> None:
    """Play one sound, or the sounds of a robot's states."""
    if not (states or profile or vocabulary):
        sounds = {"sound": sound.sound()}
    elif sound.model_fields_set:
        raise NonverbalError("give either a sound's parameters or states to play, not both")
    else:
        sounds = sounds_of_states(profile, vocabulary)
    if unknown := [name for name in states or () if name not in sounds]:
        raise NonverbalError(f"{unknown[0]!r:.60} has no sound. These have: {', '.join(sounds)}")
    from audio_expression.playback.player import open_speaker

    with open_speaker(playback) as player:
        for index, name in enumerate(states or sounds):
            time.sleep(PAUSE_SECONDS if index else 0)
            print(f"{name}: {sounds[name]}", flush=True)
            player.play_through(sounds[name])
