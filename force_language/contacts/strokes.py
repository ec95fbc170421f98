"""The state machine that turns the filter's outputs into contacts and their strokes.

untouched -> touching   the filter says so, and the force has passed `threshold`
a stroke opens          the filter says that one began since the last; the last closes there
touching -> untouched   the filter says so, after `quiet_time`; the stroke closes

A touch in which no stroke began, such as a push's late braking, gets no phrase.
"""

from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

import numpy as np

from force_language.contacts import filter as net
from force_language.contacts.contact import Contact, Heading
from force_language.contacts.filter import BINS_PER_FRAME, FRAME_SECONDS, LAGS, ContactFilter
from force_language.contacts.grid import CHANNELS, MUTED, RATE_HZ, RECEIVED, TIME, WRENCH
from force_language.contacts.settings import ContactSettings
from nonverbal_common.arrays import Array

# Probabilities.
TOUCH_ON, TOUCH_OFF = 0.7, 0.08
FIRST_STROKE, NEXT_STROKE = 0.5, 0.85  # a push of two legs looks much like two pushes
TURN = 0.7  # the heading cannot wait to be sure

LEVER = 0.3
"""Metres. A torque passes `threshold` and `min_impulse` as a force at this distance would."""
HEADING_FRAMES = 40
SPIKE, SPIKE_BINS = 150.0, 12
"""A few bins above these newtons, and five times above all others, are a corrupt sample."""


class Frame(NamedTuple):
    bins: Array
    """(4, CHANNELS)"""
    bias: Array
    pressing: bool
    load: Array | None
    """The part of the bias that may be taken off again."""


@dataclass
class _Stroke:
    start: int
    frames_on_top: int = 0

    @property
    def on_top(self) -> bool:
        return self.frames_on_top >= 3


class StrokeTracker:
    """For one unbroken stretch of a stream. Frames are numbered from its start."""

    def __init__(self, weights: net.Weights, settings: ContactSettings, frame_id: str) -> None:
        self.settings = settings
        self.touching = False
        self.count = 0
        self.history: list[Frame] = []
        """The latest frames: those of the open stroke, and as many as hindsight can reach."""
        self.waiting = np.empty((0, CHANNELS))
        """Bins that fill no frame yet."""
        self._weights, self._frame_id = weights, frame_id
        self._filter: ContactFilter | None = None
        self._outputs = np.zeros(net.OUTPUTS)
        self._stroke: _Stroke | None = None
        self._quiet = 0
        self._last_start = self._last_end = _LONG_AGO

    def advance(self, bins: Array) -> list[Contact]:
        """Takes (n, CHANNELS) bins, and returns the strokes that they end."""
        needed = self.count - self._stroke.start if self._stroke else 0
        del self.history[: -needed - LAGS[-1] - 10]
        bins = np.concatenate([self.waiting, bins])
        whole = len(bins) - len(bins) % BINS_PER_FRAME
        self.waiting = bins[whole:]
        frames = bins[:whole].reshape(-1, BINS_PER_FRAME, CHANNELS)
        return [contact for frame in frames for contact in self._step(frame)]

    def interrupt(self) -> list[Contact]:
        """The stream has stopped. If it goes on, the rest of the open stroke is silent."""
        return self._end_contact(cut_short=self._quiet == 0)

    @property
    def heading(self) -> Heading | None:
        if not self._stroke:
            return None
        start = max(self._stroke.start, self.count - HEADING_FRAMES, self._onset(TURN) or 0)
        bins, wrench = self._cut(self._stroke, start, self.count)
        # The strongest moments count most, so that a push outweighs its wind-up and its braking.
        pull = (wrench[:, :3] ** 2).sum(axis=1) @ wrench[:, :3]
        if bins[:, MUTED].any() or not (size := hypot(*pull)):
            return None
        return Heading(pull / size, float(bins[-1, RECEIVED]))

    def _step(self, bins: Array) -> list[Contact]:
        readings = bins[:, WRENCH, None]
        self._filter = self._filter or ContactFilter(self._weights, readings.mean(axis=0))
        self._filter.sensitivity = max(1 / self.settings.threshold, 1)
        self._outputs = outputs = self._filter.step(readings)[:, 0]
        bias = self._filter.bias[:, 0].copy()
        if not self.touching and outputs[net.JUST_TOUCHED] > _ON:
            # A tap may be over before the filter is sure of it.
            recent = np.concatenate([*(frame.bins for frame in self.history[-2:]), bins])
            self.touching = bool(_sizes(recent[:, WRENCH] - bias).max() > self.settings.threshold)
            self._quiet = 0
        pressing = self.touching and outputs[net.PRESSING] > 0
        load = bias - self._filter.levels[net.UNLOADED, :, 0] if outputs[net.LOADED] > 0 else None
        self.history.append(Frame(bins, bias, pressing, load))
        self.count += 1
        self._quiet = 0 if pressing else self._quiet + 1
        return self._follow_contact() if self.touching else []

    def _follow_contact(self) -> list[Contact]:
        settings, stroke, outputs = self.settings, self._stroke, self._outputs
        wait = settings.quiet_time if outputs[net.TOUCHING] < _OFF else settings.pause_time
        if self._quiet * FRAME_SECONDS >= max(wait, settings.quiet_time):
            return self._end_contact()
        if (start := self._onset(NEXT_STROKE if stroke else FIRST_STROKE)) is not None:
            ended = self._close(start, goes_on=True)
            self._stroke, self._last_start = _Stroke(start), start
            return ended
        if not stroke:
            return []
        if (self.count - stroke.start) * FRAME_SECONDS >= settings.settle_time:
            self.touching, self._filter = False, None
            return self._close(self.count)
        stroke.frames_on_top += outputs[net.ON_TOP] > 0
        if stroke.on_top and outputs[net.ON_TOP] < _OFF:
            return self._close(self.count, goes_on=True)
        return []

    def _onset(self, least_chance: float) -> int | None:
        """The frame at which a stroke began, if that was likely enough, and after the last did."""
        # The filter places an onset only roughly, and less well as it recedes.
        reach = min(0.7 * (self.count - self._last_start) - 5, self.count - self._last_end + 2)
        began = _probabilities(self._outputs[net.BEGAN])
        if (chance := np.interp(reach, LAGS, began, left=0)) < least_chance:
            return None
        return max(self.count - 2 - round(np.interp(chance / 2, began, LAGS)), self._last_end, 0)

    def _end_contact(self, cut_short: bool = False) -> list[Contact]:
        self.touching = False
        return self._close(self._touched_until(), cut_short=cut_short)

    def _touched_until(self) -> int:
        """Where, in hindsight, the touch ended. Before the stroke's start, it never was one."""
        return self.count - int(np.interp(0.5, _probabilities(self._outputs[net.TOUCHED]), LAGS))

    def _close(self, end: int, *, goes_on: bool = False, cut_short: bool = False) -> list[Contact]:
        stroke, self._stroke = self._stroke, None
        if not stroke:
            return []
        if end <= stroke.start + 1:
            self._last_start = _LONG_AGO
            return []
        self._last_end = end
        bins, wrench = self._cut(stroke, stroke.start, end)
        if not goes_on and not cut_short:
            before, now = self._frame_before(stroke), self.history[-1]
            if _is_unloading(before, now, wrench):
                return []
            wrench = _without_drift(wrench, now.bias - before.bias)
        if bins[:, MUTED].any() or _sizes(wrench).sum() / RATE_HZ < self.settings.min_impulse:
            return []
        (start, start_received), (stop, stop_received) = bins[[0, -1], TIME : RECEIVED + 1].tolist()
        contact = Contact(
            start=start,
            end=stop,
            start_received=start_received,
            end_received=stop_received,
            force=wrench[:, :3],
            torque=wrench[:, 3:] if wrench[:, 3:].any() else None,
            cut_short=cut_short,
            frame=self._frame_id,
            goes_on=goes_on,
        )
        return [contact]

    def _cut(self, stroke: _Stroke, start: int, end: int) -> tuple[Array, Array]:
        """The bins of these frames, and the stroke's own wrench in them."""
        first = self.count - len(self.history)
        bins = np.concatenate([frame.bins for frame in self.history[start - first : end - first]])
        before = self._frame_before(stroke)
        base = before.bins[:, WRENCH].mean(axis=0) if stroke.on_top else before.bias
        return bins, _without_spikes(bins[:, WRENCH] - base)

    def _frame_before(self, stroke: _Stroke) -> Frame:
        return self.history[max(stroke.start - 1 - self.count + len(self.history), 0)]


