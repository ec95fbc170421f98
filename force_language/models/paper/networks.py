"""The paper's four networks: DMLP and DAE, each with two ways to write a phrase as numbers."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, TypeVar

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, normalize

from force_language.language.embeddings import embed, sentence
from force_language.models.paper.base import CurveModel, Prediction, modifiers_for
from force_language.models.protocol import Weights
from force_language.models.trial import CURVE_POINTS, Trial
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.arrays import Array

# Sentences that differ by one word have cosines a few hundredths apart.
COSINE_TEMPERATURE = 0.01
CURVE_SIZE = CURVE_POINTS * 3
HIDDEN = (512, 128)
STEPS = 1024
LEARNING_RATE = 0.001
DROPOUT = 0.1
INPUT_NOISE = 0.05
LATENT_SIZE = 16
CONTRAST_TEMPERATURE = 0.1

N = TypeVar("N", bound="Network")


class Binary:
    """Two slots, modifier and direction, each one-hot over all the words."""

    @staticmethod
    def codes(modifiers: Sequence[str]) -> Array:
        one_hot = np.eye(len(modifiers) + len(DIRECTIONS))
        first, second = np.split(one_hot, [len(modifiers)])
        return np.array([np.concatenate([m, d]) for m in first for d in second])

    @staticmethod
    def loss(output: Tensor, code: Tensor) -> Tensor:
        """The mean is over every output, as in the paper: 1/31 of the usual cross-entropy."""
        return -(code * output.unflatten(1, (2, -1)).log_softmax(2).flatten(1)).mean()

    @staticmethod
    def probabilities(output: Array, codes: Array) -> Array:
        return softmax(codes @ output)


class Sentence:
    """The SBERT embedding of "Move {modifier} {direction}."."""

    @staticmethod
    def codes(modifiers: Sequence[str]) -> Array:
        return embed([sentence(Phrase(m, d)) for m in modifiers for d in DIRECTIONS])

    @staticmethod
    def loss(output: Tensor, code: Tensor) -> Tensor:
        return mse_loss(output, code)

    @staticmethod
    def probabilities(output: Array, codes: Array) -> Array:
        return softmax(codes @ output / np.linalg.norm(output) / COSINE_TEMPERATURE)


def perceptron(
    *sizes: int, activation: type[nn.Module] = nn.ReLU, dropout: float = DROPOUT
) -> nn.Sequential:
    layers = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), activation(), nn.Dropout(dropout)]
    return nn.Sequential(*layers[:-2])


class Network(CurveModel):
    """Training and storage."""

    encoding: ClassVar[type[Binary] | type[Sentence]]

    def __init__(self, modifiers: Sequence[str], codes: Array) -> None:
        super().__init__(modifiers)
        self._codes = codes.astype(np.float32).reshape(len(self.phrases), -1)
        self.parts = nn.ModuleDict(self.build(codes.shape[1]))

    @abstractmethod
    def build(self, code_size: int) -> dict[str, nn.Module]: ...

    @abstractmethod
    def loss(self, noisy_curves: Tensor, curves: Tensor, codes: Tensor) -> Tensor: ...

    @abstractmethod
    def curve_to_code(self, curve: Tensor) -> tuple[Tensor, Tensor]:
        """The phrase's code, and the narrowest layer on the way to it."""

    @abstractmethod
    def code_to_curve(self, code: Tensor) -> Tensor: ...

    @classmethod
    def fit(cls: type[N], trials: Sequence[Trial], seed: int = 0, steps: int = STEPS) -> N:
        modifiers = modifiers_for(trials)
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            model = cls(modifiers, cls.encoding.codes(modifiers))
            model._train(trials, steps)
        return model

    def _train(self, trials: Sequence[Trial], steps: int) -> None:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        curves = _tensor(np.array([trial.curve.ravel() for trial in trials])).to(device)
        codes = _tensor(self._codes[[self.phrases.index(t.phrase) for t in trials]]).to(device)
        optimizer = torch.optim.Adam(self.parts.to(device).parameters(), LEARNING_RATE, fused=True)
        for _ in range(steps):
            noise = torch.empty_like(curves).uniform_(1 - INPUT_NOISE, 1 + INPUT_NOISE)
            optimizer.zero_grad()
            self.loss(curves * noise, curves, codes).backward()
            optimizer.step()
        self.parts.cpu().eval().requires_grad_(False)

    @classmethod
    def from_weights(cls: type[N], weights: Weights) -> N:
        arrays = dict(weights.arrays)
        model = cls(weights.facts["modifiers"], arrays.pop("codes"))
        model.parts.load_state_dict({name: _tensor(array) for name, array in arrays.items()})
        model.parts.eval().requires_grad_(False)
        return model

    def weights(self) -> Weights:
        arrays = {name: tensor.numpy() for name, tensor in self.parts.state_dict().items()}
        return Weights(arrays | {"codes": self._codes}, {"modifiers": self.modifiers})

    def predict_phrase(self, curve: Array) -> Prediction:
        code, latent = (t.double().numpy() for t in self.curve_to_code(_tensor(curve.ravel())))
        probabilities = self.encoding.probabilities(code, self._codes.astype(float))
        said = self.phrases[int(np.argmax(probabilities))]
        return said, probabilities.reshape(-1, len(DIRECTIONS)), latent

    def predict_curve(self, phrase: Phrase) -> Array:
        code = _tensor(self._codes[self.phrases.index(phrase)])
        return self.code_to_curve(code).double().numpy().reshape(CURVE_POINTS, 3)


