"""`audio-expression render`."""

from pathlib import Path
from typing import Annotated

import typer

from audio_expression.cli.sound_flags import SoundSettings, VoiceOption
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import check_output, write_atomically

MONO_WAV_SIGNATURE = rb"RIFF.{4}WAVEfmt .{4}\x01\0\x01\0"


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The WAV file to write.")],
    sound: SoundSettings,
    voice: VoiceOption = "jackal",
    rate: Annotated[int, typer.Option(help="Samples a second.")] = 48_000,
) -> None:
    """Write one loop of a sound as a WAV file."""
    if output.suffix.lower() not in (".wav", ""):
        raise NonverbalError(f"render writes WAV files, so {output.name} should end in .wav")
    check_output(output, "a rendered sound", MONO_WAV_SIGNATURE, voice)
    from audio_expression.synthesis import render, wav_bytes

    write_atomically(output, wav_bytes(render(sound.sound(), voice, rate), rate))
