"""The flags that name one sound."""

from audio_expression.sound import BENDS, RANGES, TIMBRES, Sound
from nonverbal_common.settings import Settings, setting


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
