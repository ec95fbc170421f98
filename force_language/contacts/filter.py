"""The learned filter: a small causal network that tracks the bias and says when a person touches.

It takes one frame of 40 ms at a time. It sees only lengths and cosines of vectors, so turning the
sensor changes nothing. The last axis of every array counts streams, of which training runs many.
"""

import math
from collections.abc import Mapping

import numpy as np

from nonverbal_common.arrays import Array

BINS_PER_FRAME = 4
FRAME_SECONDS = 0.04

# The rows of `ContactFilter.levels`, each a force and a torque. FAST, MEDIUM and SLOW are running
# means. UNLOADED is the bias before the loads now carried, so that their removal is known as such.
# EARLIER is the bias when last surely nobody touched, so that a mistake can be undone.
MEAN, LAST, PREVIOUS, FAST, MEDIUM, SLOW, UNLOADED, EARLIER, BIAS, ZERO = range(10)
LEVELS = 9
TIME_CONSTANTS = {FAST: 0.12, MEDIUM: 0.5, SLOW: 2.0}

RESIDUAL = (MEAN, BIAS)
VECTORS = [
    *((level, BIAS) for level in (MEAN, LAST, FAST, MEDIUM, SLOW, UNLOADED, EARLIER)),
    *((MEAN, level) for level in (PREVIOUS, FAST, MEDIUM, SLOW, UNLOADED, EARLIER, ZERO)),
    (FAST, MEDIUM),
    (MEDIUM, SLOW),
]
"""Differences of two levels. The network sees their lengths, and the cosines of these pairs:"""
ANGLES = [
    *((RESIDUAL, (level, BIAS)) for level in (FAST, MEDIUM, SLOW, UNLOADED, EARLIER)),
    *((RESIDUAL, (MEAN, level)) for level in (PREVIOUS, FAST, ZERO)),
    *(((FAST, MEDIUM), other) for other in ((MEAN, FAST), (MEDIUM, SLOW), (SLOW, BIAS))),
    *(((FAST, BIAS), (level, BIAS)) for level in (MEDIUM, SLOW)),
    ((MEDIUM, BIAS), (SLOW, BIAS)),
    ((MEAN, PREVIOUS), (MEAN, FAST)),
    ((MEAN, FAST), (MEDIUM, SLOW)),
]
LENGTHS = 2 + len(VECTORS)
"""With the slope and the jitter within the frame."""
PRODUCTS = LENGTHS + len(ANGLES)
FEATURES = 2 * (PRODUCTS + LENGTHS + 1)
"""For force and torque: the products, and each length's usual size while nobody touches. Then how
long the stream has run, and how long it has been touched."""
USUAL_FRAMES = 75
TORQUE_WEIGHT = 10.0
"""Newtons that one newton metre counts for."""
RESOLUTION = 0.02
"""Newtons below which all lengths look alike."""

LAGS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128])
"""Frames. Answers about the past let a stroke's ends be placed with hindsight."""
# The outputs, all logits.
PRESSING = 0  # the person's wrench is not zero now
ON_TOP = 1  # the stroke is made on top of a resting hand
LOADED = 2  # the sensor carries a load that may be taken off again
TOUCHED = slice(3, 19)  # somebody touched within each lag; a push's pauses count as touching
TOUCHING, JUST_TOUCHED = 3, 5
BEGAN = slice(19, 35)  # a stroke began within each lag
MIX = slice(35, 35 + LEVELS)  # each level's share in the next bias
OUTPUTS = MIX.stop
UNITS = 128

FREEZE = -0.85
"""The logit of touching, a probability of 0.3, above which no reading may enter the bias."""
FOLLOW_BELOW, FOLLOW_GAIN = np.array([[[0.0], [-3.5]], [[0.1], [0.01]]])
"""UNLOADED and EARLIER follow the bias while LOADED and TOUCHING are below these logits. EARLIER is
slow, because a push against a tool's weight looks like letting go until the hand sways."""

Weights = Mapping[str, Array]
SHAPES = {
    "input.weight": (UNITS, FEATURES),
    "input.bias": (UNITS,),
    "encoder.weight": (UNITS, UNITS),
    "encoder.bias": (UNITS,),
    "lstm.weight_ih_l0": (4 * UNITS, UNITS),
    "lstm.weight_hh_l0": (4 * UNITS, UNITS),
    "lstm.bias_ih_l0": (4 * UNITS,),
    "lstm.bias_hh_l0": (4 * UNITS,),
    "decoder.weight": (UNITS, 2 * UNITS),
    "decoder.bias": (UNITS,),
    "output.weight": (OUTPUTS, UNITS),
    "output.bias": (OUTPUTS,),
}


def _linear_part() -> Array:
    """From the levels and a frame's four bins: the next levels, then both sides of each product.

    A NumPy call costs more than its arithmetic here, so one matrix does all of this at once.
    """
    levels = np.eye(LEVELS + 1, LEVELS + BINS_PER_FRAME)
    bins = np.eye(BINS_PER_FRAME, LEVELS + BINS_PER_FRAME, LEVELS)
    levels[[PREVIOUS, MEAN, LAST, ZERO]] = levels[MEAN], bins.mean(axis=0), bins[-1], 0 * bins[0]
    for level, seconds in TIME_CONSTANTS.items():
        levels[level] += (1 - np.exp(-FRAME_SECONDS / seconds)) * (levels[MEAN] - levels[level])
    slope_and_jitter = np.array([[-3, -1, 1, 3], [-1, 3, -3, 1]]) / 20**0.5 @ bins
    rows = [levels[:LEVELS]]
    for side in zip(*ANGLES, strict=True):
        rows += [slope_and_jitter, *(levels[a] - levels[b] for a, b in (*VECTORS, *side))]
    return np.vstack(rows)