def _tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


class Dmlp(Network):
    """One perceptron each way, with nothing shared."""

    def build(self, code_size: int) -> dict[str, nn.Module]:
        return {
            "to_phrase": perceptron(CURVE_SIZE, *HIDDEN, code_size, activation=nn.SiLU, dropout=0),
            "to_force": perceptron(code_size, *HIDDEN, CURVE_SIZE),
        }

    def loss(self, noisy_curves: Tensor, curves: Tensor, codes: Tensor) -> Tensor:
        phrase_loss = self.encoding.loss(self.parts.to_phrase(noisy_curves), codes)
        return phrase_loss + mse_loss(self.parts.to_force(codes), curves)

    def curve_to_code(self, curve: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.parts.to_phrase[:-1](curve)
        return self.parts.to_phrase[-1](hidden), hidden

    def code_to_curve(self, code: Tensor) -> Tensor:
        return self.parts.to_force(code)


class BinaryDmlp(Dmlp):
    encoding = Binary


class SentenceDmlp(Dmlp):
    encoding = Sentence


class Dae(Network):
    """An autoencoder for forces and one for phrases, which share a latent space."""

    def build(self, code_size: int) -> dict[str, nn.Module]:
        return {
            "force_encoder": perceptron(CURVE_SIZE, *HIDDEN, LATENT_SIZE),
            "force_decoder": perceptron(LATENT_SIZE, *HIDDEN[::-1], CURVE_SIZE),
            "phrase_encoder": perceptron(code_size, *HIDDEN, LATENT_SIZE),
            "phrase_decoder": perceptron(LATENT_SIZE, *HIDDEN[::-1], code_size),
        }

    def loss(self, noisy_curves: Tensor, curves: Tensor, codes: Tensor) -> Tensor:
        latents = self.parts.force_encoder(noisy_curves), self.parts.phrase_encoder(codes)
        return _info_nce(*latents) + sum(
            mse_loss(self.parts.force_decoder(latent), curves)
            + self.encoding.loss(self.parts.phrase_decoder(latent), codes)
            for latent in latents
        )

    def curve_to_code(self, curve: Tensor) -> tuple[Tensor, Tensor]:
        latent = self.parts.force_encoder(curve)
        return self.parts.phrase_decoder(latent), latent

    def code_to_curve(self, code: Tensor) -> Tensor:
        return self.parts.force_decoder(self.parts.phrase_encoder(code))


class BinaryDae(Dae):
    encoding = Binary


class SentenceDae(Dae):
    encoding = Sentence


def _info_nce(forces: Tensor, phrases: Tensor) -> Tensor:
    """Each trial's force and phrase should pick each other out of the batch."""
    logits = normalize(forces) @ normalize(phrases).T / CONTRAST_TEMPERATURE
    partners = torch.arange(len(logits), device=logits.device)
    return (cross_entropy(logits, partners) + cross_entropy(logits.T, partners)) / 2
