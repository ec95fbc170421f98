"""How sounds are played."""

from nonverbal_common.settings import Settings, setting


class PlaybackSettings(Settings):
    voice: str = setting("jackal", "jackal, spot, or the path of an audio file.", live=True)
    device: str = setting(
        "",
        "A number, or part of a name, from `audio-expression devices`. Empty for the default.",
        live=True,
    )
    volume: float = setting(0.8, "Amplitude of every sound.", within=(0, 1), live=True)
