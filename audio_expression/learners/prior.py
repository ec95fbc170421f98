"""A population prior: how people in general hear each sound."""

import numpy as np

from audio_expression.learners.kinds import Expectation
from audio_expression.learners.likeness import likeness_to_starting_sounds
from audio_expression.vocabulary import Vocabulary


def expectation_for(vocabulary: Vocabulary, path: str) -> Expectation:
    odds = np.exp(4 * likeness_to_starting_sounds(vocabulary))
    odds = np.vstack([odds, odds.mean(axis=0) / 5])
    parameters = len(vocabulary.parameters)
    return Expectation(odds / odds.sum(axis=0), np.full(parameters, 1 / parameters), 0.5)
