"""A sound card, through PortAudio.

One stream stays open. Between sounds its buffer is empty, so a sound starts at once and silence
costs no CPU. During a sound the buffer is kept full, so a busy computer drops nothing.
Only a stall that outlasts the buffer leaves a gap, and that is reported.
"""

import atexit
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from audio_expression.playback.output import Clip, DropoutError, Output
from nonverbal_common.errors import NonverbalError

BUFFER_SECONDS = 0.15
REFILL_SECONDS = 0.02
FADE_SECONDS = 0.02
RING_OUT_SECONDS = 0.1
"""Silence that follows a sound out of our buffer, and carries it through the system's."""
STALL_SECONDS = 1.2


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    channels: int
    rate: int
    is_default: bool


def list_devices() -> list[Device]:
    """The outputs that are plugged in now. This closes any open `Speaker`.

    The suite's only use of sounddevice's private names: it has no public way to look again.
    """
    try:
        import sounddevice
    except OSError as error:
        raise NonverbalError(f"{error}: install libportaudio2") from None
    # We close our own stream. This would wait for a frozen device, and keep the process alive.
    atexit.unregister(sounddevice._exit_handler)
    with _reported("cannot list the audio devices"):
        # PortAudio looks for devices only as it starts, and this is the way to start it again.
        if sounddevice._initialized:
            sounddevice._terminate()
        sounddevice._initialize()
        return [
            Device(
                number,
                found["name"],
                found["max_output_channels"],
                round(found["default_samplerate"]),
                is_default=number == sounddevice.default.device["output"],
            )
            for number, found in enumerate(sounddevice.query_devices())
            if found["max_output_channels"]
        ]


def choose_device(devices: list[Device], wanted: str) -> Device:
    if not devices:
        raise NonverbalError("no audio device was found")
    if not wanted:
        return max(devices, key=lambda device: device.is_default)
    if wanted.isdecimal():
        matches = [device for device in devices if str(device.number) == wanted]
    else:
        matches = [device for device in devices if wanted.lower() in device.name.lower()]
        matches = [device for device in matches if len(device.name) == len(wanted)] or matches
    if len(matches) != 1:
        names = "; ".join(f"{device.number}: {device.name}" for device in matches or devices)
        count = "more than one" if matches else "no"
        raise NonverbalError(f"{count} audio device matches {wanted!r:.80}. Choose from {names}")
    return matches[0]


class Speaker(Output):
    def __init__(self, wanted: str = "") -> None:
        device = choose_device(list_devices(), wanted)
        import sounddevice

        self.name, self.rate = device.name, device.rate
        self._lost = f"lost the audio device {self.name!r}"
        self._sounding = self._ran_dry = False
        self._calling_since = math.inf
        with _reported(f"cannot open the audio device {self.name!r}"):
            self._stream: Any = sounddevice.OutputStream(
                self.rate,
                device=device.number,
                channels=min(device.channels, 2),
                dtype="float32",
                latency=BUFFER_SECONDS,
            )
            self._stream.start()
            self._capacity: int = self._stream.write_available

    def hangs(self) -> bool:
        return time.monotonic() - self._calling_since > STALL_SECONDS

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        with self._watched():
            queued = self._capacity - self._stream.write_available
            began = time.monotonic() + queued / self.rate
            self._ran_dry = False
            fed = self._feed(clip.samples, volume, cancelled)
            if fed:
                last = clip.samples[fed : fed + round(FADE_SECONDS * self.rate)]
                self._feed(last * np.linspace(1, 0, len(last), dtype=np.float32), volume, Event())
        if self._ran_dry:
            raise DropoutError("the computer stalled, and left a gap in the sound")
        return began

    def rest(self, needed: Event) -> None:
        with self._watched():
            self._stream.write_available  # noqa: B018 (raises once the device has gone)
            if self._sounding:
                silence = np.zeros(self._capacity + round(RING_OUT_SECONDS * self.rate), np.float32)
                if self._feed(silence, 0, needed) == len(silence):
                    self._stream.abort(ignore_errors=False)
                    self._stream.start()
                    self._sounding = False

    def close(self) -> None:
        self._stream.close()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """PortAudio waits half a minute for a sound server that has frozen."""
        self._calling_since = time.monotonic()
        with _reported(self._lost):
            yield
        self._calling_since = math.inf

    def _feed(self, samples: np.ndarray, volume: float, cancelled: Event) -> int:
        """Keep the buffer full until all is in it, or until cancelled. Returns how much went in."""
        fed = empty_turns = 0
        last_turn = time.monotonic()
        while fed < len(samples) and not cancelled.is_set():
            self._calling_since = now = time.monotonic()
            # ALSA's PulseAudio plugin forgets an underrun if we write before word of it arrives.
            self._ran_dry |= bool(fed) and now - last_turn > self._capacity / self.rate
            last_turn = now
            block = volume * samples[fed : fed + self._stream.write_available]
            if len(block):
                underrun = self._stream.write(np.column_stack([block] * self._stream.channels))
                self._ran_dry |= bool(fed) and underrun
                self._sounding = True
                if not fed:  # this write starts the stream, which may have to wake the device
                    last_turn = time.monotonic()
                fed, empty_turns = fed + len(block), 0
            elif (empty_turns := empty_turns + 1) * REFILL_SECONDS > STALL_SECONDS:
                raise NonverbalError(f"{self._lost}: it takes no more audio")
            if fed < len(samples):
                cancelled.wait(REFILL_SECONDS)
        return fed


@contextmanager
def _reported(what: str) -> Iterator[None]:
    from sounddevice import PortAudioError

    try:
        yield
    except PortAudioError as error:
        raise NonverbalError(f"{what}: {error}") from None
