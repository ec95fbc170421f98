"""The learned filter: a small causal network that tracks the bias and says when a person touches.

It takes one frame of 40 ms at a time, of one stream or, in training, of many side by side. It sees
only lengths and cosines of vectors, so turning the sensor changes nothing.
"""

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
FEATURES = 2 * (len(VECTORS) + len(ANGLES) + 2)
TORQUE_WEIGHT = 10.0
"""Newtons that one newton metre counts for."""
RESOLUTION = 0.02
"""Newtons below which all lengths look alike."""

LAGS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128])
"""Frames. Answers about the past let a stroke's ends be placed with hindsight."""
# The outputs, all logits.
TOUCHED = slice(0, 16)  # somebody touched within each lag; a push's pauses count as touching
BEGAN = slice(16, 32)  # a stroke began within each lag
TOUCHING = TOUCHED.start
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


def _differences(vectors: list[tuple[int, int]]) -> Array:
    one_hot = np.eye(LEVELS + 1, LEVELS)
    return np.array([one_hot[first] - one_hot[second] for first, second in vectors])


def _running_means() -> Array:
    update = np.eye(LEVELS)
    for level, seconds in TIME_CONSTANTS.items():
        kept = np.exp(-FRAME_SECONDS / seconds)
        update[level, [level, MEAN]] = kept, 1 - kept
    return update


# A NumPy call costs more than its arithmetic here, so all vectors go through each call together.
_UPDATE = _running_means()
_LEFT = _differences(VECTORS + [first for first, _ in ANGLES])
_RIGHT = _differences(VECTORS + [second for _, second in ANGLES])
_INVERSE_LENGTHS = -0.5 * np.array([[vector in pair for vector in VECTORS] for pair in ANGLES])
_SUM_AXES = np.repeat(np.diag([1, TORQUE_WEIGHT**2]), 3, axis=0)
_MEAN_AND_LAST = np.array([[0.25, 0.25, 0.25, 0.25], [0, 0, 0, 1]])
_SLOPE_AND_JITTER = np.array([[-3, -1, 1, 3], [-1, 3, -3, 1]]) / 20**0.5
_SUMMARY = np.vstack([_MEAN_AND_LAST, _SLOPE_AND_JITTER])
_GATE_SCALE = np.repeat(np.float32([0.5, 0.5, 1, 0.5]), UNITS)  # sigmoid(x) = (1 + tanh(x/2)) / 2


class ContactFilter:
    def __init__(self, weights: Weights, reading: Array) -> None:
        """Starts with `reading`, (..., 6), as the bias."""
        self.levels = np.repeat(reading[..., None, :], LEVELS, axis=-2)
        self.sensitivity = 1.0
        """The factor by which the network sees every force enlarged."""
        self._encoder, self._decoder, self._output = (
            (weights[f"{name}.weight"].T.copy(), weights[f"{name}.bias"])
            for name in ("encoder", "decoder", "output")
        )
        gates = np.hstack([weights["lstm.weight_ih_l0"], weights["lstm.weight_hh_l0"]])
        offsets = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
        self._gates = np.ascontiguousarray(gates.T * _GATE_SCALE), offsets * _GATE_SCALE
        self._cell = np.zeros((*reading.shape[:-1], UNITS), np.float32)
        self._encoded_and_hidden = np.zeros((*reading.shape[:-1], 2 * UNITS), np.float32)

    @property
    def bias(self) -> Array:
        return self.levels[..., BIAS, :]

    def step(self, frame: Array) -> Array:
        """The outputs for one frame, (..., 4, 6)."""
        outputs = self.infer(self.observe(frame))
        self.update_bias(outputs)
        return outputs

    def observe(self, frame: Array) -> Array:
        """Takes the frame into the levels, and returns the features."""
        summary = _SUMMARY @ frame
        self.levels[..., PREVIOUS, :] = self.levels[..., MEAN, :]
        self.levels[..., :PREVIOUS, :] = summary[..., :2, :]
        self.levels = _UPDATE @ self.levels
        products = (_LEFT @ self.levels) * (_RIGHT @ self.levels)
        dots = np.concatenate([summary[..., 2:, :] ** 2, products], axis=-2) @ _SUM_AXES
        dots *= self.sensitivity**2
        logs, cosines = dots[..., : -len(ANGLES), :], dots[..., -len(ANGLES) :, :]
        np.log(logs + RESOLUTION**2, out=logs)
        cosines *= np.exp(_INVERSE_LENGTHS @ logs[..., 2:, :])
        logs *= 0.25
        return dots.reshape(*dots.shape[:-2], FEATURES).astype(np.float32)

    def infer(self, features: Array) -> Array:
        """One step of the network in `training.filter`."""
        both = self._encoded_and_hidden
        np.maximum(_linear(features, *self._encoder), 0, out=both[..., :UNITS])
        gates = np.tanh(_linear(both, *self._gates))
        sigmoids = 0.5 * gates + 0.5
        self._cell *= sigmoids[..., UNITS : 2 * UNITS]
        self._cell += sigmoids[..., :UNITS] * gates[..., 2 * UNITS : 3 * UNITS]
        np.multiply(sigmoids[..., 3 * UNITS :], np.tanh(self._cell), out=both[..., UNITS:])
        return _linear(np.maximum(_linear(both, *self._decoder), 0), *self._output)

    def update_bias(self, outputs: Array) -> None:
        """It is frozen during a touch: over a long hold, the least leak would take in the hand."""
        free = outputs[..., TOUCHING, None] < 0
        shares = np.exp(outputs[..., None, MIX], dtype=float)
        mixed = (shares @ self.levels)[..., 0, :] / shares.sum(axis=-1)
        np.copyto(self.bias, mixed, where=free)
        unloaded = self.levels[..., UNLOADED, :]
        moved = unloaded + UNLOADED_GAIN * (self.bias - unloaded)
        np.copyto(unloaded, moved, where=outputs[..., LOADED, None] < 0)


def _linear(inputs: Array, weight: Array, bias: Array) -> Array:
    result: Array = inputs.dot(weight)
    result += bias
    return result
