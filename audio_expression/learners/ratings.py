"""How much a listener's confidence ratings say, found out from the ratings themselves.

Most people rate loosely, and each uses the scale in their own way. Someone whose 7 means seven
times in ten tells far more with each answer. A belief is kept under each reading, and the one that
has better foretold the answers and the ratings is used.
"""

import numpy as np
from scipy.special import betainc

from audio_expression.learners.belief import Belief
from audio_expression.learners.kinds import Kinds
from audio_expression.learners.learner import FULL_CONFIDENCE

# Log odds of the exact reading: at first, and where it is given up to save the work.
EXACT_AT_FIRST, EXACT_RULED_OUT = -3.0, -12.0
CHANCE_RANGE = (0.03, 0.98)  # what a rating of 0 and of 10 stand for
STRAY_RATINGS = 0.05
SCALE = np.arange(FULL_CONFIDENCE + 1)
USUAL_RATINGS, USUAL_WEIGHT = (SCALE + 1) / (SCALE + 1).sum(), 2
RATING_SPREAD = 0.6


class Readings:
    def __init__(self, kinds: Kinds) -> None:
        self._loose, self._exact = Belief(kinds), Belief(kinds)
        self._log_odds = EXACT_AT_FIRST
        self._ratings: list[float] = []

    @property
    def belief(self) -> Belief:
        """Under the likelier reading. A rating that never varies says nothing."""
        return self._exact if self._log_odds > 0 and len({*self._ratings}) > 1 else self._loose

    def update(self, sound: int, answer: int, rating: float | None) -> None:
        loose = self._loose.update(sound, answer, self._weight(rating))
        if self._log_odds > EXACT_RULED_OUT:
            self._log_odds += np.log(self._update_exact(sound, answer, rating) / loose)
        if rating is not None:
            self._ratings.append(rating)

    def _weight(self, rating: float | None) -> float:
        """Read loosely, a rating counts only against the listener's own mean."""
        if rating is None:
            return 1.0
        return float(np.exp((rating - np.mean([*self._ratings, rating])) / FULL_CONFIDENCE))

    def _update_exact(self, sound: int, answer: int, rating: float | None) -> float:
        """Gives the answer's likelihood, times how much better the rating was foretold."""
        if rating is None:
            return self._exact.update(sound, answer)
        foretold = self._as_a_chance(sound, answer, rating) / self._as_a_habit(rating)
        likelihood = self._exact.update(sound, answer)
        self._exact.tell_chance(sound, answer, np.clip(rating / FULL_CONFIDENCE, *CHANCE_RANGE))
        return foretold * likelihood

    def _as_a_chance(self, sound: int, answer: int, rating: float) -> float:
        """The rating's likelihood, if it is the chance of the answer that was just given."""
        chances = self._exact.chances()
        mean, strength = chances.mean[answer, sound], chances.strength[answer, sound]
        ends = np.clip([rating - 0.5, rating + 0.5], 0, FULL_CONFIDENCE) / FULL_CONFIDENCE
        low, high = betainc(mean * strength + 1, (1 - mean) * strength, ends)
        return (1 - STRAY_RATINGS) * (high - low) + STRAY_RATINGS / len(SCALE)

    def _as_a_habit(self, rating: float) -> float:
        """The rating's likelihood, if it is only like the listener's other ratings."""
        near = np.exp(-np.abs(SCALE[:, None] - self._ratings) / RATING_SPREAD)
        counts = (near / near.sum(axis=0)).sum(axis=1) + USUAL_WEIGHT * USUAL_RATINGS
        return counts[round(rating)] / counts.sum()
