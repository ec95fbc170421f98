"""What plays when: the sound of the robot's state, unless something else has the speaker."""

import logging
from collections.abc import Mapping

from audio_expression.playback.player import Player, Playing
from audio_expression.sound import Sound
from audio_expression.vocabulary import ESTOP, Cue
from nonverbal_common.errors import NonverbalError

PAUSE_SECONDS = 2.0
"""After another sound, so that the state's is not heard as part of it."""


class Announcer:
    def __init__(self, player: Player) -> None:
        self.state = ""
        self.cues: Mapping[str, Cue | None] = {}
        self._player = player
        self._muted = self._teaching = False
        self._announced: Playing | None = None
        self._shown: Playing | None = None

    @property
    def alarming(self) -> bool:
        """Whether the e-stop's sound is playing, or will again. No lesson holds it back."""
        return self.state == ESTOP and bool(self._announced and not self._announced.over.is_set())

    @property
    def problem(self) -> str:
        return self._unknown(self.state) if self.state and self.state not in self.cues else ""

    def use(self, cues: Mapping[str, Cue | None]) -> None:
        """Take the cue for each state; None for a silent one."""
        changed = cues.get(self.state) != self.cues.get(self.state)
        self.cues = cues
        self._player.prepare({state: cue.sound for state, cue in cues.items() if cue})
        if changed:
            self._announce(is_news=False)

    def hear(self, state: str) -> None:
        """The robot's state, or "" when nobody tells it any more. A repeat changes nothing."""
        if state != self.state:
            self.state = state
            self._announce(is_news=True)
            if self.problem:
                logging.getLogger(__name__).warning("%s", self.problem)

    def hold(self, *, muted: bool, teaching: bool) -> None:
        """Keep silent while muted, and leave the player to a lesson while one runs."""
        if (muted, teaching) != (self._muted, self._teaching):
            self._muted, self._teaching = muted, teaching
            self._announce(is_news=False)

    def show(self, state: str, sound: Sound | None = None) -> None:
        """Let a person hear a state's sound once, or another `sound` in its place."""
        if state not in self.cues:
            raise NonverbalError(self._unknown(state))
        if not (cue := self.cues[state]):
            raise NonverbalError(f"{state} is silent")
        self._shown = (
            self._player.play(sound) if sound else self._player.play(cue.sound, name=state)
        )

    def tick(self) -> None:
        if self._shown and self._shown.over.is_set():
            self._announce(is_news=False, delay=PAUSE_SECONDS)

    def _announce(self, *, is_news: bool, delay: float = 0.0) -> None:
        """A sound that plays once marks the moment at which its state began, and no other."""
        self._player.stop(self._shown or self._announced)
        self._shown = self._announced = None
        held = self._muted or (self._teaching and self.state != ESTOP)
        cue = self.cues.get(self.state)
        if cue and not held and (is_news or cue.play != "once"):
            self._announced = self._player.play(cue.sound, cue.play, self.state, delay=delay)

    def _unknown(self, state: str) -> str:
        return f"{state!r:.60} is not a known state. The states are: {', '.join(self.cues)}"
