"""What plays when: the sound of the robot's state, unless something else has the speaker."""

import logging
from collections.abc import Mapping

from audio_expression.playback.player import Player, Playing
from audio_expression.vocabulary import Cue
from nonverbal_common.errors import NonverbalError

PAUSE_SECONDS = 2.0
"""After another sound, so that the state's is not heard as part of it."""


class Announcer:
    def __init__(self, player: Player) -> None:
        self.state = ""
        self.cues: Mapping[str, Cue | None] = {}
        self._player = player
        self._held = False
        self._shown: Playing | None = None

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

    def hold(self, held: bool) -> None:
        """Keep silent and leave the player alone, or go on."""
        if held != self._held:
            self._held = held
            self._shown = None
            if held:
                self._player.stop()
            else:
                self._announce(is_news=False)

    def show(self, state: str) -> None:
        """Let a person hear a state's sound once."""
        if state not in self.cues:
            raise NonverbalError(self._unknown(state))
        if not (cue := self.cues[state]):
            raise NonverbalError(f"{state} is silent")
        self._shown = self._player.play(cue.sound, name=state)

    def tick(self) -> None:
        if self._shown and self._shown.over.is_set():
            self._announce(is_news=False, delay=PAUSE_SECONDS)

    def _announce(self, *, is_news: bool, delay: float = 0.0) -> None:
        """A sound that plays once marks the moment at which its state began, and no other."""
        if self._held:
            return
        self._shown = None
        cue = self.cues.get(self.state)
        if cue and (is_news or cue.play != "once"):
            self._player.play(cue.sound, cue.play, self.state, delay=delay)
        else:
            self._player.stop()

    def _unknown(self, state: str) -> str:
        return f"{state!r:.60} is not a known state. The states are: {', '.join(self.cues)}"
