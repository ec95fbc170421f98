"""What is believed about one listener, and how an answer changes it.

A listener has a general impression of each sound: a softmax over the answers, whose logits are a
Gaussian process over the sound parameters. Their own way with one sound is a Dirichlet draw around
that impression, so they tend to repeat themselves. Now and then they slip and answer at random.
Each kind of listener is followed by assumed-density filtering, and weighed by Bayes' rule.
"""

from dataclasses import dataclass

import numpy as np

from audio_expression.learners.kinds import PROBIT, Kinds

# A chance that the listener states counts as so many answers to that sound, and is taken to give
# their general impression of it to within this variance of the log odds.
STATED_ANSWERS, STATED_VARIANCE = 15, 1.0


@dataclass(frozen=True)
class Chances:
    """(answers, sounds): how often the listener gives each answer, and how unsure we are of it."""

    mean: np.ndarray
    variance: np.ndarray

    @property
    def strength(self) -> np.ndarray:
        """As a Beta variable: the number of answers that would leave us this sure."""
        return np.maximum(self.mean * (1 - self.mean) / self.variance - 1, 1e-3)


class Belief:
    """Arrays are (kinds, answers, sounds). The last answer is "none of these"."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self._weights = kinds.weights
        self._logits = kinds.logits.copy()
        self._variance = np.zeros_like(self._logits) + kinds.variances.sum(axis=1)[:, None, None]
        self._counts = np.zeros_like(self._logits)
        # The logits' covariance is K - K[:, heard] @ known @ K[heard], where K is the prior's.
        # So memory follows the sounds heard, not the square of the sounds there are.
        self._heard: list[int] = []
        self._prior_rows = np.zeros((len(self._logits), 0, self._logits.shape[2]))
        self._known = np.zeros((*self._logits.shape[:2], 0, 0))

    @property
    def guessing(self) -> float:
        """The probability that the listener answers without regard to the sound."""
        return float(self._weights[-1])

    def chances(self) -> Chances:
        impression, flattening = self._impression(slice(None))
        freshness, slips = self._kinds.freshness[:, None, None], self._kinds.slips[:, None, None]
        strength = freshness + self._counts.sum(axis=1, keepdims=True)
        own = (self._counts + freshness * impression) / strength
        impression_variance = impression * (1 - impression) * (1 - 1 / flattening)
        own_variance = own * (1 - own) + freshness**2 / strength * impression_variance
        own_variance /= strength + 1

        each = (1 - slips) * own + slips / own.shape[1]
        mean = np.einsum("k,kas->as", self._weights, each)
        spread = (1 - slips) ** 2 * own_variance + (each - mean) ** 2
        return Chances(mean, np.einsum("k,kas->as", self._weights, spread))

    def update(self, sound: int, answer: int, weight: float = 1.0) -> float:
        """Take in one answer, which counts `weight` times (at most 3). Gives its likelihood."""
        impression, flattening = self._impression(sound)
        freshness, slips = self._kinds.freshness, self._kinds.slips
        counts = self._counts[:, :, sound]
        share = (1 - slips) / (freshness + counts.sum(axis=1))
        afresh, repeated = share * freshness * impression[:, answer], share * counts[:, answer]
        likelihood = afresh + repeated + slips / counts.shape[1]

        evidence = float(self._weights @ likelihood)
        self._weights = self._weights * likelihood / evidence
        counts[:, answer] += weight * (afresh + repeated) / likelihood
        # Only an answer made afresh says anything of the impression, and so of other sounds.
        news = weight * (afresh / likelihood)[:, None]
        slope = news * ((np.arange(counts.shape[1]) == answer) - impression) / flattening
        self._condition(sound, slope, news * impression * (1 - impression) / flattening**2)
        return evidence

    def tell_chance(self, sound: int, answer: int, chance: float) -> None:
        """Take in how often the listener says that they would give this answer to the sound."""
        impression, flattening = self._impression(sound)
        given = np.arange(impression.shape[1]) == answer
        rest = impression[:, ~given].sum(axis=1, keepdims=True)
        others = impression * ~given / rest
        self._counts[:, :, sound] += STATED_ANSWERS * (chance * given + (1 - chance) * others)

        miss = np.log(chance / (1 - chance)) - np.log(impression[:, given] / rest)
        slope = (given - others) / flattening
        unsure = (slope**2 * self._variance[:, :, sound]).sum(axis=1, keepdims=True)
        unsure += STATED_VARIANCE
        self._condition(sound, slope * miss / unsure, slope**2 / unsure)

    def _condition(self, sound: int, slope: np.ndarray, curvature: np.ndarray) -> None:
        """The Gaussian update, from the log evidence's derivatives in one sound's logits."""
        if sound not in self._heard:
            self._heard.append(sound)
            row = self._kinds.covariance(sound)[:, None]
            self._prior_rows = np.concatenate([self._prior_rows, row], axis=1)
            self._known = np.pad(self._known, [(0, 0), (0, 0), (0, 1), (0, 1)])
        mix = -(self._known @ self._prior_rows[:, None, :, sound, None])[..., 0]
        mix[:, :, self._heard.index(sound)] += 1
        covariance = mix @ self._prior_rows
        self._logits += slope[..., None] * covariance
        self._variance -= curvature[..., None] * covariance**2
        self._known += (curvature[..., None] * mix)[..., None] * mix[:, :, None]

    def _impression(self, sounds: int | slice) -> tuple[np.ndarray, np.ndarray]:
        flattening = np.sqrt(1 + PROBIT * self._variance[:, :, sounds])
        logits = self._logits[:, :, sounds] / flattening
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True), flattening
