"""The kinds of listener that the Bayesian learner weighs against each other."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from audio_expression.learners.likeness import likeness
from audio_expression.vocabulary import Vocabulary

H = {
    "typ": 1.0,
    "loose": 5.0,
    "main": 16.0,
    "side": 2.0,
    "even": 10.0,
    "bias": 0.5,
    "inter": 0.5,
    "none": -1.5,
    "swap": 0.1,
    "blank": 0.08,
    "rnd": 0.01,
    "loosew": 0.3,
    "f0": 0.4,
    "f1": 2.0,
    "f2": 8.0,
    "w0": 0.3,
    "w1": 0.35,
    "w2": 0.3,
    "s0": 0.005,
    "s3": 0.25,
    "w3": 0.05,
    "sharp": 1.0,
}
MOST_STATES_TO_SWAP = 4


@dataclass(frozen=True)
class Expectation:
    """What listeners are expected to answer, before this one has."""

    chances: np.ndarray
    """(answers, sounds). The last answer is "none of these"."""
    heed: np.ndarray
    """(parameters,), summing to 1: on which parameters people differ from that."""
    trust: float


@dataclass(frozen=True)
class Kinds:
    """One row for each kind. The last one answers without regard to the sound."""

    vocabulary: Vocabulary
    weights: np.ndarray
    logits: np.ndarray
    spreads: np.ndarray
    freshness: np.ndarray
    slips: np.ndarray

    def covariance(self, sound: int) -> np.ndarray:
        alike = likeness(self.vocabulary, [self.vocabulary.sounds[sound]])[:, 0]
        return self.spreads @ np.vstack([alike, alike.mean(axis=0) ** 3, np.ones_like(alike[0])])


def kinds_of_listener(vocabulary: Vocabulary, expected: Expectation | None) -> Kinds:
    states, parameters = len(vocabulary.states), len(vocabulary.parameters)
    blank = np.zeros((states + 1, len(vocabulary.sounds)))
    blank[-1] = H["none"]
    even = np.full(parameters, 1 / parameters)
    rows = []

    def add(w, logits, main):
        v = np.array([*main, H["inter"] * min(sum(main), 5), H["bias"]])
        rows.append((w, logits * np.sqrt(1 + np.pi / 4 * v.sum()), v))

    open_share = 1.0 if expected is None else 1 - expected.trust
    add(open_share / 2, blank, H["even"] * even)
    for one in np.eye(parameters):
        add(open_share / 2 / parameters, blank, H["main"] * one + H["side"] * even)
    if expected is not None:
        logits = np.log(expected.chances)
        logits -= logits.mean(axis=0)
        orders = (
            list(permutations(range(states))) if states <= MOST_STATES_TO_SWAP else [range(states)]
        )
        for number, order in enumerate(orders):
            w = expected.trust * (H["swap"] / (len(orders) - 1) if number else 1 - H["swap"])
            add(w * (1 - H["loosew"]), H["sharp"] * logits[[*order, -1]], H["typ"] * expected.heed)
            add(
                w * H["loosew"], logits[[*order, -1]] * H.get("ls", 0.7), H["loose"] * expected.heed
            )
    habits = [
        (H["w0"], H["f0"], H["s0"]),
        (H["w1"], H["f1"], H["s0"]),
        (H["w2"], H["f2"], H["s0"]),
        (H["w3"], H["f1"], H["s3"]),
    ]
    full = [(w * share, m, v, f, s) for w, m, v in rows for share, f, s in habits]
    full.append((H["rnd"], blank, np.array([0] * (parameters + 1) + [1.0]), 1e3, 0.01))
    w, m, v, f, s = map(np.array, zip(*full, strict=True))
    return Kinds(vocabulary, w / w.sum(), m, v, f, s)
