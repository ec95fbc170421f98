"""What plays when: the sound of the robot's state, unless something else has the speaker."""

import logging
import time
from collections.abc import Callable, Mapping

from audio_expression.playback.player import Player, Playing
from audio_expression.sound import Sound
from audio_expression.synthesis.cues import CUES, Cue
from audio_expression.vocabulary import ESTOP, Announcement
from nonverbal_common.errors import NonverbalError

PAUSE_SECONDS = 2.0
"""After another sound, so that the state's is not heard as part of it."""

log = logging.getLogger(__name__)


class Announcer:
    def __init__(self, player: Player, clock: Callable[[], float] = time.monotonic) -> None:
        self.state = ""
        self.announcements: Mapping[str, Announcement | None] = {}
        self._player, self._clock = player, clock
        self._muted = self._teaching = False
        self._announced: Playing | None = None
        self._interjected: Playing | None = None
        # What to go back to after an interjection.
        self._resume_at, self._state_is_new = 0.0, False

    @property
    def alarming(self) -> bool:
        """Whether the e-stop's sound is playing, or will again. No lesson holds it back."""
        return self.state == ESTOP and _is_pending(self._announced)

    @property
    def problem(self) -> str:
        known = not self.state or self.state in self.announcements
        return "" if known else self._unknown(self.state)

    def use(self, announcements: Mapping[str, Announcement | None]) -> None:
        """Take what each state plays; None for a silent one."""
        changed = announcements.get(self.state) != self.announcements.get(self.state)
        self.announcements = announcements
        self._player.prepare({state: it.sound for state, it in announcements.items() if it})
        if changed:
            self._announce(state_is_new=False)

    def hear(self, state: str) -> None:
        """The robot's state, or "" when nobody tells it any more. A repeat changes nothing."""
        if state == self.state:
            return
        self.state = state
        if self.problem:
            log.warning("%s", self.problem)
        # A sentence changes the state, so its cue would otherwise be cut off by what it caused.
        if state != ESTOP and self._interjected and isinstance(self._interjected.sound, Cue):
            self._resume_at, self._state_is_new = 0.0, True
        elif not state and self._announced and self._announced.due == 0:
            # A program may say "accomplished" and end. That must still be heard, though only once.
            self._announced.play = "once"
        else:
            self._announce(state_is_new=True)

    def hold(self, *, muted: bool, teaching: bool) -> None:
        """Keep silent while muted, and leave the player to a lesson while one runs."""
        if (muted, teaching) != (self._muted, self._teaching):
            self._muted, self._teaching = muted, teaching
            self._announce(state_is_new=False)

    def show(self, state: str, sound: Sound | None = None) -> None:
        """Let a person hear a state's sound once, or another `sound` in its place."""
        if state not in self.announcements:
            raise NonverbalError(self._unknown(state))
        if not (announcement := self.announcements[state]):
            raise NonverbalError(f"{state} is silent")
        self._interject(sound or announcement.sound, "question" if sound else state)

    def cue(self, name: str) -> None:
        if name in CUES:
            self._interject(CUES[name], f"cue_{name}")
        else:
            log.warning("%.60r is not a cue. The cues are: %s", name, ", ".join(CUES))

    def tick(self) -> None:
        if self._interjected and not _is_pending(self._interjected):
            pause = 0.0 if self._state_is_new else PAUSE_SECONDS
            due = max(self._resume_at, self._clock() + pause)
            self._announce(state_is_new=self._state_is_new, due=due)

    def _interject(self, sound: Sound | Cue, name: str) -> None:
        if self._announced and _is_pending(self._announced):
            self._resume_at = self._announced.due
            self._state_is_new = self._announced.play == "once"  # and not yet heard whole
        self._interjected = self._player.play(sound, name=name)

    def _announce(self, *, state_is_new: bool, due: float = 0.0) -> None:
        """A sound that plays once marks the moment at which its state began, and no other."""
        self._player.stop(self._interjected or self._announced)
        self._interjected = self._announced = None
        self._resume_at, self._state_is_new = 0.0, False
        held = self._muted or (self._teaching and self.state != ESTOP)
        wanted = self.announcements.get(self.state)
        if wanted and not held and (state_is_new or wanted.play != "once"):
            self._announced = self._player.play(wanted.sound, wanted.play, self.state, due=due)

    def _unknown(self, state: str) -> str:
        states = ", ".join(self.announcements)
        return f"{state!r:.60} is not a known state. The states are: {states}"


def _is_pending(playing: Playing | None) -> bool:
    return playing is not None and not playing.over.is_set()
