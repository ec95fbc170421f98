"""The flags that name one sound, or the sounds of a robot's states."""

from typing import Annotated

import typer

from audio_expression.sound import BENDS, RANGES, TIMBRES, Sound
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.settings import Settings, setting

ProfileOption = Annotated[
    str, typer.Option(help="Whose sounds. Empty for the profile last taught or chosen.")
]
VocabularyOption = Annotated[str, typer.Option(help="A YAML file of states and sounds.")]
VoiceOption = Annotated[str, typer.Option(help="jackal, spot, or the path of a sample.")]


class SoundSettings(Settings):
    bpm: int = setting(Sound.bpm, "Tempo. A loop is eight beats.", within=RANGES["bpm"])
    bpl: int = setting(Sound.bpl, "Beeps per loop.", within=RANGES["bpl"])
    bend: str = setting(Sound.bend, f"How the last beep glides: {', '.join(BENDS)}.")
    pitch: int = setting(
        Sound.pitch, "Above the voice's own note.", unit="semitones", within=RANGES["pitch"]
    )
    timbre: str = setting(Sound.timbre, f"The colour of the tone: {', '.join(TIMBRES)}.")

    def sound(self) -> Sound:
        return Sound(**self.model_dump())


def sounds_of_states(profile: str, path: str) -> dict[str, Sound]:
    """What a robot would play now, in each state that is not silent."""
    from audio_expression.profiles import Profiles

    profiles, vocabulary, learned = Profiles(), load_vocabulary(path), {}
    if profile or profiles.current() in profiles:
        stored = profiles.load(profile or profiles.current())
        vocabulary = vocabulary if path else stored.vocabulary
        learned = stored.sounds_for(vocabulary)
    announcements = vocabulary.announcements(learned, {})
    return {name: entry.sound for name, entry in announcements.items() if entry}
