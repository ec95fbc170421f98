"""The learned filter: a small causal network that tracks the bias and says when a person touches.

It takes one frame of 40 ms at a time, of one stream or, in training, of many side by side. It sees
only lengths and cosines of vectors, so turning the sensor changes nothing.
"""

import math
from collections.abc import Mapping

import numpy as np

from nonverbal_common.arrays import Array

BINS_PER_FRAME = 4
FRAME_SECONDS = 0.04

# The rows of `ContactFilter.levels`, each a force and a torque. FAST, MEDIUM and SLOW are running
# means. UNLOADED is the bias before the loads now carried, so that their removal is known as such.
MEAN, LAST, PREVIOUS, FAST, MEDIUM, SLOW, UNLOADED, BIAS, ZERO = range(9)
LEVELS = 8
TIME_CONSTANTS = {FAST: 0.12, MEDIUM: 0.5, SLOW: 2.0}
UNLOADED_GAIN = 0.1

RESIDUAL = (MEAN, BIAS)
VECTORS = [
    *((level, BIAS) for level in (MEAN, LAST, FAST, MEDIUM, SLOW, UNLOADED)),
    *((MEAN, level) for level in (PREVIOUS, FAST, MEDIUM, UNLOADED, ZERO)),
    (FAST, MEDIUM),
    (MEDIUM, SLOW),
]
"""Differences of two levels. The network sees their lengths, and the cosines of these pairs:"""
ANGLES = [
    *((RESIDUAL, (level, BIAS)) for level in (FAST, MEDIUM, SLOW, UNLOADED)),
    *((RESIDUAL, (MEAN, level)) for level in (PREVIOUS, FAST, ZERO)),
    *(((FAST, MEDIUM), other) for other in ((MEAN, FAST), (MEDIUM, SLOW), (SLOW, BIAS))),
    ((FAST, BIAS), (MEDIUM, BIAS)),
    ((MEDIUM, BIAS), (SLOW, BIAS)),
    ((MEAN, PREVIOUS), (MEAN, FAST)),
]
LENGTHS = 2 + len(VECTORS)
"""With the slope and the jitter within the frame."""
PRODUCTS = LENGTHS + len(ANGLES)
FEATURES = 2 * (PRODUCTS + LENGTHS + 1)
"""For force and torque: the products, and each length's usual size while nobody touches. Then how
long the stream has run, and how long it has been touched."""
USUAL_FRAMES = 75
FREEZE = -0.85
"""The logit of touching above which the bias stays, which is a probability of 0.3."""
TORQUE_WEIGHT = 10.0
"""Newtons that one newton metre counts for."""
RESOLUTION = 0.02
"""Newtons below which all lengths look alike."""

LAGS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128])
"""Frames. Answers about the past let a stroke's ends be placed with hindsight."""
# The outputs, all logits.
TOUCHED = slice(0, 16)  # somebody touched within each lag; a push's pauses count as touching
BEGAN = slice(16, 32)  # a stroke began within each lag
TOUCHING, JUST_TOUCHED = 0, 2
PRESSING = 32  # the person's wrench is not zero now
ON_TOP = 33  # the stroke is made on top of a resting hand
LOADED = 34  # the sensor carries a load that may be taken off again
MIX = slice(35, 35 + LEVELS)  # each level's share in the next bias
OUTPUTS = MIX.stop
UNITS = 64

