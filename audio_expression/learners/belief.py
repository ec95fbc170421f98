"""What is believed about one listener, and how an answer changes it.

A listener has a general impression of each sound: a softmax over the answers, whose logits are a
Gaussian process over the sound parameters. Their own way with one sound is a Dirichlet draw around
that impression, so they tend to repeat themselves. Now and then they slip and answer at random.
Several kinds of listener are weighed side by side, each by assumed-density filtering.
"""

from dataclasses import dataclass

import numpy as np

from audio_expression.learners.kinds import Kinds

PROBIT = np.pi / 4  # how fast uncertain logits flatten a softmax


@dataclass(frozen=True)
class Chances:
    """(answers, sounds): how often the listener gives each answer, and how unsure we are of it."""

    mean: np.ndarray
    variance: np.ndarray


class Belief:
    """Arrays are (kinds, answers, sounds). The last answer is "none of these"."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self.weights = kinds.weights.copy()
        self._logits = kinds.logits.copy()
        self._variance = np.zeros_like(self._logits) + kinds.covariance(0)[:, :1, None]
        self._counts = np.zeros_like(self._logits)
        # The covariance is the prior's less one outer product per answer: no sounds x sounds table.
        self._factors = np.zeros((*self._logits.shape[:2], 0, self._logits.shape[2]))

    def chances(self) -> Chances:
        impression, flattening = self._impression(slice(None))
        freshness, slips = self._kinds.freshness[:, None, None], self._kinds.slips[:, None, None]
        strength = freshness + self._counts.sum(axis=1, keepdims=True)
        own = (self._counts + freshness * impression) / strength
        from_impression = (freshness / strength) ** 2 * impression * (1 - impression)
        from_impression *= 1 - 1 / flattening
        variance = (own * (1 - own) + strength * from_impression) / (strength + 1)
        each = (1 - slips) * own + slips / own.shape[1]
        mean = np.einsum("k,kas->as", self.weights, each)
        spread = (1 - slips) ** 2 * variance + (each - mean) ** 2
        return Chances(mean, np.einsum("k,kas->as", self.weights, spread))

    def update(self, sound: int, answer: int, weight: float = 1.0) -> float:
        """Take in one answer, and give the chance that it had."""
        impression, flattening = self._impression(sound)
        freshness, slips = self._kinds.freshness, self._kinds.slips
        counts = self._counts[:, :, sound]
        share = (1 - slips) / (freshness + counts.sum(axis=1))
        afresh, repeated = share * freshness * impression[:, answer], share * counts[:, answer]
        likelihood = afresh + repeated + slips / counts.shape[1]

        # Only an answer made afresh says anything of the impression, and so of other sounds.
        news = weight * (afresh / likelihood)[:, None]
        surprise = (np.arange(counts.shape[1]) == answer) - impression
        curvature = news * impression * (1 - impression) / flattening**2
        known = self._factors[:, :, None, :, sound] @ self._factors
        covariance = self._kinds.covariance(sound)[:, None] - known[:, :, 0]
        factor = covariance * np.sqrt(curvature)[:, :, None]
        self._logits += covariance * (news * surprise / flattening)[:, :, None]
        self._variance -= factor**2
        self._factors = np.concatenate([self._factors, factor[:, :, None]], axis=2)
        counts[:, answer] += weight * (afresh + repeated) / likelihood

        chance = float(self.weights @ likelihood)
        self.weights = self.weights * likelihood / chance
        return chance

    def _impression(self, sounds: int | slice) -> tuple[np.ndarray, np.ndarray]:
        variance = self._variance[:, :, sounds]
        flattening = np.sqrt(1 + PROBIT * variance)
        logits = self._logits[:, :, sounds] / flattening
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True), flattening
