"""How sounds are played."""

from nonverbal_common.settings import Settings, setting


class PlaybackSettings(Settings):
    voice: str = setting(
        "jackal", "jackal, spot, or the path of a short sample (WAV, FLAC, OGG, MP3).", live=True
    )
    device: str = setting(
        "",
        "Part of an audio device's name, or its number, from `audio-expression devices`."
        " Empty for the system's default.",
        live=True,
    )
    volume: float = setting(0.8, "Amplitude of every sound.", within=(0, 1), live=True)
