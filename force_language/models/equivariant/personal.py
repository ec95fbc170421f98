# ruff: noqa: C408
"""One person's habits: how far their manner for each word lies from everyone's.

A Bayesian linear regression in the latent. Its prior is how the people in training differed, so a
dozen pushes move the words as far as they give reason to, and no further.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict

from force_language.models.equivariant.measurements import in_steps, measure
from force_language.models.equivariant.network import MANNER_SIZE, TAILS, Network
from force_language.trial import Trial
from force_language.vocabulary import Array, unit_vector

H = dict(bare=0.5, expr=0.2, iso=0.05)


class Push(BaseModel):
    """A labelled push as physical measurements, which mean the same to every trained model."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    modifier: str
    direction: str
    sizes: tuple[float, float, float, float, float]

    @classmethod
    def of(cls, trial: Trial) -> "Push":
        sizes = measure(in_steps(trial.force, trial.rate_hz)).sizes
        return cls(
            modifier=trial.phrase.modifier, direction=trial.phrase.direction, sizes=sizes.tolist()
        )


@dataclass(frozen=True, eq=False)
class Habits:
    effects: Array
    unexplained: Array
    """The covariance of what is still unknown about the person."""

    def shift(self, meaning: Array) -> Array:
        return _traits(meaning) @ self.effects


def no_habits(net: Network) -> Habits:
    return Habits(np.zeros((5, MANNER_SIZE)), net.w["between_people"])


def learn_habits(net: Network, pushes: Sequence[Push], meaning: Array, manner: Array) -> Habits:
    units = np.array([unit_vector(push.direction) for push in pushes])
    felt = net.encode_force(np.array([push.sizes for push in pushes]), np.zeros((2, 3))).manner
    gaps = felt - net.encode_phrase(manner, units).manner
    variances, modes = np.linalg.eigh(net.w["between_people"] + H["iso"] * np.eye(MANNER_SIZE))
    traits, gaps = _traits(meaning), gaps @ modes
    trust = np.ones(len(pushes))
    for _ in range(4):
        gram = traits.T * trust @ traits
        posterior = np.linalg.inv(gram + np.eye(len(gram)) / variances[:, None, None])
        effects = np.einsum("mab,bm->am", posterior, traits.T * trust @ gaps)
        trust = (TAILS + MANNER_SIZE) / (TAILS + ((gaps - traits @ effects) ** 2).sum(axis=1))
    left = np.einsum("na,mab,nb->m", traits, posterior, traits) / len(traits)
    return Habits(effects @ modes.T, modes * left @ modes.T)


def _traits(meaning: Array) -> Array:
    bare = ~meaning.any(axis=-1, keepdims=True)
    return np.concatenate(
        [np.ones(bare.shape), H["bare"] * (bare - 0.5), H["expr"] * meaning], axis=-1
    )
