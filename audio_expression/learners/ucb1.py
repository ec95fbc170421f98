"""UCB1 as in Roy et al. (RA-L 2024): one table of values per state, every sound on its own."""

import math
import random
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from audio_expression.learners.belief import Belief
from audio_expression.learners.features import similarity, starting_sounds
from audio_expression.learners.learner import FULL_CONFIDENCE, Answer, Learner
from audio_expression.learners.prior import population_for
from audio_expression.sound import Sound
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary

STREAK_TO_RETIRE = 3
SMALL_CHANGE = 2.0
QUESTIONS_PER_STREAK_STEP = 1.8  # on average, since a wrong answer ends a streak
# Either gives the study's limit of 60 steps; another vocabulary gets the larger.
STEPS_PER_SOUND = 60 / 27
STEPS_PER_STATE = 20
FIRST_UNINFORMED_SOUND = Sound(140, 2, "flat")

# The informed start of Roy et al.'s study, in the order of STUDY_VOCABULARY.sounds.
STUDY_START = {
    "stuck": (
        (1, -1, -3, 2, 0, -3, 3, 2, -3),
        (2, -1, -3, 2, 0, -3, 4, 2, -3),
        (2, -1, -3, 3, 0, -3, 5, 3, -3),
    ),
    "accomplished": (
        (-3, 0, 2, -3, 1, 3, -3, 0, 2),
        (-3, 0, 4, -3, 1, 5, -3, 0, 3),
        (-3, 0, 2, -3, 1, 3, -3, 0, 2),
    ),
    "progressing": (
        (0, 3, 0, -3, 2, -3, -3, 1, -3),
        (0, 5, 0, -3, 3, -3, -3, 1, -3),
        (0, 4, 0, -3, 2, -3, -3, 1, -3),
    ),
}


def informed_start(vocabulary: Vocabulary) -> np.ndarray:
    """The study's table. Another vocabulary gets the same range, around its starting sounds."""
    study = STUDY_VOCABULARY
    if vocabulary.sounds == study.sounds and vocabulary.states.keys() == study.states.keys():
        return np.array([np.ravel(STUDY_START[state]) for state in vocabulary.states], float)
    return -3 + 8 * similarity(vocabulary, starting_sounds(vocabulary))


class Ucb1(Learner):
    def __init__(
        self,
        vocabulary: Vocabulary,
        seed: int,
        earlier: Iterable[Answer] = (),
        max_questions: int = 0,
        *,
        informed: bool,
        study_rule: bool,
    ) -> None:
        states, sounds = len(vocabulary.states), len(vocabulary.sounds)
        limit = max(round(STEPS_PER_SOUND * sounds), STEPS_PER_STATE * states)
        super().__init__(vocabulary, limit, max_questions)
        self._seed = seed
        self._study_rule = study_rule
        if informed:
            self._values, self._plays = informed_start(vocabulary), np.ones(sounds)
        else:
            self._values, self._plays = np.full((states, sounds), FULL_CONFIDENCE), np.zeros(sounds)
        self._streaks = dict.fromkeys(self._states, 0)
        self._last_played: dict[str, Sound] = {}
        self._earlier = tuple(earlier)
        for answer in self._earlier:
            self._check(answer)
            self._update_values(answer)

    @property
    def target(self) -> str | None:
        return None if self.done else self._rng("target").choice(self.open_states())

    def open_states(self) -> list[str]:
        """Those that have not retired."""
        return [state for state, streak in self._streaks.items() if streak < STREAK_TO_RETIRE]

    def candidates(self, target: str) -> list[Sound]:
        """The sounds that tie for the highest upper bound at this step."""
        played = self._plays > 0
        if not played.any() and FIRST_UNINFORMED_SOUND in self.vocabulary.sounds:
            return [FIRST_UNINFORMED_SOUND]
        bounds = np.full(len(played), math.inf)
        bonus = np.sqrt(math.log(len(self.answers) + 1) / self._plays[played])
        bounds[played] = self._values[self._states.index(target), played] + bonus
        return [self.vocabulary.sounds[number] for number in _highest(bounds)]

    def scores(self) -> np.ndarray:
        return self._values.copy()

    def _question(self) -> Sound:
        assert self.target is not None
        return self._rng("sound").choice(self.candidates(self.target))

    def _learn(self, answer: Answer) -> None:
        change = self._update_values(answer)
        target = answer.target
        if target is None or target not in self.open_states():
            return
        # The study's code read the change from the last state's table, whatever the target.
        table = -1 if self._study_rule else self._states.index(target)
        steady = self._last_played.get(target) == answer.sound or change[table] <= SMALL_CHANGE
        self._streaks[target] = (
            self._streaks[target] + 1 if answer.state == target and steady else 0
        )
        self._last_played[target] = answer.sound

    def _update_values(self, answer: Answer) -> np.ndarray:
        """Move every state's value of the sound towards its reward; give how far each moved."""
        sound = self.vocabulary.sound_numbers[answer.sound]
        rating = FULL_CONFIDENCE if answer.confidence is None else float(answer.confidence)
        rewards = np.array([rating if state == answer.state else -rating for state in self._states])
        if answer.state is None:
            rewards[:] = 0
        self._plays[sound] += 1
        before, rate = self._values[:, sound].copy(), 1 / self._plays[sound]
        # In this form and no other: a change is sometimes exactly SMALL_CHANGE.
        after = np.clip((1 - rate) * before + rate * rewards, -FULL_CONFIDENCE, FULL_CONFIDENCE)
        self._values[:, sound] = after
        return np.abs(after - before)

    def _chosen(self) -> list[int]:
        rng = self._rng("best")
        return [rng.choice(_highest(values)) for values in self._values]

    def _settled(self) -> bool:
        return not self.open_states()

    def _reliable_states(self) -> list[str]:
        """The highest value may be that of a sound that was never played, which proves nothing."""
        named = {(answer.state, answer.sound) for answer in (*self._earlier, *self.answers)}
        confirmed = [state for state, sound in self.best().items() if (state, sound) in named]
        return [state for state in confirmed if state not in self.open_states()]

    def _guessing(self) -> float:
        """A guesser often retires a state by luck, so the Bayesian model judges the answers."""
        for answer in self.answers[self._belief.updates :]:
            self._belief.update(answer)
        return self._belief.guessing

    @cached_property
    def _belief(self) -> Belief:
        """It takes the answers only when asked, since UCB1 needs none of it until the end."""
        return Belief(self.vocabulary, population_for(self.vocabulary))

    def _questions_to_settle(self) -> float:
        """Each sound that was never played comes first, and then the rest of the streaks."""
        missing = sum(STREAK_TO_RETIRE - streak for streak in self._streaks.values())
        return float((self._plays == 0).sum() + QUESTIONS_PER_STREAK_STEP * missing)

    def _rng(self, purpose: str) -> random.Random:
        """Fresh for each step, so that looking at a question never changes a later one."""
        return random.Random(f"{self._seed} {len(self.answers)} {purpose}")


def _highest(values: np.ndarray) -> list[int]:
    return np.flatnonzero(values == values.max()).tolist()
