"""The Bayesian learner: ask what is worth most, and stop when nothing is worth a question."""

import random
from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from audio_expression.learners.belief import Belief
from audio_expression.learners.gain import gains
from audio_expression.learners.kinds import Expectation, kinds_of_listener
from audio_expression.learners.learner import FULL_CONFIDENCE, Answer, Learner
from audio_expression.vocabulary import Vocabulary

P = {"price": 0.012, "most": 10, "fit": 0.6}


class Bayes(Learner):
    def __init__(
        self,
        vocabulary: Vocabulary,
        seed: int,
        expected: Expectation | None,
        earlier: Iterable[Answer] = (),
    ) -> None:
        super().__init__(vocabulary)
        self._belief = Belief(kinds_of_listener(vocabulary, expected))
        dice = random.Random(f"{seed}")
        self._tie_breaks = 1e-9 * np.array([dice.random() for _ in vocabulary.sounds])
        for answer in earlier:
            self._check(answer)
            self._update(answer)
        self._plan()

    @property
    def done(self) -> bool:
        asked, states = len(self.answers), len(self._states)
        return asked >= P["most"] * states or (asked >= states and self._gains.max() < P["price"])

    def scores(self) -> np.ndarray:
        return FULL_CONFIDENCE * (2 * self._chances.mean[:-1] - 1)

    def certainty(self) -> dict[str, float]:
        sure = self._chances.mean[range(len(self._states)), self._choice]
        return dict(zip(self._states, sure.tolist(), strict=True))

    @property
    def looks_random(self) -> bool:
        return bool(self._belief.weights[-1] > 0.5)

    def doubts(self) -> tuple[str, ...]:
        if self.looks_random:
            return ("The answers look random: they do not depend on the sound.",)
        return tuple(
            f"No sound is reliably heard as '{state}'."
            for state, sure in self.certainty().items()
            if sure < P["fit"]
        )

    def _question(self) -> int:
        return int(np.argmax(self._gains.sum(axis=0) + self._tie_breaks))

    def _learn(self, answer: Answer) -> None:
        self._update(answer)
        self._plan()

    def _update(self, answer: Answer) -> None:
        heard = [*self._states, None].index(answer.state)
        self._belief.update(self._sound_numbers[answer.sound], heard)

    def _plan(self) -> None:
        self._chances = self._belief.chances()
        worth = self._chances.mean[:-1] + self._tie_breaks
        self._choice: list[int] = linear_sum_assignment(worth, maximize=True)[1].tolist()
        self._gains = gains(self._chances, self._choice)

    def _chosen(self) -> list[int]:
        return self._choice

    def _share_settled(self) -> float:
        return len(self.answers) / (len(self.answers) + len(self._states))
