"""A force that has left the rest level, and may turn out to be a contact."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from force_language.contacts.cleaning import FORCE, MUTED, RECEIVED, TIME, TORQUE
from force_language.contacts.contact import Contact
from force_language.contacts.grid import BINS_PER_STEP, RATE_HZ
from force_language.contacts.rest import BLOCK, Rest
from force_language.contacts.settings import ContactSettings
from force_language.contacts.trace import Level, Trace, steps, triangle
from force_language.vocabulary import Array

SHORTEST = steps(0.12)
"""Loud steps below which a touch is a knock or a glitch."""
LEAST_NET_SHARE = 0.1
"""Net impulse as a share of all impulse, below which a touch goes nowhere: a shake, or a jolt."""
SPIKE_BINS = 5


@dataclass
class Touch:
    start: int
    last_loud: int
    loud: int = 0
    """How many steps stood out from rest."""
    peak: float = 0.0
    silent: bool = False
    """It has had its phrase, or is to get none."""
    patience: int = 0
    """Steps of quiet that end it; zero until the present quiet has been judged."""
    plateau: tuple[int, Level] | None = None
    """Where it first held still away from rest: the step, and the level."""
    left_plateau: bool = False

    def forces(self, trace: Trace, rest: Rest) -> Array:
        return trace.forces(self.start, self.last_loud + 1) - rest.level

    def looks_complete(self, trace: Trace, rest: Rest) -> bool:
        """Whether to answer soon. Wind-ups and gentle pushes pause; a firm push seldom does."""
        return self.peak > 8 * rest.on and self.loud > steps(0.4)

    def cut(
        self, trace: Trace, rest: Rest, end: int, frame: str, cut_short: bool
    ) -> Contact | None:
        """The contact up to step `end`, unless any of it was muted."""
        bins = trace.bins(self.start, end)
        if not bins.size or bins[MUTED].any():
            return None
        force = _without_spikes(bins[FORCE].T - rest.level)
        if rest.width == BLOCK:
            force = _without_shake(trace, self.start, end) - rest.level
        torque = None
        if bins[TORQUE].any():
            before = trace.bins(self.start - BLOCK, max(self.start, trace.first + 1))[TORQUE]
            torque = bins[TORQUE].T - before.mean(axis=1)
        (start, finish), received = bins[TIME, [0, -1]].tolist(), bins[RECEIVED, [0, -1]].tolist()
        return Contact(start, finish, received[0], received[1], force, torque, cut_short, frame)

    def is_push(self, contact: Contact, rest: Rest, settings: ContactSettings) -> bool:
        net = hypot(*contact.impulse)
        gross = np.linalg.norm(contact.force, axis=1).sum() / RATE_HZ
        least = settings.min_impulse * rest.on / settings.threshold
        return self.loud >= SHORTEST and net >= max(least, LEAST_NET_SHARE * gross)


def is_aftermath(contact: Contact, before: Contact, settings: ContactSettings) -> bool:
    """Whether a contact is only the late braking or the letting go of the push before it."""
    if contact.start - before.end > settings.pause_time + settings.quiet_time:
        return False
    return hypot(*contact.impulse) < 0.5 * hypot(*before.impulse)


def _without_spikes(force: Array) -> Array:
    """One corrupt sample could outweigh the whole push."""
    size = np.linalg.norm(force, axis=1)
    sound = size <= 5 * np.sort(size)[-SPIKE_BINS:][0]
    return force if sound.all() else force * sound[:, None]


def _without_shake(trace: Trace, start: int, end: int) -> Array:
    bins = trace.bins(start - BLOCK, end + BLOCK)[FORCE]
    weights = triangle(BLOCK * BINS_PER_STEP)
    padded = np.pad(bins, ((0, 0), (len(weights) // 2,) * 2), "reflect")
    smooth = np.column_stack([np.convolve(axis, weights, "valid") for axis in padded])
    lead = min(BLOCK, start - trace.first) * BINS_PER_STEP
    return smooth[lead : lead + (end - start) * BINS_PER_STEP]
