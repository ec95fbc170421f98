"""Fit what people in general answer, from the answers of several of them."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from audio_expression.learners.learner import Answer
from audio_expression.learners.likeness import level_numbers
from audio_expression.learners.prior import Prior
from audio_expression.learners.tally import tally
from audio_expression.vocabulary import Vocabulary

SMOOTH_MODEL_VOTES = 10  # a sound's own answers outweigh the smooth model from this many people
EVEN_HEED_VOTES = 5


def fit_prior(
    vocabulary: Vocabulary, people: Sequence[Sequence[Answer]], credit: str = ""
) -> Prior:
    """From the answers of each of several people."""
    # One vote per person and sound: a learner repeats its favourites, which must not count more.
    tallies = np.array([tally(vocabulary, answers) for answers in people])
    votes = tallies / np.maximum(tallies.sum(axis=1, keepdims=True), 1)
    same_level = np.array([row[:, None] == row for row in level_numbers(vocabulary)])
    total = votes.sum(axis=0)
    chances = total + SMOOTH_MODEL_VOTES * _additive_fit(total, level_numbers(vocabulary))
    chances /= chances.sum(axis=0)
    heed = _heed(votes, chances, same_level)
    return Prior(
        credit=credit,
        people=len(people),
        vocabulary=vocabulary,
        chances=np.maximum(chances.round(4), 1e-4).tolist(),
        heed=dict(zip(vocabulary.parameters, heed.round(4).clip(1e-4).tolist(), strict=True)),
    )


def _additive_fit(votes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Multinomial logistic regression on the parameters' levels, with a unit Gaussian prior."""
    levels = np.vstack([np.eye(row.max() + 1)[:, row] for row in numbers])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(flat.reshape(len(votes), -1) @ levels, axis=0)
        slope = (np.exp(logs) * votes.sum(axis=0) - votes) @ levels.T
        return flat @ flat / 2 - (votes * logs).sum(), flat + slope.ravel()

    effects = minimize(loss, np.zeros(len(votes) * len(levels)), jac=True, method="L-BFGS-B").x
    return softmax(effects.reshape(len(votes), -1) @ levels, axis=0)


def _heed(votes: np.ndarray, chances: np.ndarray, same_level: np.ndarray) -> np.ndarray:
    """How much more a person's departures from the rest agree where two sounds share a level."""
    heard = votes.sum(axis=1)
    departures = (votes - chances * heard[:, None]).reshape(-1, heard.shape[1])
    agreement, pairs = departures.T @ departures, heard.T @ heard
    other = ~np.eye(len(pairs), dtype=bool)

    def mean(among: np.ndarray) -> float:
        return agreement[among].sum() / max(pairs[among].sum(), 1)

    excess = np.array([max(mean(same & other) - mean(~same), 1e-6) for same in same_level])
    heed = len(votes) * excess / excess.sum() + EVEN_HEED_VOTES / len(excess)
    return heed / heed.sum()
