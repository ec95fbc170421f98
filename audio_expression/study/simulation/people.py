"""Simulated listeners made from one real person's answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audio_expression.learners import Answer
from audio_expression.learners.likeness import likeness
from audio_expression.learners.tally import tally
from audio_expression.study.simulation.listeners import Listener
from audio_expression.vocabulary import Vocabulary

PSEUDO_ANSWERS = 4
UNSEEN_ANSWERS = 0.25  # so that an answer which the person never gave can still occur
RANDOM_SHARE = 0.25


def resampled(vocabulary: Vocabulary, answers: Sequence[Answer], seed: int) -> Listener:
    """Gives one of the person's own answers to the sound, with its rating.

    A sound that they never heard is answered as they answered those most like it.
    """
    counts = tally(vocabulary, answers)
    heard = counts.any(axis=0)
    if not heard.all():
        alike = likeness(vocabulary, np.flatnonzero(heard)).sum(axis=0)
        counts = counts[:, heard] @ np.isclose(alike, alike.max(axis=0))
    dice = np.random.default_rng(seed)
    return Listener(vocabulary, counts / counts.sum(axis=0), _ratings(vocabulary, answers), dice)


def smoothed(vocabulary: Vocabulary, answers: Sequence[Answer], seed: int) -> Listener:
    """Chances drawn from a Dirichlet around the person's answers: noisier than real people.

    The pseudo-answers are spread as their answers to the other sounds of the same bend.
    """
    listener, counts = resampled(vocabulary, answers, seed), tally(vocabulary, answers)
    bends = np.array([sound.bend for sound in vocabulary.sounds])
    others = counts @ (bends[:, None] == bends) - counts
    others += UNSEEN_ANSWERS
    draws = listener.dice.gamma(counts + PSEUDO_ANSWERS * others / others.sum(axis=0))
    return replace(listener, chances=draws / draws.sum(axis=0))


def permuted(listener: Listener) -> Listener:
    """The same listener with the states' names shuffled, never all in their own places."""
    order = states = list(range(len(listener.vocabulary.states)))
    while order == states and len(states) > 1:
        order = listener.dice.permutation(states).tolist()
    ratings = [listener.ratings[row] for row in [*order, -1]]
    return replace(listener, chances=listener.chances[[*order, -1]], ratings=ratings)


def noisy(listener: Listener, share: float = RANDOM_SHARE) -> Listener:
    """The same listener, with a share of their answers a state picked at random."""
    chances = (1 - share) * listener.chances
    chances[:-1] += share / len(listener.vocabulary.states)
    return replace(listener, chances=chances)


def _ratings(vocabulary: Vocabulary, answers: Sequence[Answer]) -> list[list[list[float | None]]]:
    """Their ratings of that answer to that sound, or else of that answer to any."""
    table = []
    for state in [*vocabulary.states, None]:
        given = [answer for answer in answers if answer.state == state] or answers
        by_sound: dict[object, list[float | None]] = {}
        for answer in given:
            by_sound.setdefault(answer.sound, []).append(answer.confidence)
        every = [answer.confidence for answer in given]
        table.append([by_sound.get(sound, every) for sound in vocabulary.sounds])
    return table
