"""Whether a contact is a push, a shake, a twist or taps, and which way a twist turns.

Networks of one small layer decide, on features that no rotation changes. One finds taps, and one
for each thing that may be known of the torque tells the rest apart. `benchmarks/gestures.py`
trains and scores them.
"""

from collections import deque
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from force_language.contacts.contact import Contact
from force_language.samples import Samples
from nonverbal_common.arrays import Array

WEIGHTS = Path(__file__).with_name("gestures.safetensors")
TAPS, NO_TORQUE, UNKNOWN_GRIP, KNOWN_GRIP = "taps", "no torque", "unknown grip", "known grip"
KINDS = ("push", "shake", "twist")
# For a positive and a negative torque about x, y and z, by the right-hand rule.
SENSES = (("roll right", "roll left"), ("pitch down", "pitch up"), ("turn left", "turn right"))

HAND_WIDTH = 0.1  # m: a torque counts like a force at this distance
FORCE_FLOOR, TORQUE_FLOOR = 0.3, 0.03  # N and N m: below these, sizes show the sensor's noise
MAX_SECONDS = 4.0  # a longer contact says no more by its length

# Taps are found at 100 Hz, so these are hundredths of a second.
LAG, SEPARATION, PULSE, LOOK_AHEAD, LOOK_BACK = 6, 6, 9, 12, 50
BLOCK = 4  # searched at once, which costs no more than one
MIN_BEND = 1.2  # N
MAX_INTERVAL = 0.6  # s between the taps of a double tap
RHYTHM = 4  # so many taps in a row are footfalls or a rattle

Weights = Mapping[str, Array]


def classify_contact(wrench: Array, *, about_grip: bool, weights: Weights | None = None) -> str:
    """The kind of (n, 3) or (n, 6) samples at 100 Hz. Torque is about the sensor or the grip."""
    steady, taps = without_taps(wrench, weights)
    pulses, left = _norms((wrench - steady)[:, :3]), steady[:, :3]
    faint = _norms(left).max() < pulses.max() / 2
    if faint and np.linalg.norm(left.sum(axis=0)) < pulses.sum() / 2:
        return "tap" if taps == 1 else "double tap"
    network = NO_TORQUE if wrench.shape[1] == 3 else KNOWN_GRIP if about_grip else UNKNOWN_GRIP
    chances = predict(contact_features(wrench), weights or _shipped(), network)
    return KINDS[int(np.argmax(chances))]


def twist_sense(torque: Array) -> str:
    net = torque.sum(axis=0)
    axis = int(np.argmax(np.abs(net)))
    return SENSES[axis][int(net[axis] < 0)]


def predict(features: Array, weights: Weights, network: str) -> Array:
    hidden = np.tanh(features @ weights[f"{network}/w1"] + weights[f"{network}/b1"])
    odds = np.exp(hidden @ weights[f"{network}/w2"] + weights[f"{network}/b2"])
    probabilities: Array = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def contact_features(wrench: Array) -> Array:
    """Logarithms of the sizes of (n, 3) or (n, 6) samples, without the quiet around them."""
    effort = _norms(wrench[:, :3]) + _norms(wrench[:, 3:]) / HAND_WIDTH
    active = np.flatnonzero(effort >= 0.15 * effort.max())
    wrench = wrench[active[0] : active[-1] + 1]
    force, torque = wrench[:, :3], wrench[:, 3:]
    sizes = [min(len(force) / Contact.rate_hz, MAX_SECONDS), *(_motion(force) + FORCE_FLOOR)]
    if torque.size:
        # No lever gives a torque along its force.
        along = np.abs((force * torque).sum(axis=1)).mean() / (_rms(force) + FORCE_FLOOR)
        unexplained = _rms(torque - np.cross(fit_lever(force, torque), force))
        sizes += [*(np.array([*_motion(torque), along, unexplained]) + TORQUE_FLOOR)]
    else:  # a whole push with its braking swings like a part of a shake, but from rest to rest
        sizes.append(_rms(force[[0, -1]]) + FORCE_FLOOR)
    return np.log(sizes)


def fit_lever(force: Array, torque: Array, damping: float = 1.0) -> Array:
    """The r that best gives torque = r x force. Forces below about `damping` N leave it short."""
    moments = force.T @ force / len(force)
    normal = (np.trace(moments) + damping**2) * np.eye(3) - moments
    return np.linalg.solve(normal, np.cross(force, torque).mean(axis=0))