_LINEAR_PART = _linear_part()
_INVERSE_LENGTHS = -0.5 * np.array([[0, 0, *(v in pair for v in VECTORS)] for pair in ANGLES])
_SUM_AXES = np.repeat(np.diag([1, TORQUE_WEIGHT**2]), 3, axis=1)
_ZERO, _HALF = np.array(0, np.float32), np.array(0.5, np.float32)
_GATE_SCALE = np.repeat([0.5, 0.5, 1, 0.5], UNITS).astype(np.float32)[:, None]
"""So that one tanh serves all gates: sigmoid(x) = (1 + tanh(x / 2)) / 2."""


class _Network:
    """`training.filter.Network`, one frame at a time."""

    def __init__(self, weights: Weights, streams: int) -> None:
        self._input, self._encoder, self._decoder, self._output = (
            (weights[f"{name}.weight"], weights[f"{name}.bias"][:, None])
            for name in ("input", "encoder", "decoder", "output")
        )
        gates = np.hstack([weights["lstm.weight_ih_l0"], weights["lstm.weight_hh_l0"]])
        offsets = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
        self._lstm = gates * _GATE_SCALE, offsets[:, None] * _GATE_SCALE
        self._cell = np.zeros((UNITS, streams), np.float32)
        self._both: Array = np.zeros((2 * UNITS, streams), np.float32)

    def step(self, features: Array) -> Array:
        both, cell = self._both, self._cell
        inputs = np.maximum(_linear(features, *self._input), _ZERO)
        np.maximum(_linear(inputs, *self._encoder), _ZERO, out=both[:UNITS])
        tanh = np.tanh(_linear(both, *self._lstm)).reshape(4, UNITS, -1)
        sigmoid = tanh * _HALF + _HALF
        cell *= sigmoid[1]
        cell += sigmoid[0] * tanh[2]
        np.multiply(sigmoid[3], np.tanh(cell), out=both[UNITS:])
        return _linear(np.maximum(_linear(both, *self._decoder), _ZERO), *self._output)


class ContactFilter:
    """Its arrays are made once and updated in place, with a name for each part, for speed."""

    def __init__(self, weights: Weights, reading: Array) -> None:
        """Starts with `reading`, (6, streams), as the bias."""
        streams = reading.shape[1]
        self.sensitivity = 1.0
        """The factor by which the network sees every force enlarged."""
        self.network = _Network(weights, streams)
        state = np.repeat(reading[None], LEVELS + BINS_PER_FRAME, axis=0)
        self._state, (self.levels, self._frame) = (
            state.reshape(len(state), -1),
            np.split(state, [LEVELS]),
        )
        self.bias, self._memories = self.levels[BIAS], self.levels[UNLOADED:BIAS]
        self._vectors = np.empty((len(_LINEAR_PART), 6 * streams))
        self._sides = np.split(self._vectors.reshape(-1, 6, streams), [LEVELS, LEVELS + PRODUCTS])
        self._features = np.zeros((FEATURES, streams))
        self._dots = self._features[: 2 * PRODUCTS].reshape(-1, 2, streams)
        self._lengths, self._angles = np.split(self._dots.reshape(PRODUCTS, -1), [LENGTHS])
        self._latest, self._usual = self._features[: 2 * LENGTHS], self._features[2 * PRODUCTS : -2]
        self._age, self._touched = self._features[-2:]
        self._count = 0

    def step(self, frame: Array) -> Array:
        """The outputs for one frame, (4, 6, streams)."""
        outputs = self.network.step(self.observe(frame))
        self.update_bias(outputs)
        return outputs

    def observe(self, frame: Array) -> Array:
        """Takes the frame into the levels, and returns the features."""
        (levels, left, right), lengths = self._sides, self._lengths
        self._frame[:] = frame
        np.dot(_LINEAR_PART, self._state, out=self._vectors)
        self.levels[:] = levels
        np.matmul(_SUM_AXES, left * right, out=self._dots)
        lengths += (RESOLUTION / self.sensitivity) ** 2
        np.log(lengths, out=lengths)
        self._angles *= np.exp(_INVERSE_LENGTHS.dot(lengths))
        lengths *= 0.25
        lengths += 0.5 * math.log(self.sensitivity)
        self._count += 1
        self._age.fill(2 / (1 + self._count / USUAL_FRAMES))
        return self._features.astype(np.float32)

    def update_bias(self, outputs: Array) -> None:
        untouched = outputs[TOUCHING] < FREEZE
        shares = np.exp(outputs[MIX], dtype=float)
        shares[:EARLIER] *= untouched  # over a long hold, the least leak would take in the hand
        np.divide(np.einsum("ls,las->as", shares, self.levels), shares.sum(axis=0), out=self.bias)
        gains = FOLLOW_GAIN * (outputs[LOADED : TOUCHING + 1] < FOLLOW_BELOW)
        self._memories += (self.bias - self._memories) * gains[:, None]
        self._usual += (self._latest - self._usual) * (untouched / min(self._count, USUAL_FRAMES))
        np.copyto(self._touched, 0.98 * self._touched + 0.04, where=~untouched)


def _linear(inputs: Array, weight: Array, bias: Array) -> Array:
    result: Array = weight.dot(inputs)
    result += bias
    return result
