"""The curves of one contact, cut from the stream."""

import numpy as np

from force_language.contacts.cleaning import FORCE, MUTED, RECEIVED, TIME, TORQUE
from force_language.contacts.contact import Contact
from force_language.contacts.grid import BINS_PER_STEP
from force_language.contacts.rest import BLOCK, Rest
from force_language.contacts.trace import Trace, triangle
from nonverbal_common.arrays import Array

SPIKE_BINS = 12
SPIKE = 50.0
"""Newtons. A few bins above this, and five times above all others, are a corrupt sample."""


def cut(trace: Trace, rest: Rest, start: int, end: int, cut_short: bool) -> Contact | None:
    """The contact in these steps, unless any of it was muted."""
    bins = trace.bins(start, end)
    if bins[MUTED].any():
        return None
    before = trace.bins(start - BLOCK, start)
    if rest.width < BLOCK:
        force = without_spikes(bins[FORCE].T - rest.level)
    else:
        # Smoothing runs this much behind, so the steps after `end` are there, but for a cut.
        around = trace.bins(start - BLOCK, end + BLOCK - 1)[FORCE].T - rest.level
        force = _without_shake(without_spikes(around), before.shape[1], bins.shape[1])
    torque = None
    if bins[TORQUE].any():
        resting = before[TORQUE] if before.size else bins[TORQUE, -BINS_PER_STEP:]
        torque = bins[TORQUE].T - resting.sum(axis=1) / resting.shape[1]
    first, last = bins[:, 0].tolist(), bins[:, -1].tolist()
    return Contact(
        start=first[TIME],
        end=last[TIME],
        start_received=first[RECEIVED],
        end_received=last[RECEIVED],
        force=force,
        torque=torque,
        cut_short=cut_short,
        frame=trace.frame,
    )


def without_spikes(force: Array) -> Array:
    if np.abs(force).max() < SPIKE:
        return force
    size = np.linalg.norm(force, axis=1)
    sound = size <= max(SPIKE, 5 * np.sort(size)[-SPIKE_BINS:][0])
    cleaned: Array = force * sound[:, None]
    return cleaned


def _without_shake(force: Array, lead: int, length: int) -> Array:
    """`length` bins after the first `lead`, averaged over a stride."""
    weights = triangle(BLOCK * BINS_PER_STEP)
    first = len(weights) // 2 + lead
    return np.column_stack([np.convolve(axis, weights)[first : first + length] for axis in force.T])
