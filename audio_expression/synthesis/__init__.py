"""From a sound's parameters and a voice to audio."""

from audio_expression.synthesis.audio_files import DEFAULT_RATE, wav_bytes
from audio_expression.synthesis.loop import render
from audio_expression.synthesis.voices import VOICES, Voice, load_voice

__all__ = ["DEFAULT_RATE", "VOICES", "Voice", "load_voice", "render", "wav_bytes"]
