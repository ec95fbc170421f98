"""The fixed first layer of the phrase encoder: an adverb's embedding, as three numbers.

A dozen adverbs cannot teach what 768 numbers mean, so anchor words do. No anchor is in the
vocabulary: a word that is held out of training is truly new to the model.
"""

from collections.abc import Sequence

import numpy as np

from force_language.language.embeddings import embed
from force_language.vocabulary import MODIFIERS, NO_MODIFIER
from nonverbal_common.arrays import Array

# Model-labelled, by (strength, speed, extent).
ANCHORS = {
    (1, 1, 0): "violently brutally aggressively fiercely ferociously savagely viciously furiously"
    " explosively roughly brusquely vigorously abruptly",
    (1, 0, 0): "strongly forcefully forcibly powerfully firmly heavily mightily intensely",
    (0, 1, 0): "rapidly swiftly briskly hastily hurriedly speedily promptly instantly urgently"
    " instantaneously suddenly",
    (-1, 0, 0): "gently delicately tenderly weakly feebly faintly mildly daintily",
    (-1, -1, 0): "gingerly carefully cautiously calmly lazily languidly sluggishly timidly",
    (0, -1, 0): "leisurely unhurriedly patiently steadily evenly progressively incrementally"
    " continuously fluidly gracefully",
    (0, 0, 1): "vastly substantially considerably extensively hugely enormously immensely"
    " massively tremendously markedly",
    (0, 0, -1): "marginally minimally fractionally minutely briefly momentarily modestly",
    (-1, 0, -1): "barely imperceptibly subtly",
}
RIDGE = 0.5
# In standard deviations of the vocabulary. It keeps a new word near those that have pushes.
MAX_SCORE = 2.0


def meaning_axes() -> Array:
    """(769, 3): from an embedding, with a 1 after it, to standard scores on the three axes."""
    labels = np.array([label for label, words in ANCHORS.items() for _ in words.split()])
    anchors = embed(" ".join(ANCHORS.values()).split())
    anchors -= anchors.mean(axis=0)
    axes = anchors.T @ np.linalg.solve(anchors @ anchors.T + RIDGE * np.eye(len(anchors)), labels)
    scores = embed(MODIFIERS) @ axes
    return np.vstack([axes, -scores.mean(axis=0)]) / scores.std(axis=0)


def meanings(modifiers: Sequence[str], axes: Array) -> Array:
    """(n, 3). Having no modifier is none of strong, fast or far."""
    scores = np.clip(embed(modifiers) @ axes[:-1] + axes[-1], -MAX_SCORE, MAX_SCORE)
    return scores * np.array([[word != NO_MODIFIER] for word in modifiers])
