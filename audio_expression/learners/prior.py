"""How people in general hear each sound, fitted to the answers of several of them."""

import functools
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, model_validator
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from audio_expression.learners.belief import Population
from audio_expression.learners.features import count_answers, level_numbers
from audio_expression.learners.learner import Answer
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

SHIPPED = Path(__file__).with_name("population_prior.json")
REGRESSION_VOTES = 10  # a sound's own votes outweigh the regression from this many people
EVEN_WEIGHT_VOTES = 5  # likewise for the parameters' weights, against equal ones

Share = Annotated[float, Field(gt=0, le=1)]


class Prior(Document):
    FORMAT: ClassVar[str] = "population prior"

    credit: str
    """Whose answers it was fitted to."""
    people: int
    vocabulary: Vocabulary
    chances: tuple[tuple[Share, ...], ...]
    """A row for each state and one for "none of these"; a column for each sound."""
    heed: dict[str, Share]
    """Each parameter's weight in the differences between people."""

    @model_validator(mode="after")
    def _check_shape(self) -> "Prior":
        shape = [len(self.vocabulary.sounds)] * (len(self.vocabulary.states) + 1)
        if list(map(len, self.chances)) != shape or {*self.heed} != {*self.vocabulary.parameters}:
            raise NonverbalError("its chances or its heed do not fit its vocabulary")
        return self

    def population(self, vocabulary: Vocabulary) -> Population | None:
        """None unless the vocabulary has the same states, and no level that is new.

        A further parameter is fine: nothing is expected of it.
        """
        states, parameters = list(self.vocabulary.states), self.vocabulary.parameters
        known = {levels: column for column, levels in enumerate(product(*parameters.values()))}
        columns = [known.get(tuple(getattr(s, p) for p in parameters)) for s in vocabulary.sounds]
        if {*states} != {*vocabulary.states} or None in columns:
            return None
        rows = [*map(states.index, vocabulary.states), -1]
        weights = np.array([self.heed.get(p, 1 / len(self.heed)) for p in vocabulary.parameters])
        chances = np.array(self.chances)[rows][:, np.array(columns)]
        return Population(chances, weights / weights.sum())


def population_for(vocabulary: Vocabulary, path: str = "") -> Population | None:
    """From a prior's file; without one, from the shipped prior if that fits the vocabulary."""
    if not path:
        return _shipped().population(vocabulary)
    prior = Prior.load(user_path(path))
    if population := prior.population(vocabulary):
        return population
    raise NonverbalError(
        f"the prior {path} is for another vocabulary: it knows the states"
        f" {', '.join(prior.vocabulary.states)} and the levels {prior.vocabulary.parameters}"
    )


def fit_prior(
    vocabulary: Vocabulary, people: Sequence[Sequence[Answer]], credit: str = ""
) -> Prior:
    """From the answers of each of several people."""
    chances = fit_chances(vocabulary, np.array(sum(votes(vocabulary, one) for one in people)))
    weights = _parameter_weights(vocabulary, people, chances).round(4).clip(1e-4)
    return Prior(
        credit=credit,
        people=len(people),
        vocabulary=vocabulary,
        chances=chances.round(4).clip(1e-4).tolist(),
        heed=dict(zip(vocabulary.parameters, weights.tolist(), strict=True)),
    )


def votes(vocabulary: Vocabulary, answers: Sequence[Answer]) -> np.ndarray:
    """(answers, sounds): one vote for each sound heard, however often a learner repeated it."""
    counts = count_answers(vocabulary, answers)
    return counts / np.maximum(counts.sum(axis=0), 1)


def fit_chances(vocabulary: Vocabulary, total: np.ndarray) -> np.ndarray:
    """The votes' shares, smoothed by a multinomial ridge regression on the parameters' levels."""
    levels = np.vstack(_one_hot(vocabulary))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(flat.reshape(len(total), -1) @ levels, axis=0)
        gradient = (np.exp(logs) * total.sum(axis=0) - total) @ levels.T
        return flat @ flat / 2 - (total * logs).sum(), flat + gradient.ravel()

    effects = minimize(loss, np.zeros(len(total) * len(levels)), jac=True, method="L-BFGS-B").x
    chances = total + REGRESSION_VOTES * softmax(effects.reshape(len(total), -1) @ levels, axis=0)
    return chances / chances.sum(axis=0)


def _parameter_weights(
    vocabulary: Vocabulary, people: Sequence[Sequence[Answer]], chances: np.ndarray
) -> np.ndarray:
    """How much more a person's residuals agree for two sounds that share a parameter's level."""
    one_hot = _one_hot(vocabulary)

    def pair_sums(values: np.ndarray) -> np.ndarray:
        """(2, parameters): products over pairs of sounds with the same level, and with another."""
        same = np.array([((values @ levels.T) ** 2).sum() for levels in one_hot])
        return np.array([same - (values**2).sum(), (values.sum(axis=-1) ** 2).sum() - same])

    agreement, pairs = np.zeros((2, 2, len(one_hot)))
    for answers in people:
        own = votes(vocabulary, answers)
        agreement += pair_sums(own - chances * own.sum(axis=0))
        pairs += pair_sums(own.sum(axis=0))
    same, different = agreement / np.maximum(pairs, 1)
    excess = np.maximum(same - different, 1e-6)
    weights = len(people) * excess / excess.sum() + EVEN_WEIGHT_VOTES / len(excess)
    return weights / weights.sum()


def _one_hot(vocabulary: Vocabulary) -> list[np.ndarray]:
    """For each parameter, (levels, sounds)."""
    return [np.eye(levels.max() + 1)[:, levels] for levels in level_numbers(vocabulary)]


@functools.cache
def _shipped() -> Prior:
    return Prior.load(SHIPPED)
