"""A simulated listener, and invented ones for any vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audio_expression.learners.likeness import level_numbers, starting_sounds
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary


@dataclass(frozen=True)
class Listener:
    vocabulary: Vocabulary
    chances: np.ndarray
    """(answers, sounds): how often each answer is given. The last is "none of these"."""
    ratings: Sequence[Sequence[Sequence[float | None]]]
    """[answer][sound]: the confidence ratings to draw from."""
    dice: np.random.Generator

    def hear(self, sound: Sound) -> tuple[str | None, float | None]:
        """The state that the listener names, and their confidence."""
        number = self._numbers[sound]
        answer = int(self.dice.multinomial(1, self.chances[:, number]).argmax())
        ratings = self.ratings[answer][number]
        return [*self.vocabulary.states, None][answer], ratings[
            int(self.dice.integers(len(ratings)))
        ]

    def recognition(self, sounds: Mapping[str, Sound]) -> float:
        """The true chance of naming a state for its sound, averaged over the states."""
        numbers = [self._numbers[sounds[state]] for state in self.vocabulary.states]
        return float(self.chances[range(len(numbers)), numbers].mean())

    @cached_property
    def _numbers(self) -> dict[Sound, int]:
        return {sound: number for number, sound in enumerate(self.vocabulary.sounds)}


def synthetic_listener(vocabulary: Vocabulary, seed: int = 0) -> Listener:
    """Someone with an ideal sound in mind for each state, who names the nearest ideal.

    They heed some parameters more than others, have quirks, and reject what is far from every
    ideal. Some keep close to the starting sounds, and others do not. This is not
    the Bayesian learner's own model of a listener, so that it is a test of that learner.
    """
    dice = np.random.default_rng(seed)
    levels = level_numbers(vocabulary).T
    positions = levels / np.maximum(levels.max(axis=0), 1)
    ideals = _ideals(vocabulary, positions, dice)
    heed = dice.dirichlet(np.full(positions.shape[1], 2.0))
    distance = np.sqrt((ideals[:, None] - positions) ** 2 @ heed)
    distance = np.vstack([distance, np.full(len(positions), dice.uniform(0.55, 0.8))])
    distance += dice.normal(0, dice.uniform(0.02, 0.08), distance.shape)
    odds = np.exp(-distance / dice.uniform(0.03, 0.09))
    slips = dice.uniform(0, 0.04)
    chances = (1 - slips) * odds / odds.sum(axis=0) + slips / len(odds)
    # As loosely as real ratings do, these follow how sure the listener is.
    usual = dice.uniform(6, 10) * (0.8 + 0.2 * chances)
    ratings = np.clip(np.round(usual[:, :, None] + [-2, -1, 0, 1, 2]), 0, 10)
    ratings[-1] = 0
    return Listener(vocabulary, chances, ratings.tolist(), dice)


def _ideals(vocabulary: Vocabulary, positions: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    """(states, parameters): of a few draws, the one whose ideals are easiest to tell apart."""
    starting = positions[starting_sounds(vocabulary)]
    own = positions[dice.integers(len(positions), size=(8, len(starting)))]
    draws = np.where(dice.random(own.shape) < dice.uniform(0.3, 1), starting, own)
    apart = np.linalg.norm(draws[:, :, None] - draws[:, None], axis=-1)
    closest = np.sort(apart, axis=-1)[:, :, 1:].min(axis=(1, 2), initial=np.inf)
    return draws[closest.argmax()]
