"""The Bayesian learner.

It stops once guessing is ruled out and every state has a sound that is recognised at least 60% of
the time, give or take at most 15 points, or else after 12 questions per state.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from audio_expression.learners.belief import Belief
from audio_expression.learners.learner import FULL_CONFIDENCE, MAX_GUESSING, Answer, Learner
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary

MIN_RECOGNITION = 0.6
MAX_DEVIATION = 0.15  # the posterior standard deviation of a sound's recognition
MAX_QUESTIONS_PER_STATE = 12
VARIANCE_WEIGHT = 0.28  # the worth of being surer of a chosen sound, against finding a better one
MAX_EARLIER_ANSWERS = 200
# Earlier answers make the belief so sharp that four lucky guesses would otherwise confirm it.
SUSPICION_WHEN_REFINING = 5
# In simulated lessons, an unsettled state takes this many more questions, times the chance that its
# sound is not recognised.
QUESTIONS_PER_MISS = 11


@dataclass(frozen=True)
class Posterior:
    """Of the recognition of each sound (columns) as each state (rows)."""

    mean: np.ndarray
    variance: np.ndarray
    chosen: tuple[np.ndarray, np.ndarray]
    """Indexes each state's own sound."""

    @property
    def unsettled(self) -> np.ndarray:
        """(states,)"""
        poor = self.mean[self.chosen] < MIN_RECOGNITION
        return poor | (self.variance[self.chosen] > MAX_DEVIATION**2)

    def knowledge_gradient(self) -> np.ndarray:
        """(states, sounds): the recognition that one more answer is expected to add."""
        mean, chosen = self.mean, self.chosen
        free = mean.copy()
        free[:, chosen[1]] = 0
        rival = np.repeat(mean[chosen][:, None], mean.shape[1], axis=1)
        rival[chosen] = free.max(axis=1)
        if_named, if_not = mean + self.variance / mean, mean - self.variance / (1 - mean)
        after = mean * np.maximum(if_named, rival) + (1 - mean) * np.maximum(if_not, rival)
        return after - np.maximum(mean, rival)


class Bayes(Learner):
    def __init__(
        self,
        vocabulary: Vocabulary,
        seed: int,
        belief: Belief,
        earlier: Iterable[Answer] = (),
        max_questions: int = 0,
    ) -> None:
        limit = MAX_QUESTIONS_PER_STATE * len(vocabulary.states)
        super().__init__(vocabulary, limit, max_questions)
        rng = random.Random(f"{seed}")
        self._tie_breaks = 1e-9 * np.array([rng.random() for _ in vocabulary.sounds])
        self._belief = belief
        if recent := list(earlier)[-MAX_EARLIER_ANSWERS:]:
            for answer in recent:
                self._check(answer)
                belief.update(answer)
            belief.begin_lesson(SUSPICION_WHEN_REFINING)

    def scores(self) -> np.ndarray:
        return FULL_CONFIDENCE * (2 * self._posterior.mean - 1)

    def certainty(self) -> dict[str, float]:
        posterior = self._posterior
        return dict(zip(self._states, posterior.mean[posterior.chosen].tolist(), strict=True))

    @cached_property
    def _posterior(self) -> Posterior:
        """Worked out when it is needed, so that replaying a lesson costs only the updates."""
        mean, variance = self._belief.recognition()
        chosen = linear_sum_assignment(mean + self._tie_breaks, maximize=True)
        return Posterior(mean, variance, chosen)

    def _learn(self, answer: Answer) -> None:
        self._belief.update(answer)
        vars(self).pop("_posterior", None)

    def _question(self) -> Sound:
        posterior = self._posterior
        worth = posterior.knowledge_gradient()
        worth[posterior.chosen] += VARIANCE_WEIGHT * posterior.variance[posterior.chosen]
        if posterior.unsettled.any():
            worth = worth[posterior.unsettled]
        return self.vocabulary.sounds[np.argmax(worth.sum(axis=0) + self._tie_breaks)]

    def _chosen(self) -> list[int]:
        return list(self._posterior.chosen[1])

    def _settled(self) -> bool:
        return self._guessing() < MAX_GUESSING and not self._posterior.unsettled.any()

    def _reliable_states(self) -> list[str]:
        return [state for state, chance in self.certainty().items() if chance >= MIN_RECOGNITION]

    def _guessing(self) -> float:
        return self._belief.guessing

    def _questions_to_settle(self) -> float:
        posterior = self._posterior
        misses = 1 - posterior.mean[posterior.chosen]
        return float(QUESTIONS_PER_MISS * misses[posterior.unsettled].sum())
