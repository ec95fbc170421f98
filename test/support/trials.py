"""Simulated trials, for tests that need a data set."""

import numpy as np

from force_language.models.trial import Trial
from force_language.simulation.streams import random_phrases, simulate_push


def simulated_trials(phrases=40, people=3, seed=0):
    """One trial for each phrase; a number stands for so many random ones."""
    rng = np.random.default_rng(seed)
    phrases = random_phrases(phrases, seed) if isinstance(phrases, int) else phrases
    return [
        Trial(f"t{i}", str(i % people), str(phrase), phrase, simulate_push(phrase, rng, 100), 100.0)
        for i, phrase in enumerate(phrases)
    ]


def contents(trials):
    return [
        (
            t.trial_id,
            t.participant,
            t.text,
            t.phrase,
            t.rate_hz,
            t.force.tolist(),
            np.array(t.torque).tolist(),
        )
        for t in trials
    ]
