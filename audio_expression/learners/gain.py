"""What further questions about a sound are worth."""

import numpy as np

from audio_expression.learners.belief import Chances

LOOKAHEAD = 4


def gains(chances: Chances, chosen: list[int]) -> np.ndarray:
    """(states, sounds): the recognition that a question is expected to add.

    One answer seldom overturns a choice where two or three would, so this is the best rate over
    runs of up to LOOKAHEAD questions, with each chance taken as a Beta variable.
    """
    mean, strength = chances.mean[:-1], chances.strength[:-1]
    states = np.arange(len(mean))
    others = mean.copy()
    others[:, chosen] = 0
    rival = np.repeat(mean[states, chosen, None], mean.shape[1], axis=1)
    rival[states, chosen] = others.max(axis=1)

    best, odds = np.zeros_like(mean), np.ones((1, *mean.shape))
    hits, after = mean * strength + np.arange(LOOKAHEAD + 1)[:, None, None], mean[None]
    for asked in range(1, LOOKAHEAD + 1):
        hit = odds * after
        odds = np.concatenate([odds - hit, np.zeros_like(odds[:1])])
        odds[1:] += hit
        after = hits[: asked + 1] / (strength + asked)
        gain = (odds * np.maximum(after, rival)).sum(axis=0) - np.maximum(mean, rival)
        best = np.maximum(best, gain / asked)
    return best
