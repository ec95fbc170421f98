"""The posterior over one listener: how often they would give each answer to each sound.

A listener's general impression of a sound is a softmax over the answers, whose logits are linear
in the sound's features. Their answers to one sound are drawn from a Dirichlet around that
impression, so they tend to repeat themselves, and now and then they lapse and answer at random.

Each hypothesis pairs a prior for the logits with a habit of answering. It is followed by
assumed-density filtering, and weighed by Bayes' rule against the others and against guessing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from audio_expression.learners.features import similarity, sound_features, starting_sounds
from audio_expression.learners.learner import FULL_CONFIDENCE, Answer
from audio_expression.vocabulary import Vocabulary


class Habit(NamedTuple):
    weight: float
    concentration: float
    """The Dirichlet's. Near 0, a sound gets the same answer every time."""
    lapse_rate: float
    sharpness: float
    """Multiplies the prior's logits."""


class LogitPrior(NamedTuple):
    weight: float
    mean: np.ndarray
    """(answers, sounds)"""
    variances: np.ndarray
    """(parameters,): how far the logits may differ from the mean along each."""


@dataclass(frozen=True)
class Population:
    """What people in general answer."""

    chances: np.ndarray
    """(answers, sounds). The last answer is "none of these"."""
    parameter_weights: np.ndarray
    """(parameters,), summing to 1: along which parameters people differ from those chances."""


HABITS = (
    Habit(weight=0.64, concentration=0.3, lapse_rate=0.003, sharpness=1.0),  # steady
    Habit(weight=0.16, concentration=2.0, lapse_rate=0.01, sharpness=0.45),  # wavering
    Habit(weight=0.2, concentration=2.0, lapse_rate=0.42, sharpness=1.0),  # careless
)
NONE_LOGIT = -2.0
NONE_IN_LAPSES = 0.2  # the odds of "none of these" against any one state
BIAS_VARIANCE = 0.05  # of a liking for one answer, whatever the sound
MAX_STATES_TO_SWAP = 4
# Each guesser draws answers from a Dirichlet: (prior odds, its count for a state, and for "none").
GUESSERS = (
    (0.2, 1000, 20),  # picks any state
    (0.05, 1, 1),  # has favourites
    (0.01, 0.02, 0.02),  # keeps to one answer
)
COIN_TOSSER = ((0.25, 1000, 1000),)  # with one state, naming it for every sound is no guess
NEGLIGIBLE_WEIGHT = 3e-4
PROBIT = np.pi / 4  # how fast uncertain logits flatten a softmax


def logit_priors(
    vocabulary: Vocabulary, population: Population | None, *, informed: bool
) -> Iterator[LogitPrior]:
    """The ways in which a listener may hear the sounds.

    Their numbers, and the habits', were tuned in simulation: see benchmarks/learners.py.
    """
    states, parameters = len(vocabulary.states), len(vocabulary.parameters)
    even = np.full(parameters, 1 / parameters)
    blank = np.zeros((states + 1, len(vocabulary.sounds)))
    blank[-1] = NONE_LOGIT

    yield LogitPrior(0.1, blank, 6 * even)  # by all parameters
    for one in np.eye(parameters):  # mainly by one
        yield LogitPrior(0.06 / parameters, blank, np.where(one, 20, 1.5 * even))
    if informed:  # as the nearest starting sound
        near = similarity(vocabulary, starting_sounds(vocabulary))
        yield LogitPrior(0.3, np.vstack([8 * (near - near.mean(axis=0)), blank[-1]]), 8 * even)
    if population:  # as people in general do, or with their meanings swapped
        logits = np.log(population.chances)
        logits = 1.35 * (logits - logits.mean(axis=0))
        variances = 1.8 * population.parameter_weights
        yield LogitPrior(0.5, logits, variances)
        swaps = list(permutations(range(states)))[1:] if states <= MAX_STATES_TO_SWAP else []
        for order in swaps:
            yield LogitPrior(0.06 / len(swaps), logits[[*order, -1]], variances)


