"""A listener's answers, counted."""

from collections.abc import Iterable

import numpy as np

from audio_expression.learners.learner import Answer
from audio_expression.vocabulary import Vocabulary


def tally(vocabulary: Vocabulary, answers: Iterable[Answer]) -> np.ndarray:
    """(answers, sounds): how often each was given. The last answer is "none of these"."""
    rows = {state: row for row, state in enumerate([*vocabulary.states, None])}
    columns = {sound: column for column, sound in enumerate(vocabulary.sounds)}
    counts = np.zeros((len(rows), len(columns)))
    for answer in answers:
        counts[rows[answer.state], columns[answer.sound]] += 1
    return counts
