"""Simulated listeners: invented for any vocabulary, or made from one real person's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from audio_expression.learners import Answer
from audio_expression.learners.features import (
    count_answers,
    level_numbers,
    similarity,
    starting_sounds,
)
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary

PSEUDO_ANSWERS = 4
UNSEEN_ANSWERS = 0.25  # so that an answer which the person never gave can still occur


@dataclass(frozen=True)
class Listener:
    vocabulary: Vocabulary
    chances: np.ndarray
    """(answers, sounds): how often each answer is given. The last is "none of these"."""
    ratings: Sequence[Sequence[Sequence[float | None]]]
    """[answer][sound]: the confidence ratings to draw from."""
    rng: np.random.Generator

    def hear(self, sound: Sound) -> tuple[str | None, float | None]:
        """The state that the listener names, and their confidence."""
        number = self.vocabulary.sound_numbers[sound]
        answer = int(self.rng.multinomial(1, self.chances[:, number]).argmax())
        ratings = self.ratings[answer][number]
        rating = ratings[int(self.rng.integers(len(ratings)))]
        return self.vocabulary.choices[answer], rating

    def recognition(self, sounds: Mapping[str, Sound]) -> float:
        """The true chance of naming a state for its sound, averaged over the states."""
        numbers = [self.vocabulary.sound_numbers[sounds[state]] for state in self.vocabulary.states]
        return float(self.chances[range(len(numbers)), numbers].mean())


def synthetic_listener(vocabulary: Vocabulary, seed: int = 0) -> Listener:
    """Someone with an ideal sound in mind for each state, who names the nearest ideal.

    They weigh some parameters more than others, have quirks, and reject what is far from every
    ideal. Some keep close to the starting sounds, and others do not.
    """
    rng = np.random.default_rng(seed)
    levels = level_numbers(vocabulary).T
    positions = levels / np.maximum(levels.max(axis=0), 1)
    ideals = _ideals(vocabulary, positions, rng)
    weights = rng.dirichlet(np.full(positions.shape[1], 2.0))
    distance = np.sqrt((ideals[:, None] - positions) ** 2 @ weights)
    distance = np.vstack([distance, np.full(len(positions), rng.uniform(0.55, 0.8))])
    distance += rng.normal(0, rng.uniform(0.02, 0.08), distance.shape)
    odds = np.exp(-distance / rng.uniform(0.03, 0.09))
    lapse_rate = rng.uniform(0, 0.04)
    chances = (1 - lapse_rate) * odds / odds.sum(axis=0) + lapse_rate / len(odds)
    # As loosely as real ratings do, these follow how sure the listener is.
    usual = rng.uniform(6, 10) * (0.8 + 0.2 * chances)
    ratings = np.clip(np.round(usual[:, :, None] + [-2, -1, 0, 1, 2]), 0, 10)
    ratings[-1] = 0
    return Listener(vocabulary, chances, ratings.tolist(), rng)


def resampled(vocabulary: Vocabulary, answers: Sequence[Answer], seed: int) -> Listener:
    """Gives one of the person's own answers to the sound, with its rating.

    A sound that they never heard is answered as they answered those most like it.
    """
    counts = count_answers(vocabulary, answers)
    heard = counts.any(axis=0)
    similar = similarity(vocabulary, np.flatnonzero(heard))
    counts = counts[:, heard] @ np.isclose(similar, similar.max(axis=0))
    rng = np.random.default_rng(seed)
    return Listener(vocabulary, counts / counts.sum(axis=0), _ratings(vocabulary, answers), rng)


def smoothed(vocabulary: Vocabulary, answers: Sequence[Answer], seed: int) -> Listener:
    """Chances drawn from a Dirichlet around the person's answers: noisier than real people.

    The pseudo-answers are spread as their answers to the other sounds of the same bend.
    """
    listener, counts = resampled(vocabulary, answers, seed), count_answers(vocabulary, answers)
    bends = np.array([sound.bend for sound in vocabulary.sounds])
    others = counts @ (bends[:, None] == bends) - counts + UNSEEN_ANSWERS
    draws = listener.rng.gamma(counts + PSEUDO_ANSWERS * others / others.sum(axis=0))
    return replace(listener, chances=draws / draws.sum(axis=0))


def permuted(listener: Listener) -> Listener:
    """The same listener with the states' names shuffled, never all in their own places."""
    order = states = list(range(len(listener.vocabulary.states)))
    while order == states and len(states) > 1:
        order = listener.rng.permutation(states).tolist()
    ratings = [listener.ratings[row] for row in [*order, -1]]
    return replace(listener, chances=listener.chances[[*order, -1]], ratings=ratings)


def noisy(listener: Listener, share: float = 0.25) -> Listener:
    """The same listener, with a share of their answers a state picked at random."""
    chances = (1 - share) * listener.chances
    chances[:-1] += share / len(listener.vocabulary.states)
    return replace(listener, chances=chances)


def _ideals(vocabulary: Vocabulary, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(states, parameters): of a few draws, the one whose ideals are easiest to tell apart."""
    starting = positions[starting_sounds(vocabulary)]
    own = positions[rng.integers(len(positions), size=(8, len(starting)))]
    draws = np.where(rng.random(own.shape) < rng.uniform(0.3, 1), starting, own)
    apart = np.linalg.norm(draws[:, :, None] - draws[:, None], axis=-1)
    closest = np.sort(apart, axis=-1)[:, :, 1:].min(axis=(1, 2), initial=np.inf)
    return draws[closest.argmax()]


def _ratings(vocabulary: Vocabulary, answers: Sequence[Answer]) -> list[list[list[float | None]]]:
    """Their ratings of that answer to that sound, or else of that answer to any."""
    table = []
    for state in vocabulary.choices:
        given = [answer for answer in answers if answer.state == state] or answers
        by_sound: dict[Sound, list[float | None]] = {}
        for answer in given:
            by_sound.setdefault(answer.sound, []).append(answer.confidence)
        every = [answer.confidence for answer in given]
        table.append([by_sound.get(sound, every) for sound in vocabulary.sounds])
    return table
