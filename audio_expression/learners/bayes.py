"""The Bayesian learner: ask what is worth most, and stop when nothing is worth a question."""

import random
from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from audio_expression.learners.gain import gains
from audio_expression.learners.kinds import Expectation, kinds_of_listener
from audio_expression.learners.learner import FULL_CONFIDENCE, Answer, Learner
from audio_expression.learners.ratings import Readings
from audio_expression.learners.tally import tally
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary

# A question must be expected to add this much to a state's recognition. Among more sounds than
# the study's 27 the price falls, because one answer also helps to judge more of the others.
PRICE = 0.045
PRICED_SOUNDS = 27
CONFIRMATIONS, MOST_TRIES_TO_CONFIRM = 2, 5
NEAR_CERTAINTY = 0.955
MOST_QUESTIONS_PER_STATE = 11
MOST_EARLIER_ANSWERS = 200
NOT_GUESSING, SURELY_GUESSING = 0.02, 0.95
LEAST_CERTAINTY = 0.6


class Bayes(Learner):
    def __init__(
        self,
        vocabulary: Vocabulary,
        seed: int,
        expected: Expectation | None,
        earlier: Iterable[Answer] = (),
        max_questions: int = 0,
    ) -> None:
        super().__init__(
            vocabulary, max_questions or MOST_QUESTIONS_PER_STATE * len(vocabulary.states)
        )
        self._readings = Readings(kinds_of_listener(vocabulary, expected))
        self._price = PRICE * min(PRICED_SOUNDS / len(vocabulary.sounds), 1)
        dice = random.Random(f"{seed}")
        self._tie_breaks = 1e-9 * np.array([dice.random() for _ in vocabulary.sounds])
        self._tally = tally(vocabulary, ())
        for answer in list(earlier)[-MOST_EARLIER_ANSWERS:]:
            self._check(answer)
            self._believe(answer)
        self._plan()

    @property
    def done(self) -> bool:
        per_state = len(self.answers) / len(self._states)
        guessing = self._readings.belief.guessing
        if len(self.answers) >= self._limit or (per_state >= 1 and guessing > SURELY_GUESSING):
            return True
        return guessing < NOT_GUESSING and not self._unsettled.any()

    def scores(self) -> np.ndarray:
        return FULL_CONFIDENCE * (2 * self._chances.mean[:-1] - 1)

    def certainty(self) -> dict[str, float]:
        return dict(zip(self._states, self._certainty.tolist(), strict=True))

    @property
    def looks_random(self) -> bool:
        one_answer = len({answer.state for answer in self.answers}) == 1 and len(self._states) > 1
        return self._readings.belief.guessing > 0.5 or (one_answer and self.done)

    def learned(self) -> dict[str, Sound]:
        certainty = {} if self.looks_random else self.certainty()
        return {s: x for s, x in self.best().items() if certainty.get(s, 0) >= LEAST_CERTAINTY}

    def doubts(self) -> tuple[str, ...]:
        if self.looks_random and all(answer.state is None for answer in self.answers):
            return ("No sound was heard as any of the states.",)
        if self.looks_random:
            return ("The answers look random: they do not depend on the sound.",)
        unfit = [state for state, sure in self.certainty().items() if sure < LEAST_CERTAINTY]
        return tuple(f"No sound is reliably heard as '{state}'." for state in unfit)

    def _learn(self, answer: Answer) -> None:
        self._tally[self._believe(answer)] += 1
        self._plan()

    def _believe(self, answer: Answer) -> tuple[int, int]:
        """Update the belief, and give the answer's place in a tally."""
        heard, sound = [*self._states, None].index(answer.state), self._sound_numbers[answer.sound]
        rating = None if answer.state is None else answer.confidence
        self._readings.update(sound, heard, None if rating is None else float(rating))
        return heard, sound

    def _plan(self) -> None:
        """Give each state its own sound, and find what another question would be worth."""
        self._chances = self._readings.belief.chances()
        chosen = linear_sum_assignment(self._chances.mean[:-1] + self._tie_breaks, maximize=True)
        self._choice: list[int] = chosen[1].tolist()
        self._certainty = self._chances.mean[chosen]
        self._gains = gains(self._chances, self._choice)
        self._gains[chosen] = np.maximum(self._gains[chosen], self._price * self._unconfirmed())
        self._unsettled = self._gains.max(axis=1) >= self._price

    def _unconfirmed(self) -> np.ndarray:
        """(states,): whose sound must be named rightly again, whatever the belief says."""
        contradicted = (np.count_nonzero(self._tally, axis=0) > 1).any()
        needed = np.where(self._certainty < NEAR_CERTAINTY, CONFIRMATIONS, 1) + contradicted
        answers = self._tally[:, self._choice]
        return (answers.diagonal() < needed) & (answers.sum(axis=0) < MOST_TRIES_TO_CONFIRM)

    def _question(self) -> int:
        return int(np.argmax(self._gains.sum(axis=0) + self._tie_breaks))

    def _chosen(self) -> list[int]:
        return self._choice

    def _share_settled(self) -> float:
        to_come = CONFIRMATIONS * self._unsettled.sum()
        return float(len(self.answers) / (len(self.answers) + to_come))
