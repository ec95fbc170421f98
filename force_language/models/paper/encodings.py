"""The paper's two ways to write a phrase as numbers, each with its loss and its way back."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax

from force_language.language.embeddings import embed, sentence
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.arrays import Array

# Sentences that differ by one word have cosines a few hundredths apart.
COSINE_TEMPERATURE = 0.01


class Binary:
    """Two slots, modifier and direction, each one-hot over all the words."""

    @staticmethod
    def codes(modifiers: Sequence[str]) -> Array:
        one_hot = np.eye(len(modifiers) + len(DIRECTIONS))
        first, second = np.split(one_hot, [len(modifiers)])
        return np.array([np.concatenate([m, d]) for m in first for d in second])

    @staticmethod
    def loss(output: torch.Tensor, code: torch.Tensor) -> torch.Tensor:
        """The mean is over every output, as in the paper: 1/31 of the usual cross-entropy."""
        return -(code * output.unflatten(1, (2, -1)).log_softmax(2).flatten(1)).mean()

    @staticmethod
    def chances(output: Array, codes: Array) -> Array:
        return softmax(codes @ output)


class Sentence:
    """The SBERT embedding of "Move {modifier} {direction}."."""

    @staticmethod
    def codes(modifiers: Sequence[str]) -> Array:
        return embed([sentence(Phrase(m, d)) for m in modifiers for d in DIRECTIONS])

    @staticmethod
    def loss(output: torch.Tensor, code: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.mse_loss(output, code)

    @staticmethod
    def chances(output: Array, codes: Array) -> Array:
        return softmax(codes @ output / np.linalg.norm(output) / COSINE_TEMPERATURE)
