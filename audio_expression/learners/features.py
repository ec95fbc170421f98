"""A vocabulary's sounds and a listener's answers as arrays, in the vocabulary's order."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from audio_expression.learners.learner import Answer
from audio_expression.vocabulary import Vocabulary

NEIGHBOUR_SIMILARITY = 0.3  # of adjacent levels of a number, such as 100 and 140 BPM
MAX_FEATURES_PER_PARAMETER = 6


def level_numbers(vocabulary: Vocabulary) -> np.ndarray:
    """(parameters, sounds): the place of each sound's level in the parameter's list."""
    shape = [len(levels) for levels in vocabulary.parameters.values()]
    return np.indices(shape).reshape(len(shape), -1)


def starting_sounds(vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.sound_numbers[state.sound] for state in vocabulary.states.values()]


def similarity(vocabulary: Vocabulary, given: Sequence[int] | np.ndarray) -> np.ndarray:
    """(given sounds, all sounds): from 0 to 1, the mean over the parameters."""
    kernels = map(_level_kernel, vocabulary.parameters.values())
    pairs = zip(kernels, level_numbers(vocabulary), strict=True)
    return np.mean([kernel[levels[given]][:, levels] for kernel, levels in pairs], axis=0)


def sound_features(vocabulary: Vocabulary) -> list[np.ndarray]:
    """For each parameter (sounds, features), whose inner products are its levels' similarity."""
    features = []
    for levels, numbers in zip(
        vocabulary.parameters.values(), level_numbers(vocabulary), strict=True
    ):
        values, vectors = np.linalg.eigh(_level_kernel(levels))
        basis = (vectors * np.sqrt(values))[:, -MAX_FEATURES_PER_PARAMETER:]
        features.append((basis / np.linalg.norm(basis, axis=1, keepdims=True))[numbers])
    return features


def count_answers(vocabulary: Vocabulary, answers: Iterable[Answer]) -> np.ndarray:
    """(answers, sounds): how often each was given. The last answer is "none of these"."""
    choices = vocabulary.choices
    counts = np.zeros((len(choices), len(vocabulary.sounds)))
    for answer in answers:
        counts[choices.index(answer.state), vocabulary.sound_numbers[answer.sound]] += 1
    return counts


def _level_kernel(levels: Sequence[Any]) -> np.ndarray:
    if isinstance(levels[0], str):
        return np.eye(len(levels))
    ranks = np.argsort(np.argsort(levels))
    return NEIGHBOUR_SIMILARITY ** np.abs(ranks[:, None] - ranks)
