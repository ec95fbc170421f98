"""The parameters of `sound_bandit`."""

import re
from typing import Literal

from audio_expression.learners import LearnerSettings
from audio_expression.playback.settings import PlaybackSettings
from audio_expression.vocabulary import Play, checked_play
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import setting


class SoundBanditSettings(LearnerSettings, PlaybackSettings):
    vocabulary: str = setting("", "A YAML file of states and sounds. Empty for the study's.")
    profile: str = setting(
        "", "Whose sounds to play. Empty for the profile last taught or chosen.", live=True
    )
    play: tuple[str, ...] = setting(
        (),
        "Overrides how often states sound. Each is STATE=once, STATE=repeat or STATE=SECONDS.",
        live=True,
    )
    output: Literal["speaker", "spot_cam", "files"] = setting(
        "speaker", "Where sounds go: a sound card, the Spot CAM, or WAV files in `folder`."
    )
    folder: str = setting(
        "",
        "Where spot_cam and files write their WAV files. Empty for the user's data folder.",
    )
    lesson_timeout: float = setting(
        300.0,
        "A lesson left alone for this long stops, so that states sound again.",
        unit="s",
        within=(1, 86_400),
        live=True,
    )
    seed: int = setting(-1, "Makes the questions repeatable. -1 varies them.", within=(-1, 99_999))

    @property
    def plays(self) -> dict[str, Play]:
        plays = {}
        for entry in filter(None, self.play):
            state, _, how = (part.strip() for part in entry.partition("="))
            try:
                plays[state] = checked_play(float(how) if re.fullmatch(r"\d+\.?\d*", how) else how)
            except NonverbalError as error:
                raise NonverbalError(f"play: in {entry!r:.60}, what follows = {error}") from None
        return plays