def tap_candidates(force: Array) -> dict[int, Array]:
    """The features of each sharp peak, by its row. Rows near either end are only context."""
    bends = np.zeros_like(force)
    # Neighbours at two distances, so that a flat tap too is highest within itself.
    around = [force[row : row - 2 * LAG or None] for row in (0, LAG // 2, 3 * LAG // 2, 2 * LAG)]
    bends[LAG:-LAG] = force[LAG:-LAG] - sum(around) / 4
    heights = _norms(bends)
    rows = LOOK_BACK + np.flatnonzero(heights[LOOK_BACK:-LOOK_AHEAD] > MIN_BEND)
    if not len(rows):
        return {}
    nearby = heights[rows[:, None] + np.arange(-SEPARATION, SEPARATION + 1)]
    rows = rows[nearby.argmax(axis=1) == SEPARATION]
    before = np.sort(heights[rows[:, None] + np.arange(LAG - LOOK_BACK, 0)])
    prominence = heights[rows] / (before[:, LOOK_BACK // 4] + FORCE_FLOOR)
    rows, prominence = rows[prominence > 2], prominence[prominence > 2]
    change = force[rows[:, None] + np.arange(-2 * LOOK_AHEAD, LOOK_AHEAD + 1)] - force[rows, None]
    shapes = np.arcsinh(np.einsum("rta,ra->rt", change, bends[rows] / heights[rows, None] ** 2))
    features = np.column_stack([shapes, np.log(heights[rows].clip(max=30)), np.log(prominence)])
    return dict(zip(rows.tolist(), features, strict=True))


def find_taps(force: Array, weights: Weights | None = None) -> list[int]:
    """The rows at which taps peak, whatever else the force does."""
    candidates = tap_candidates(force)
    return [
        row for row in candidates if predict(candidates[row], weights or _shipped(), TAPS)[1] > 0.5
    ]


def without_taps(wrench: Array, weights: Weights | None = None) -> tuple[Array, int]:
    """A contact with a straight line drawn across each of its taps, and their number."""
    rest = np.zeros((LOOK_BACK, wrench.shape[1]))
    padded = np.concatenate([rest, wrench, rest[:LOOK_AHEAD]])
    rows, kept = find_taps(padded[:, :3], weights), np.ones(len(padded), bool)
    if not rows:
        return wrench, 0
    for row in rows:
        kept[row - PULSE : row + LOOK_AHEAD - 1] = False
    wanted = LOOK_BACK + np.arange(len(wrench))
    bridged = [np.interp(wanted, np.flatnonzero(kept), column[kept]) for column in padded.T]
    return np.column_stack(bridged), len(rows)


def resample(values: Array, rate_hz: float, new_rate_hz: float) -> Array:
    """Linear interpolation of (n, k) samples, or their mean where the new periods are longer."""
    if (block := min(int(rate_hz / new_rate_hz), len(values))) > 1:  # far quicker than the rest
        whole = values[: len(values) // block * block].reshape(-1, block, values.shape[1])
        values, rate_hz = np.full(block, 1 / block) @ whole, rate_hz / block
    if (step := rate_hz / new_rate_hz) == 1:
        return values
    middles, width = (np.arange(max(round(len(values) / step), 1)) + 0.5) * step, max(step, 1)
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    edges = middles + np.array([[-width], [width]]) / 2
    at_edges = np.array([np.interp(edges, np.arange(len(sums)), column) for column in sums.T])
    return (at_edges[:, 1] - at_edges[:, 0]).T / width


class DoubleTapDetector:
    """Finds double taps in a stream at 100 Hz, during a push too."""

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights
        self._rows = np.empty((0, 5))
        """The latest times, receive times and forces."""
        self._taps: deque[Array] = deque(maxlen=RHYTHM)
        self._paired: Array | None = None

    def feed(self, samples: Samples) -> list[Contact]:
        new = np.column_stack([samples.stamp, samples.received, samples.force])
        rows, context = np.concatenate([self._rows, new]), LOOK_BACK + LOOK_AHEAD
        count = max(len(rows) - context, 0) // BLOCK * BLOCK
        self._rows, found = rows[count:], []
        for row in find_taps(rows[: context + count, 2:], self._weights) if count else ():
            tap = rows[row - PULSE : row + PULSE + 1].copy()
            tap[:, 2:] -= np.linspace(tap[0, 2:], tap[-1, 2:], len(tap))
            self._taps.append(tap)
            if self._completes_a_pair():
                self._paired, both = tap, np.concatenate([self._taps[-2], tap])
                (start, sent), (end, last_sent) = both[[0, -1], :2].tolist()
                found.append(
                    Contact(start, end, sent, last_sent, both[:, 2:], None, False, samples.frame)
                )
        return found

    def _completes_a_pair(self) -> bool:
        close = np.diff([tap[PULSE, 0] for tap in self._taps]) <= MAX_INTERVAL
        if not close[-1:].any() or close.sum() == RHYTHM - 1 or self._taps[-2] is self._paired:
            return False
        return bool(self._taps[-2][PULSE, 2:] @ self._taps[-1][PULSE, 2:] > 0)


def _motion(values: Array) -> Array:
    """The size of the mean, the scatter, the change in 60 ms, and the change of that change."""
    padded = np.concatenate([values[:1]] * 6 + [values] + [values[-1:]] * 6)
    change, mean = padded[6:] - padded[:-6], values.mean(axis=0)
    return np.array(
        [_rms(mean[None]), *map(_rms, (values - mean, change, change[6:] - change[:-6]))]
    )


def _norms(vectors: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _rms(vectors: Array) -> float:
    return float(np.sqrt(np.vdot(vectors, vectors) / len(vectors)))


@cache
def _shipped() -> Weights:
    return load_file(WEIGHTS)