class Belief:
    """Arrays are indexed (logit prior, habit, answer, ...). The last answer is "none of these"."""

    def __init__(
        self, vocabulary: Vocabulary, population: Population | None = None, *, informed: bool = True
    ) -> None:
        self.updates = 0
        self._answers, self._sounds = vocabulary.choices, vocabulary.sound_numbers
        priors = list(logit_priors(vocabulary, population, informed=informed))
        shares, self._concentration, self._lapse_rate, self._sharpness = np.transpose(HABITS)
        self._weights = np.outer([prior.weight for prior in priors], shares)
        self._prior_logits = np.array([prior.mean for prior in priors])

        features = sound_features(vocabulary)
        self._features = np.hstack([*features, np.ones((len(self._sounds), 1))])
        widths = [block.shape[1] for block in features]
        variances = [np.diag([*prior.variances.repeat(widths), BIAS_VARIANCE]) for prior in priors]
        shape = (*self._weights.shape, len(self._answers))
        self._coefficients = np.zeros((*shape, self._features.shape[1]))
        self._covariance = np.array(variances)[:, None, None] + self._coefficients[..., None]
        self._counts = np.zeros((*shape, len(self._sounds)))
        states = len(vocabulary.states)
        self._lapses = np.append(np.ones(states), NONE_IN_LAPSES) / (states + NONE_IN_LAPSES)
        self._ratings: list[float] = []
        self.begin_lesson()

    def begin_lesson(self, suspicion: float = 1.0) -> None:
        """Whoever answers from now on may be guessing, at `suspicion` times the usual odds."""
        states = len(self._answers) - 1
        guessers = np.array(GUESSERS if states > 1 else COIN_TOSSER)
        self._weights /= self._weights.sum()
        self._guesser_weights = suspicion * guessers[:, 0]
        self._guesser_counts = guessers[:, 1:].repeat([states, 1], axis=1)
        self._normalise()

    @property
    def guessing(self) -> float:
        """The probability that this lesson's answers do not depend on the sound."""
        return float(self._guesser_weights.sum())

    def update(self, answer: Answer) -> None:
        self.updates += 1
        sound, given = self._sounds[answer.sound], self._answers.index(answer.state)
        features, counts = self._features[sound], self._counts[..., sound]
        covariance = self._covariance @ features
        flattening = np.sqrt(1 + PROBIT * covariance @ features)
        prior_logits = self._prior_logits[:, None, :, sound] * self._sharpness[:, None]
        impression = _softmax((prior_logits + self._coefficients @ features) / flattening, axis=-1)

        # The answer was made afresh from the impression, repeated an earlier one, or was a lapse.
        share = (1 - self._lapse_rate) / (self._concentration + counts.sum(axis=-1))
        afresh = share * self._concentration * impression[..., given]
        repeated = share * counts[..., given]
        likelihood = afresh + repeated + self._lapse_rate * self._lapses[given]
        self._weights *= likelihood
        self._guesser_weights *= self._guesses()[:, given]
        self._guesser_counts[:, given] += 1
        self._normalise()

        weight = self._rating_weight(answer) / likelihood
        counts[..., given] += weight * (afresh + repeated)
        # Only an answer made afresh says anything of the impression, and so of other sounds.
        step = (weight * afresh)[..., None] / flattening
        gradient = step * ((np.arange(len(self._answers)) == given) - impression)
        curvature = step * impression * (1 - impression) / flattening
        self._coefficients += gradient[..., None] * covariance
        self._covariance -= np.einsum("...,...i,...j->...ij", curvature, covariance, covariance)

    def recognition(self) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance (states, sounds) of the chance that a sound is heard as a state."""
        likely = prior, habit = np.nonzero(self._weights > NEGLIGIBLE_WEIGHT * self._weights.sum())
        features, counts = self._features, self._counts[likely]
        concentration = self._concentration[habit, None, None]
        lapse_rate = self._lapse_rate[habit, None, None]

        products = (features[:, :, None] * features[:, None]).reshape(len(features), -1)
        covariance = self._covariance[likely].reshape(-1, products.shape[1])
        flattening = np.sqrt(1 + PROBIT * covariance @ products.T).reshape(counts.shape)
        logits = self._prior_logits[prior] * self._sharpness[habit, None, None]
        impression = _softmax((logits + self._coefficients[likely] @ features.T) / flattening, 1)
        impression_variance = impression * (1 - impression) * (1 - 1 / flattening)

        total = concentration + counts.sum(axis=1, keepdims=True)
        own = (counts + concentration * impression) / total
        variance = (own * (1 - own) + concentration**2 / total * impression_variance) / (total + 1)
        mean = (1 - lapse_rate) * own + lapse_rate * self._lapses[:, None]
        square = (1 - lapse_rate) ** 2 * variance + mean**2

        weights = self._weights[likely] * (1 - self.guessing) / self._weights[likely].sum()
        guesses = self._guesses()
        mean = np.einsum("k,kas->as", weights, mean) + (self._guesser_weights @ guesses)[:, None]
        square = np.einsum("k,kas->as", weights, square)
        square += (self._guesser_weights @ guesses**2)[:, None]
        return mean[:-1], np.maximum(square - mean**2, 1e-9)[:-1]

    def _rating_weight(self, answer: Answer) -> float:
        """Everyone uses the scale in their own way, so a rating counts against their own mean."""
        if answer.state is None or answer.confidence is None:
            return 1.0
        self._ratings.append(float(answer.confidence))
        usual = sum(self._ratings) / len(self._ratings)
        return float(np.exp((answer.confidence - usual) / FULL_CONFIDENCE))

    def _guesses(self) -> np.ndarray:
        return self._guesser_counts / self._guesser_counts.sum(axis=1, keepdims=True)

    def _normalise(self) -> None:
        total = self._weights.sum() + self._guesser_weights.sum()
        # The floor keeps a hypothesis from underflowing to 0, from which it could not come back.
        self._weights = np.maximum(self._weights / total, 1e-200)
        self._guesser_weights /= total


def _softmax(logits: np.ndarray, axis: int) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)
