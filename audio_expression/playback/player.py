"""Plays sounds on a thread of its own, so that no caller waits for a render or a device."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from threading import Event, Thread

import numpy as np

from audio_expression.playback.output import Clip, DropoutError, Output
from audio_expression.playback.settings import PlaybackSettings
from audio_expression.playback.speaker import Speaker
from audio_expression.sound import Sound
from audio_expression.synthesis import Voice, load_voice, render
from audio_expression.synthesis.cues import Cue
from audio_expression.vocabulary import MAX_STATES, Play
from nonverbal_common.errors import NonverbalError

CHECK_SECONDS = 0.5
RETRY_SECONDS = 1.0
"""Between two openings of the output, and before a sound that had a gap plays again."""
TRIES = 3
"""At playing a sound whole."""
NOT_YET_OPEN = "the audio output has not answered yet"
OPENING_SECONDS, CLOSING_SECONDS = 10.0, 3.0
"""The longest waits for an output that hangs."""

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Playing:
    """One request to the player, and when it is next due."""

    sound: Sound | Cue
    play: Play
    name: str
    failure: str = ""
    """Why nobody could hear it, if so."""
    due: float = 0.0
    """On the monotonic clock. It is 0 from a request to play at once until that loop's end."""
    failed_tries: int = 0
    """Since it was last heard whole."""
    over: Event = field(default_factory=Event)

    def end(self, failure: str = "") -> None:
        self.failure, self.due = failure or self.failure, math.inf
        self.over.set()

    def played(self, began: float, now: float, dropout: str = "") -> None:
        """It was played to its end. One that had a gap plays again."""
        self.failed_tries = self.failed_tries + 1 if dropout else 0
        if 0 < self.failed_tries < TRIES:
            self.due = now + RETRY_SECONDS
        elif self.play == "once":
            self.end(dropout)
        else:
            interval = 0 if self.play == "repeat" else self.play
            self.due = began + max(self.sound.seconds, interval)

    def lost_output(self, problem: str) -> None:
        """It plays anew once the output is back. One that plays once cannot wait long."""
        self.failed_tries += 1
        self.due = 0.0
        if self.play == "once" and self.failed_tries >= TRIES:
            self.end(problem)


class Player:
    """Keeps one output open, opening it again whenever it fails. One sound plays at a time.

    Call it from one thread. `voice` and `volume` may be set, and hold from the next loop on.
    """

    def __init__(self, voice: Voice, volume: float) -> None:
        self.voice, self.volume = voice, volume
        self._output: Output | None = None
        self._failure = NOT_YET_OPEN
        self._open_output: Callable[[], Output] | None = None
        self._playing: Playing | None = None
        self._wanted_ready: Mapping[str, Sound] = {}
        self._wake, self._tried = Event(), Event()
        self._thread = Thread(target=self._keep_open, name="player", daemon=True)

    @property
    def problem(self) -> str:
        """What is wrong with the output; empty while it works."""
        if output := self._output:
            return f"the audio device {output.name!r} does not respond" if output.hangs() else ""
        return self._failure

    @property
    def silence(self) -> str:
        """The problem; or, with a working output, why it would still be silent."""
        return self.problem or ("" if self.volume else "the volume is 0")

    @property
    def output_name(self) -> str:
        return output.name if (output := self._output) else "none"

    def open(self, open_output: Callable[[], Output]) -> None:
        """Play through what that returns, from the next sound on."""
        self._open_output = open_output
        self._wake.set()
        if not self._thread.is_alive():
            self._thread.start()

    def play(
        self, sound: Sound | Cue, play: Play = "once", name: str = "question", *, due: float = 0.0
    ) -> Playing:
        """Cut off whatever plays, and start this, at once or when the monotonic clock is `due`."""
        playing = Playing(sound, play, name, due=due)
        self._replace(playing)
        return playing

    def play_through(self, sound: Sound) -> None:
        """Play it once, and wait for its end. Raises if nobody could hear it."""
        playing, problem = self.play(sound), ""
        while not (problem or playing.over.wait(OPENING_SECONDS)):
            problem = self.problem
        if problem := problem or playing.failure:
            raise NonverbalError(problem)

    def stop(self, playing: Playing | None) -> None:
        """Cut that off, unless another sound has already taken its place."""
        if playing is self._playing:
            self._replace(None)

    def prepare(self, sounds: Mapping[str, Sound]) -> None:
        """Render these ahead, under the names that `play` will be given."""
        self._wanted_ready = sounds
        self._wake.set()

    def wait_for_output(self) -> None:
        """Until the first try at opening it is over, one way or the other."""
        self._tried.wait(OPENING_SECONDS)

    def close(self) -> None:
        self._open_output = None
        self._replace(None)
        if not ((output := self._output) and output.hangs()):
            self._thread.join(CLOSING_SECONDS)

    def _replace(self, playing: Playing | None) -> None:
        earlier, self._playing = self._playing, playing
        self._wake.set()
        if earlier:
            earlier.end()

    def _keep_open(self) -> None:
        while open_output := self._open_output:
            output, next_opening = None, time.monotonic() + RETRY_SECONDS
            try:
                output = open_output()
                self._serve(output, open_output)
            except NonverbalError as error:
                self._fail(str(error))
            except Exception as error:  # if this thread ended, the robot would be mute for good
                log.exception("the audio output failed")
                self._fail(f"the audio output failed: {error!r}")
            if output:
                output.close()
            if self._open_output is open_output:
                self._wake.clear()
                self._wake.wait(next_opening - time.monotonic())

    def _serve(self, output: Output, opened_by: Callable[[], Output]) -> None:
        """Play what is due, and in between get ready for what may come."""
        prepared = None
        while True:
            self._wake.clear()
            voice, sounds = self.voice, self._wanted_ready
            if (voice, sounds) != prepared:
                for name, sound in sounds.items():
                    output.prepare(Clip(name, _samples(sound, voice, output.rate)))
                prepared = voice, sounds
                continue
            self._output = output
            self._tried.set()
            if self._open_output is not opened_by:
                return output.rest(Event())
            if (playing := self._playing) and playing.due <= time.monotonic():
                self._play(playing, output)
            else:
                output.rest(self._wake)
                due = playing.due if playing else math.inf
                self._wake.wait(min(CHECK_SECONDS, due - time.monotonic()))

    def _play(self, playing: Playing, output: Output) -> None:
        clip = Clip(playing.name, _samples(playing.sound, self.voice, output.rate))
        began, failure = time.monotonic(), ""
        try:
            began = output.play(clip, self.volume, playing.over)
        except DropoutError as error:
            failure = str(error)
            log.warning("%s", failure)
        playing.played(began, time.monotonic(), failure)

    def _fail(self, problem: str) -> None:
        self._failure, self._output = problem, None
        self._tried.set()
        if (playing := self._playing) and not playing.over.is_set():
            playing.lost_output(problem)


@lru_cache(maxsize=2 * MAX_STATES + 8)
def _samples(sound: Sound | Cue, voice: Voice, rate: int) -> np.ndarray:
    """A loop up to the first sample of its closing silence."""
    loop = sound.render(rate) if isinstance(sound, Cue) else render(sound, voice, rate)
    return loop[: np.flatnonzero(loop)[-1] + 2].copy()


@contextmanager
def open_speaker(settings: PlaybackSettings) -> Iterator[Player]:
    """A player on a sound card, or a refusal if there is none."""
    with closing(Player(load_voice(settings.voice), settings.volume)) as player:
        player.open(partial(Speaker, settings.device))
        player.wait_for_output()
        if player.silence:
            raise NonverbalError(player.silence)
        yield player