_LONG_AGO = -2 * int(LAGS[-1])
_ON, _OFF = (np.log(p / (1 - p)) for p in (TOUCH_ON, TOUCH_OFF))


def _probabilities(logits: Array) -> Array:
    """Of an event within each lag, which cannot fall as the lag grows."""
    return np.maximum.accumulate(0.5 + 0.5 * np.tanh(logits / 2))


def _sizes(wrench: Array) -> Array:
    force, torque = np.linalg.norm(wrench.reshape(-1, 2, 3), axis=2).T
    sizes: Array = np.maximum(force, torque / LEVER)
    return sizes


def _is_unloading(before: Frame, now: Frame, wrench: Array) -> bool:
    """Whether a stroke was just a step that stayed, and that took weight off the sensor."""
    reading = now.bins[:, WRENCH].mean(axis=0)
    step = reading - before.bias
    lighter = before.load is not None and hypot(*before.load + step) < hypot(*before.load)
    # A load that the stream began under is known only from the reading's distance from zero.
    nearer_zero = hypot(*reading[:3]) < hypot(*before.bias[:3]) / 2
    return bool((lighter or nearer_zero) and _sizes(wrench).max() < 1.5 * _sizes(step)[0])


def _without_drift(wrench: Array, drift: Array) -> Array:
    """The bias cannot be followed under a hand, so it is taken to have moved evenly.

    A shift of over half the stroke's size came at once, as a load does, and counts only in part.
    """
    share = min(_sizes(wrench).mean() / 2 / max(_sizes(drift)[0], 1e-9), 1)
    corrected: Array = wrench - np.outer(np.linspace(0, share, len(wrench)), drift)
    return corrected


def _without_spikes(wrench: Array) -> Array:
    if np.abs(wrench).max() < SPIKE:
        return wrench
    sizes = _sizes(wrench)
    limit = max(SPIKE, 5 * np.sort(sizes)[-SPIKE_BINS:][0])
    return np.where(sizes[:, None] <= limit, wrench, 0)
