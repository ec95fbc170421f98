"""`audio-expression play`."""

import time
from typing import Annotated

import typer

from audio_expression.cli.sound_flags import SoundSettings
from audio_expression.playback.settings import PlaybackSettings
from audio_expression.sound import Sound
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.errors import NonverbalError

PAUSE_SECONDS = 1.0


def command(
    sound: SoundSettings,
    playback: PlaybackSettings,
    states: Annotated[
        list[str] | None,
        typer.Argument(help="Play these states as the robot would, not the sound of the flags."),
    ] = None,
    profile: Annotated[
        str, typer.Option(help="Whose sounds. Empty for the profile last taught or chosen.")
    ] = "",
    vocabulary: Annotated[str, typer.Option(help="A YAML file of states and sounds.")] = "",
) -> None:
    """Play one sound, or the sounds of a robot's states."""
    if not (states or profile or vocabulary):
        sounds = {"sound": sound.sound()}
    elif sound != SoundSettings():
        raise NonverbalError("give either a sound's parameters or states to play, not both")
    else:
        sounds = _sounds_of(states, profile, vocabulary)
    from audio_expression.playback.player import open_speaker

    with open_speaker(playback) as player:
        for index, (name, chosen) in enumerate(sounds.items()):
            time.sleep(PAUSE_SECONDS if index else 0)
            print(f"{name}: {chosen}", flush=True)
            player.play_through(chosen)


def _sounds_of(states: list[str] | None, profile: str, path: str) -> dict[str, Sound]:
    """Those of the states asked for, or else of all."""
    from audio_expression.profiles import Profiles

    profiles, vocabulary, learned = Profiles(), load_vocabulary(path), {}
    if profile or profiles.current() in profiles:
        stored = profiles.load(profile or profiles.current())
        vocabulary = vocabulary if path else stored.vocabulary
        learned = stored.sounds_for(vocabulary)
    sounds = {name: cue.sound for name, cue in vocabulary.cues(learned, {}).items() if cue}
    if unknown := [name for name in states or () if name not in sounds]:
        raise NonverbalError(f"{unknown[0]!r:.60} has no sound. These have: {', '.join(sounds)}")
    return {name: sounds[name] for name in states or sounds}
