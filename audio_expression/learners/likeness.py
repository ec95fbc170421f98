"""How alike a vocabulary's sounds are, parameter by parameter."""

from collections.abc import Sequence

import numpy as np

from audio_expression.vocabulary import Vocabulary

NEIGHBOUR_LIKENESS = 0.3  # of adjacent levels of a number, such as 100 and 140 BPM


def level_numbers(vocabulary: Vocabulary) -> np.ndarray:
    """(parameters, sounds): the place of each sound's level in the parameter's list."""
    shape = [len(levels) for levels in vocabulary.parameters.values()]
    return np.indices(shape).reshape(len(shape), -1)


def likeness(vocabulary: Vocabulary, given: Sequence[int] | np.ndarray) -> np.ndarray:
    """(parameters, given sounds, all sounds): 1 for the same level, down to 0."""
    tables = []
    for levels, numbers in zip(
        vocabulary.parameters.values(), level_numbers(vocabulary), strict=True
    ):
        ranks = np.argsort(np.argsort(levels))[numbers]
        apart = np.abs(ranks[given, None] - ranks)
        tables.append((0.0 if isinstance(levels[0], str) else NEIGHBOUR_LIKENESS) ** apart)
    return np.array(tables)


def starting_sounds(vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.sounds.index(state.sound) for state in vocabulary.states.values()]


def likeness_to_starting_sounds(vocabulary: Vocabulary) -> np.ndarray:
    """(states, sounds), from 0 to 1."""
    return likeness(vocabulary, starting_sounds(vocabulary)).mean(axis=0)
