"""Raw samples in; the person's wrench and strokes out."""

from dataclasses import dataclass
from itertools import pairwise
from math import dist
from statistics import median

import numpy as np

from force_language.contacts.clock import LONGEST_STEP, Clock
from force_language.contacts.contact import Contact, Heading
from force_language.contacts.filter import BINS_PER_FRAME, FRAME_SECONDS
from force_language.contacts.grid import (
    CHANNELS,
    FORCE,
    MUTED,
    RECEIVED,
    TIME,
    WRENCH,
    Cleaner,
    Grid,
)
from force_language.contacts.inertia import BaseMotion
from force_language.contacts.settings import ContactSettings
from force_language.contacts.strokes import Frame, StrokeTracker
from force_language.contacts.weights import load_weights
from force_language.samples import Samples
from nonverbal_common.arrays import Array

READY_AFTER = 1.0
"""Seconds of stream from which the filter knows the bias and the noise."""


@dataclass(frozen=True, eq=False)
class Health:
    """Figures for diagnostics."""

    rate_hz: float
    """By the stream's own clock, over its latest second or so."""
    samples: int
    dropped: int
    """Samples that were NaN, infinite or absurd."""
    bias: Array
    noise: float
    """Newtons of scatter in the last second's readings, at 100 Hz."""
    threshold: float
    in_contact: bool
    ready: bool
    """Whether a push from now on gets its phrase."""


