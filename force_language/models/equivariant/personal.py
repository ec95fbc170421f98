"""A person's random effects: how far their manner for each word lies from everyone's.

A Bayesian linear regression in the latent. Its prior is how the people in training differed, so a
dozen pushes move the words as far as they give reason to, and no further.
"""

from dataclasses import dataclass

import numpy as np

from force_language.models.equivariant.network import DEGREES_OF_FREEDOM, MANNER_SIZE
from nonverbal_common.arrays import Array

# Prior standard deviations, where that of a shift of all words is 1: of how the person's plain push
# differs from their adverbs, and of how much they act out strength, speed and extent.
PLAIN_SD, MEANING_SD = 0.5, 0.3
# A new person may differ in a way that none of the few in training did.
EXTRA_VARIANCE = 0.1
REWEIGHTINGS = 4


@dataclass(frozen=True, eq=False)
class PersonEffects:
    effects: Array
    """A row for each of `_regressors`."""
    unexplained: Array
    """The covariance of what is still unknown about the person."""

    def shift(self, meaning: Array) -> Array:
        """What this person adds to the manner of words with these meanings."""
        return _regressors(meaning) @ self.effects


def prior_effects(between_people: Array) -> PersonEffects:
    return PersonEffects(np.zeros((len(_regressors(np.zeros(3))), MANNER_SIZE)), between_people)


def fit_effects(meaning: Array, residuals: Array, between_people: Array) -> PersonEffects:
    """From each push's meaning, and its manner less the one expected for that word."""
    # The noise is about isotropic, so each eigenvector of the prior is a regression of its own.
    variances, axes = np.linalg.eigh(between_people + EXTRA_VARIANCE * np.eye(MANNER_SIZE))
    regressors, residuals = _regressors(meaning), residuals @ axes
    prior = np.eye(regressors.shape[1]) / variances[:, None, None]
    weights = np.ones(len(residuals))
    for _ in range(REWEIGHTINGS):  # Student's t weights, so that a botched push counts little
        weighted = regressors.T * weights
        posterior = np.linalg.inv(weighted @ regressors + prior)
        effects = np.einsum("wab,bw->aw", posterior, weighted @ residuals)
        squared_errors = ((residuals - regressors @ effects) ** 2).sum(axis=1)
        weights = (DEGREES_OF_FREEDOM + MANNER_SIZE) / (DEGREES_OF_FREEDOM + squared_errors)
    variance = np.einsum("na,wab,nb->w", regressors, posterior, regressors) / len(regressors)
    return PersonEffects(effects @ axes.T, axes * variance @ axes.T)


def _regressors(meaning: Array) -> Array:
    plain = ~np.any(meaning, axis=-1, keepdims=True)
    regressors = [np.ones(plain.shape), PLAIN_SD * (plain - 0.5), MEANING_SD * meaning]
    return np.concatenate(regressors, axis=-1)