Weights = Mapping[str, Array]
SHAPES = {
    "encoder.weight": (UNITS, FEATURES),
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
_SUM_AXES = np.repeat(np.diag([1, TORQUE_WEIGHT**2]), 3, axis=0)
_TOWARD_BIAS = (1 - UNLOADED_GAIN) * np.eye(LEVELS)[UNLOADED] + UNLOADED_GAIN * np.eye(LEVELS)[BIAS]
_ONES, _ZERO, _HALF = np.ones((LEVELS, 6)), np.array(0, np.float32), np.array(0.5, np.float32)
_GATE_SCALE = np.repeat([0.5, 0.5, 1, 0.5], UNITS).astype(np.float32)
"""So that one tanh serves all gates: sigmoid(x) = (1 + tanh(x / 2)) / 2."""


class ContactFilter:
    """Its arrays are made once and updated in place, with a name for each part, for speed."""

    def __init__(self, weights: Weights, reading: Array) -> None:
        """Starts with `reading`, (..., 6), as the bias."""
        self.sensitivity = 1.0
        """The factor by which the network sees every force enlarged."""
        self._state = np.repeat(reading[..., None, :], LEVELS + BINS_PER_FRAME, axis=-2)
        self.levels, self._frame = np.split(self._state, [LEVELS], axis=-2)
        self.bias, self._unloaded = self.levels[..., BIAS, :], self.levels[..., UNLOADED, :]
        streams = reading.shape[:-1]
        self._vectors = np.empty((*streams, len(_LINEAR_PART), 6))
        self._sides = np.split(self._vectors, [LEVELS, LEVELS + PRODUCTS], axis=-2)
        pairs = np.zeros((*streams, FEATURES // 2, 2))
        self._dots, self._usual, _ = np.split(pairs, [PRODUCTS, -1], axis=-2)
        self._lengths, self._angles = np.split(self._dots, [LENGTHS], axis=-2)
        self._features = pairs.reshape(*streams, FEATURES)
        self._age, self._touched = self._features[..., -2:-1], self._features[..., -1:]
        self._count = 0

        self._encoder, self._decoder, self._output = (
            (weights[f"{name}.weight"].T.copy(), weights[f"{name}.bias"])
            for name in ("encoder", "decoder", "output")
        )
        gates = np.hstack([weights["lstm.weight_ih_l0"], weights["lstm.weight_hh_l0"]])
        offsets = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
        self._lstm = np.ascontiguousarray(gates.T * _GATE_SCALE), offsets * _GATE_SCALE
        self._cell = np.zeros((*streams, UNITS), np.float32)
        self._both: Array = np.zeros((*streams, 2 * UNITS), self._lstm[0].dtype)
        self._encoded, self._hidden = np.split(self._both, 2, axis=-1)
        self._tanh, self._sigmoid = np.empty((2, *streams, 4 * UNITS), np.float32)
        self._candidate = np.split(self._tanh, 4, axis=-1)[2]
        self._gates = np.split(self._sigmoid, 4, axis=-1)

    def step(self, frame: Array) -> Array:
        """The outputs for one frame, (..., 4, 6)."""
        outputs = self.infer(self.observe(frame))
        self.update_bias(outputs)
        return outputs

    def observe(self, frame: Array) -> Array:
        """Takes the frame into the levels, and returns the features."""
        (levels, left, right), lengths, angles = self._sides, self._lengths, self._angles
        self._frame[:] = frame
        np.matmul(_LINEAR_PART, self._state, out=self._vectors)
        self.levels[:] = levels
        np.matmul(left * right, _SUM_AXES, out=self._dots)
        lengths += (RESOLUTION / self.sensitivity) ** 2
        np.log(lengths, out=lengths)
        angles *= np.exp(_INVERSE_LENGTHS @ lengths)
        lengths *= 0.25
        lengths += 0.5 * math.log(self.sensitivity)
        self._count += 1
        self._age.fill(2 / (1 + self._count / USUAL_FRAMES))
        return self._features.astype(np.float32)

    def infer(self, features: Array) -> Array:
        """One step of the network in `training.filter`."""
        input_gate, forget_gate, _, output_gate = self._gates
        np.maximum(_linear(features, *self._encoder), _ZERO, out=self._encoded)
        np.tanh(_linear(self._both, *self._lstm), out=self._tanh)
        np.multiply(self._tanh, _HALF, out=self._sigmoid)
        self._sigmoid += _HALF
        self._cell *= forget_gate
        self._cell += input_gate * self._candidate
        np.multiply(output_gate, np.tanh(self._cell), out=self._hidden)
        return _linear(np.maximum(_linear(self._both, *self._decoder), _ZERO), *self._output)

    def update_bias(self, outputs: Array) -> None:
        """It is frozen during a touch: over a long hold, the least leak would take in the hand."""
        shares = np.exp(outputs[..., None, MIX], dtype=float)
        mixed = (shares @ self.levels) / (shares @ _ONES)
        untouched = outputs[..., TOUCHING, None] < FREEZE
        np.copyto(self.bias, mixed[..., 0, :], where=untouched)
        np.copyto(self._unloaded, _TOWARD_BIAS @ self.levels, where=outputs[..., LOADED, None] < 0)
        usual = self._usual + (self._lengths - self._usual) / min(self._count, USUAL_FRAMES)
        np.copyto(self._usual, usual, where=untouched[..., None])
        np.copyto(self._touched, 0.98 * self._touched + 0.04, where=~untouched)


def _linear(inputs: Array, weight: Array, bias: Array) -> Array:
    result: Array = inputs.dot(weight)
    result += bias
    return result
