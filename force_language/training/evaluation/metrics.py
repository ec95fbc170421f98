"""The paper's five metrics, and exact-match accuracy, which they tend to flatter."""

from collections.abc import Sequence

import numpy as np

from force_language.language.embeddings import embed
from force_language.models.protocol import Model
from force_language.models.trial import Trial
from nonverbal_common.arrays import Array

PAPER_METRICS = ("FPAcc", "FDAcc", "ModSim", "DirSim", "PhraseSim")
METRICS = (*PAPER_METRICS, "ModExact", "DirExact", "PhraseExact")

Scores = dict[str, float]


def score(model: Model, trials: Sequence[Trial]) -> Scores:
    """Each metric's mean over the trials."""
    means = np.mean([_score_trial(model, trial) for trial in trials], axis=0)
    return dict(zip(METRICS, means.tolist(), strict=True))


def _score_trial(model: Model, trial: Trial) -> list[float]:
    curve = model.expected_impulse(trial.phrase)
    said, meant = model.describe(trial.force, trial.rate_hz), trial.phrase
    similarities = [
        _cosine(*embed([said.modifier, meant.modifier])),
        _cosine(*embed([said.direction, meant.direction])),
    ]
    matches = [said.modifier == meant.modifier, said.direction == meant.direction]
    return [
        float(np.mean((curve - trial.curve) ** 2)),
        _cosine(curve[-1], trial.curve[-1]),
        *similarities,
        sum(similarities) / 2,
        *matches,
        all(matches),
    ]


def _cosine(a: Array, b: Array) -> float:
    return float(a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-12))