class Detector:
    """Any chunking of a stream gives the same contacts."""

    def __init__(self, settings: ContactSettings | None = None) -> None:
        self.muted = False
        """A stroke is dropped if any of it was fed while this was set."""
        self._settings = settings or ContactSettings()
        self._weights = load_weights(self._settings.filter)
        self._clock, self._cleaner, self._motion = Clock(), Cleaner(), BaseMotion()
        self._frame, self._has_torque = "", False
        self._latest = self._rate_hz = self._rate_since = 0.0
        self._samples, self._rate_samples = 0, 1
        self._fed: list[tuple[Array, list[Frame], int]] = []
        """The latest feed's bins, the frames that judge them, and where in the first they begin."""
        self.tare()

    def feed(self, samples: Samples) -> list[Contact]:
        """The strokes that these samples end."""
        self._fed = []
        if not len(samples):
            return []
        found = []
        if samples.frame != self._frame:
            self._frame = samples.frame
            found += self._restart()
        self._has_torque = samples.torque is not None
        times = self._clock.times(samples.stamp, samples.received)
        self._count(times)
        first = 0
        for lap, surely in self._clock.laps:
            found += self._take_in(samples[first:lap], times[first:lap])
            if surely or not self._tracker.touching:
                found += self._restart()
            first = lap
        return found + self._take_in(samples[first:] if first else samples, times[first:])

    def finish(self) -> list[Contact]:
        """The stream has stopped: an open stroke ends. Feeding may go on, with the same bias."""
        self._fed, self._newest = [], np.empty((0, CHANNELS))
        return self._by_people(self._tracker.interrupt())

    def tare(self) -> None:
        """Takes what comes next as the bias, and forgets an open stroke."""
        self._grid: Grid | None = None
        self._tracker = StrokeTracker(self._weights, self._settings, self._frame)
        self._newest = np.empty((0, CHANNELS))

    def configure(self, settings: ContactSettings) -> None:
        self._settings = self._tracker.settings = settings

    def moving(self, received: float, velocity: Array) -> None:
        """The base's velocity in the samples' frame. Its payload's inertia then gets no phrase."""
        self._motion.add(received, velocity)

    @property
    def in_contact(self) -> bool:
        return self._tracker.touching

    @property
    def heading(self) -> Heading | None:
        """Where the present stroke points."""
        return None if self.muted else self._tracker.heading

    @property
    def human(self) -> Samples:
        """The person's wrench in the latest feed, at 100 Hz: exactly zero while nobody presses."""
        return self._as_samples([_human(*part) for part in self._fed])

    @property
    def readings(self) -> Samples:
        """The same rows as the sensor gave them, with the bias."""
        return self._as_samples([bins for bins, *_ in self._fed])

    @property
    def newest(self) -> Samples:
        """As `human`, but of the last sample alone, which need not wait for the grid."""
        return self._as_samples([_human(self._newest, self._tracker.history[-1:], 0)])

    @property
    def force(self) -> Array:
        """The person's force now."""
        force: Array = self.newest.force.sum(axis=0)
        return force

    @property
    def health(self) -> Health:
        frames = self._tracker.history[-25:]
        forces = [frame.bins[-1, FORCE].tolist() for frame in frames]
        return Health(
            rate_hz=self._rate_hz,
            samples=self._samples,
            dropped=self._cleaner.dropped,
            bias=frames[-1].bias[:3] if frames else np.zeros(3),
            noise=median([dist(*pair) for pair in pairwise(forces)] or [0.0]) / 2**0.5,
            threshold=self._settings.threshold,
            in_contact=self.in_contact,
            ready=self._tracker.count * FRAME_SECONDS >= READY_AFTER,
        )

    def _restart(self) -> list[Contact]:
        """A gap, a new lap or a new frame: nothing known from before holds."""
        found = self._by_people(self._tracker.interrupt())
        self.tare()
        return found

    def _take_in(self, samples: Samples, times: Array) -> list[Contact]:
        table = self._cleaner.tabulate(samples, times, self.muted)
        if not table.size:
            return []
        times, gaps = table[TIME], []
        if times[-1] - self._latest > LONGEST_STEP:
            gaps = np.flatnonzero(np.diff(times, prepend=self._latest) > LONGEST_STEP).tolist()
        self._latest = times[-1]

        found = []
        for index, (first, end) in enumerate(pairwise([0, *gaps, len(times)])):
            if index:
                found += self._restart()
            if end > first:
                self._grid = self._grid or Grid(origin=times[first])
                found += self._advance(self._grid.add(table[:, first:end]).T)
        self._newest = table[:, -1:].T.copy()
        return found

    def _advance(self, bins: Array) -> list[Contact]:
        tracker = self._tracker
        count, waiting = tracker.count, len(tracker.waiting)
        found = tracker.advance(bins)
        # Each bin is judged by the last frame that was complete when the bin was.
        frames = tracker.history[count - tracker.count - 1 :]
        self._fed.append((bins, frames, waiting + 1 - (0 if count else BINS_PER_FRAME)))
        return self._by_people(found)

    def _by_people(self, contacts: list[Contact]) -> list[Contact]:
        return [contact for contact in contacts if not self._motion.explains(contact)]

    def _count(self, times: Array) -> None:
        self._samples += len(times)
        if (seconds := float(times[-1]) - self._rate_since) >= 1:
            self._rate_hz = (self._samples - self._rate_samples) / seconds
            self._rate_since, self._rate_samples = float(times[-1]), self._samples

    def _as_samples(self, parts: list[Array]) -> Samples:
        rows = np.concatenate([self._newest[:0], *parts])
        wrench = rows[:, WRENCH]
        torque = wrench[:, 3:] if self._has_torque else None
        return Samples(rows[:, TIME], rows[:, RECEIVED], wrench[:, :3], torque, self._frame)


def _human(rows: Array, frames: list[Frame], lead: int) -> Array:
    """Row i less the bias of frame (i + lead) // 4. Zero unless that frame was pressed."""
    rows = rows.copy()
    index = (np.arange(len(rows)) + lead) // BINS_PER_FRAME
    passed = np.array([frame.pressing for frame in frames] + [False])[index]
    bias = np.array([frame.bias for frame in frames] + [np.zeros(6)])[index]
    passed &= rows[:, MUTED] == 0
    rows[:, WRENCH] = np.where(passed[:, None], rows[:, WRENCH] - bias, 0)
    return rows
