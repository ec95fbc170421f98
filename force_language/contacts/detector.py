"""Raw samples in, contacts out."""

import logging
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from force_language.contacts.cleaning import ABSURD, TIME, tabulate
from force_language.contacts.clock import LONGEST_STEP, Clock
from force_language.contacts.contact import Contact, Heading
from force_language.contacts.doubt import is_ready, may_be_release
from force_language.contacts.grid import Grid
from force_language.contacts.inertia import BaseMotion
from force_language.contacts.settings import ContactSettings
from force_language.contacts.trace import STEP
from force_language.contacts.tracker import Tracker
from force_language.samples import Samples
from nonverbal_common.arrays import Array

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Health:
    """Figures for diagnostics."""

    rate_hz: float
    """By the stream's own clock, over its latest second or so."""
    samples: int
    dropped: int
    """Samples that were NaN, infinite or absurd."""
    rest: Array
    noise: float
    """RMS newtons around rest, after averaging over 40 ms."""
    threshold: float
    """Newtons that start a contact at this noise."""
    in_contact: bool
    ready: bool
    """Whether rest has been held for so long that a push from now on gets its phrase."""


class Detector:
    """Any chunking of a stream gives the same contacts."""

    def __init__(self, settings: ContactSettings | None = None) -> None:
        self.muted = False
        """A contact is dropped if any of it was fed while this was set."""
        self._clock = Clock()
        self._grid: Grid | None = None
        self._tracker = Tracker(settings or ContactSettings(), frame="")
        self._motion = BaseMotion()
        self._latest = 0.0
        self._samples = self._dropped = 0
        self._rate_hz = 0.0
        self._counted = (0.0, 1)
        """The time and the count of samples at which the rate was last worked out."""

    def feed(self, samples: Samples) -> list[Contact]:
        if not len(samples):
            return []
        found = self._restart(samples.frame) if samples.frame != self._tracker.trace.frame else []
        times = self._clock.times(samples.stamp, samples.received)
        self._count(times)
        first = 0
        for lap, surely in self._clock.laps:
            found += self._take_in(samples[first:lap], times[first:lap])
            if surely or not self._tracker.touch:
                found += self._restart(samples.frame)
            first = lap
        return found + self._take_in(samples[first:] if first else samples, times[first:])

    def finish(self) -> list[Contact]:
        """The stream has stopped: an open contact ends. Feeding may go on, from the same rest."""
        found = self._tracker.advance(self._grid.close()) if self._grid else []
        self._grid = None
        return self._by_people(found + self._tracker.interrupt())

    def tare(self) -> None:
        """Finds rest anew in what comes next, and forgets an open contact."""
        self._grid = None
        self._tracker = Tracker(self._tracker.settings, self._tracker.trace.frame)

    def configure(self, settings: ContactSettings) -> None:
        self._tracker.settings = settings
        if self._tracker.rest:
            self._tracker.rest.set_threshold(settings.threshold)

    def moving(self, received: float, velocity: Array) -> None:
        """The base's velocity in the samples' frame. Its payload's inertia then gets no phrase."""
        self._motion.add(received, velocity)

    @property
    def heading(self) -> Heading | None:
        """Where the open contact points so far."""
        trace, rest, touch = self._tracker.trace, self._tracker.rest, self._tracker.touch
        if not (rest and touch and self._grid) or self.muted or may_be_release(rest, touch):
            return None
        return touch.heading(trace, rest, self._grid.waiting)

    @property
    def due_in(self) -> float:
        """Seconds of stream before quiet can end the open contact; infinite without one."""
        if not self._grid:
            return inf
        return max(self._grid.due - self._latest + (self._tracker.steps_to_go - 1) * STEP, 0.0)

    @property
    def force(self) -> Array:
        """The latest force, with rest removed."""
        trace, rest = self._tracker.trace, self._tracker.rest
        return np.subtract(trace.level(trace.end - 1, 1), rest.level) if rest else np.zeros(3)

    @property
    def health(self) -> Health:
        rest = self._tracker.rest
        return Health(
            rate_hz=self._rate_hz,
            samples=self._samples,
            dropped=self._dropped,
            rest=np.array(rest.level) if rest else np.zeros(3),
            noise=rest.noise if rest else 0.0,
            threshold=rest.on if rest else self._tracker.settings.threshold,
            in_contact=self._tracker.touch is not None,
            ready=rest is not None and is_ready(rest, self._tracker.trace.end),
        )

    def _restart(self, frame: str) -> list[Contact]:
        """A new lap or a new frame: nothing known of the old one holds."""
        found = self.finish()
        self._tracker = Tracker(self._tracker.settings, frame)
        return found

    def _take_in(self, samples: Samples, times: Array) -> list[Contact]:
        if not len(times):
            return []
        table = tabulate(samples, times, self.muted)
        if table.shape[1] < len(times):
            self._note_dropped(len(times) - table.shape[1])
            if not table.size:
                return []
            times = table[TIME]
        gaps = []
        if times[-1] - self._latest > LONGEST_STEP:
            gaps = np.flatnonzero(np.diff(times, prepend=self._latest) > LONGEST_STEP).tolist()
        self._latest = times[-1]

        found = []
        for index, (first, end) in enumerate(pairwise([0, *gaps, len(times)])):
            if index:
                found += self.finish()
            if end > first:
                self._grid = self._grid or Grid(origin=times[first])
                if (bins := self._grid.add(table[:, first:end])) is not None:
                    found += self._by_people(self._tracker.advance(bins))
        return found

    def _by_people(self, contacts: list[Contact]) -> list[Contact]:
        return [contact for contact in contacts if not self._motion.explains(contact)]

    def _count(self, times: Array) -> None:
        self._samples += len(times)
        since, samples = self._counted
        if times[-1] - since >= 1:
            self._rate_hz = float((self._samples - samples) / (times[-1] - since))
            self._counted = (times[-1], self._samples)

    def _note_dropped(self, count: int) -> None:
        if not self._dropped:
            log.warning("dropping force samples that are NaN, infinite or beyond %g N", ABSURD)
        self._dropped += count
