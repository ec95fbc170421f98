"""The fixed first layer of the phrase encoder: an adverb's embedding, as three numbers.

A dozen adverbs cannot teach what 768 numbers mean. Three contrasts between anchor words can. No
anchor is in the vocabulary, so a word that is held out of training is truly new to the model.
"""

from collections.abc import Sequence

import numpy as np

from force_language.language.embeddings import embed
from force_language.vocabulary import MODIFIERS, NO_MODIFIER, Array

ANCHORS = {
    "strength": (
        "strongly forcefully firmly powerfully violently",
        "gently weakly delicately tenderly faintly",
    ),
    "speed": (
        "briskly rapidly swiftly suddenly abruptly instantly",
        "leisurely steadily calmly sluggishly patiently",
    ),
    "extent": (
        "vastly substantially considerably extensively hugely",
        "barely marginally briefly minimally",
    ),
}
# In standard deviations of the vocabulary. No word is taken to be far beyond all that were felt.
MOST_EXTREME = 2.0


def meaning_axes() -> Array:
    """(769, 3): an embedding, with a 1 after it, to standard scores on the three contrasts."""
    contrasts = np.column_stack(
        [
            embed(more.split()).mean(0) - embed(less.split()).mean(0)
            for more, less in ANCHORS.values()
        ]
    )
    scores = embed(MODIFIERS) @ contrasts
    return np.vstack([contrasts, -scores.mean(axis=0)]) / scores.std(axis=0)


def meanings(modifiers: Sequence[str], axes: Array) -> Array:
    """(n, 3). Having no modifier is none of strong, fast or far."""
    scores = np.clip(embed(modifiers) @ axes[:-1] + axes[-1], -MOST_EXTREME, MOST_EXTREME)
    return scores * np.array([[word != NO_MODIFIER] for word in modifiers])
