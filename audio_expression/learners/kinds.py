"""The kinds of listener that the Bayesian learner weighs against each other.

A kind is a way of hearing (which answers are expected, and along which parameters the listener
may differ from them) together with a habit (how closely they repeat themselves).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from audio_expression.learners.likeness import likeness
from audio_expression.vocabulary import Vocabulary

PROBIT = np.pi / 4  # how fast uncertain logits flatten a softmax

# Variances of the logits, shared out among the parameters.
OPEN_VARIANCE = 10.0  # someone who heeds every parameter
ONE_PARAMETER_VARIANCE, OTHER_PARAMETERS_VARIANCE = 25.0, 1.5
INTERACTION_SHARE, MOST_INTERACTION_VARIANCE = 0.5, 2.0
BIAS_VARIANCE = 0.3  # of a liking for one answer, whatever the sound
NONE_LOGIT = -1.5

# (share, sharpness, variance): a typical person is surer than the average of many people.
AS_EXPECTED = ((0.7, 1.4, 2.0), (0.3, 1.0, 5.0))
SWAPPED_SHARE = 0.15
MOST_STATES_TO_SWAP = 4
RANDOM_SHARE = 0.03
# (share, freshness, slips)
HABITS = ((0.3, 0.3, 0.005), (0.35, 2.5, 0.005), (0.3, 8.0, 0.005), (0.05, 2.5, 0.25))


@dataclass(frozen=True)
class Expectation:
    """What a listener is expected to answer, before they have."""

    chances: np.ndarray
    """(answers, sounds). The last answer is "none of these"."""
    heed: np.ndarray
    """(parameters,), summing to 1: along which parameters people differ from those chances."""
    trust: float
    """The share of listeners whom this describes at all."""


@dataclass(frozen=True)
class Kinds:
    """One row for each kind. The last kind answers without regard to the sound."""

    vocabulary: Vocabulary
    weights: np.ndarray
    logits: np.ndarray
    """(kinds, answers, sounds): the prior mean."""
    variances: np.ndarray
    """(kinds, parameters + 2): by each parameter, by their interactions, and of the bias."""
    freshness: np.ndarray
    """The Dirichlet's concentration. Near 0, a sound gets the same answer every time."""
    slips: np.ndarray
    """The share of answers given at random."""

    def covariance(self, sound: int) -> np.ndarray:
        """(kinds, sounds): the prior covariance of every sound's logit with this one's."""
        alike = likeness(self.vocabulary, [sound])[:, 0]
        return self.variances @ np.vstack([alike, alike.mean(axis=0) ** 3, np.ones_like(alike[0])])


def kinds_of_listener(vocabulary: Vocabulary, expected: Expectation | None) -> Kinds:
    blank = np.zeros((len(vocabulary.states) + 1, len(vocabulary.sounds)))
    blank[-1] = NONE_LOGIT
    parameters = len(vocabulary.parameters)
    ways = list(_open_ways(blank, parameters, 1 - expected.trust if expected else 1))
    if expected:
        ways += _expected_ways(expected)

    rows = []
    for weight, logits, by_parameter in ways:
        interactions = min(INTERACTION_SHARE * by_parameter.sum(), MOST_INTERACTION_VARIANCE)
        variances = np.array([*by_parameter, interactions, BIAS_VARIANCE])
        unflattened = logits * np.sqrt(1 + PROBIT * variances.sum())
        rows += [(weight * share, unflattened, variances, *habit) for share, *habit in HABITS]
    # With one state, the same answer to every sound is no sign of guessing.
    guessing = RANDOM_SHARE if len(vocabulary.states) > 1 else 0.0
    rows.append((guessing, blank, np.array([0] * (parameters + 1) + [1.0]), 1000.0, 0.01))
    weights, *columns = map(np.array, zip(*rows, strict=True))
    return Kinds(vocabulary, weights / weights.sum(), *columns)


Way = tuple[float, np.ndarray, np.ndarray]
"""A way of hearing: its weight, its mean logits, and their variance by each parameter."""


def _open_ways(blank: np.ndarray, parameters: int, share: float) -> Iterator[Way]:
    """Listeners of whom nothing is expected. Half go mainly by one parameter."""
    yield share / 2, blank, np.full(parameters, OPEN_VARIANCE / parameters)
    for one in np.eye(parameters):
        variances = ONE_PARAMETER_VARIANCE * one + OTHER_PARAMETERS_VARIANCE / parameters
        yield share / 2 / parameters, blank, variances


def _expected_ways(expected: Expectation) -> Iterator[Way]:
    """Listeners who group the sounds as expected, some under swapped meanings."""
    logits = np.log(expected.chances) - np.log(expected.chances).mean(axis=0)
    states = tuple(range(len(logits) - 1))
    orders = list(permutations(states)) if len(states) <= MOST_STATES_TO_SWAP else [states]
    for order in orders:
        weight = 1 - SWAPPED_SHARE if order == states else SWAPPED_SHARE / (len(orders) - 1)
        for share, sharpness, variance in AS_EXPECTED:
            means = sharpness * logits[[*order, -1]]
            yield expected.trust * weight * share, means, variance * expected.heed
