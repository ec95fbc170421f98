"""One person's habits: how far their manner for each word lies from everyone's.

A Bayesian linear regression in the latent. Its prior is how the people in training differed, so a
dozen pushes move the words as far as they give reason to, and no further.
"""

from dataclasses import dataclass

import numpy as np

from force_language.models.equivariant.network import MANNER_SIZE, TAILS
from nonverbal_common.arrays import Array

# Prior standard deviations, where that of a shift of all words is 1: of how the person's plain push
# differs from their adverbs, and of how much they act out strength, speed and extent.
PLAINNESS, EXPRESSIVENESS = 0.5, 0.3
# A new person may differ in a way that none of the few in training did.
NOVELTY = 0.1
REWEIGHTINGS = 4


@dataclass(frozen=True, eq=False)
class Habits:
    effects: Array
    """A row for each of `_traits`."""
    unexplained: Array
    """The covariance of what is still unknown about the person."""

    def shift(self, meaning: Array) -> Array:
        """What this person adds to the manner of words with these meanings."""
        return _traits(meaning) @ self.effects


def no_habits(between_people: Array) -> Habits:
    return Habits(np.zeros((len(_traits(np.zeros(3))), MANNER_SIZE)), between_people)


def learn_habits(meaning: Array, gaps: Array, between_people: Array) -> Habits:
    """From each push's meaning, and the gap between its manner and the one that was expected."""
    # Pushes scatter about equally in all ways, so the ways in which people differ solve apart.
    variances, ways = np.linalg.eigh(between_people + NOVELTY * np.eye(MANNER_SIZE))
    traits, gaps = _traits(meaning), gaps @ ways
    prior = np.eye(traits.shape[1]) / variances[:, None, None]
    trust = np.ones(len(gaps))
    for _ in range(REWEIGHTINGS):  # one botched push must not become a habit
        weighted = traits.T * trust
        posterior = np.linalg.inv(weighted @ traits + prior)
        effects = np.einsum("wab,bw->aw", posterior, weighted @ gaps)
        trust = (TAILS + MANNER_SIZE) / (TAILS + ((gaps - traits @ effects) ** 2).sum(axis=1))
    doubt = np.einsum("na,wab,nb->w", traits, posterior, traits) / len(traits)
    return Habits(effects @ ways.T, ways * doubt @ ways.T)


def _traits(meaning: Array) -> Array:
    plain = ~np.any(meaning, axis=-1, keepdims=True)
    traits = [np.ones(plain.shape), PLAINNESS * (plain - 0.5), EXPRESSIVENESS * meaning]
    return np.concatenate(traits, axis=-1)
