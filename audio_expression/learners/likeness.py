"""How alike a vocabulary's sounds are, parameter by parameter."""

from collections.abc import Sequence

import numpy as np

from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary

NEIGHBOUR_LIKENESS = 0.3  # of adjacent levels of a number, such as 100 and 140 BPM


def likeness(vocabulary: Vocabulary, sounds: Sequence[Sound]) -> np.ndarray:
    """(parameters, given sounds, all sounds): 1 for the same level, down to 0."""
    tables = []
    for name, levels in vocabulary.parameters.items():
        ranks = {level: rank for rank, level in enumerate(sorted(levels))}
        given = np.array([ranks.get(getattr(sound, name), np.inf) for sound in sounds])
        every = np.array([ranks[getattr(sound, name)] for sound in vocabulary.sounds])
        apart = np.abs(given[:, None] - every)
        tables.append((0.0 if isinstance(levels[0], str) else NEIGHBOUR_LIKENESS) ** apart)
    return np.array(tables)


def likeness_to_starting_sounds(vocabulary: Vocabulary) -> np.ndarray:
    """(states, sounds), from 0 to 1."""
    return likeness(vocabulary, [state.sound for state in vocabulary.states.values()]).mean(axis=0)
