"""Training and storage, which the paper's four networks share."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from force_language.models.paper.base import CurveModel, Reading, modifiers_for
from force_language.models.paper.encodings import Binary, Sentence
from force_language.models.protocol import Weights
from force_language.models.trial import CURVE_POINTS, Trial
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.arrays import Array

CURVE_SIZE = CURVE_POINTS * 3
HIDDEN = (512, 128)
STEPS = 1024
LEARNING_RATE = 0.001
DROPOUT = 0.1
INPUT_NOISE = 0.05

N = TypeVar("N", bound="Network")


def perceptron(
    *sizes: int, activation: type[nn.Module] = nn.ReLU, dropout: float = DROPOUT
) -> nn.Sequential:
    layers = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), activation(), nn.Dropout(dropout)]
    return nn.Sequential(*layers[:-2])


class Network(CurveModel):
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

    def read(self, curve: Array) -> Reading:
        code, latent = (t.double().numpy() for t in self.curve_to_code(_tensor(curve.ravel())))
        chances = self.encoding.chances(code, self._codes.astype(float))
        said = self.phrases[int(np.argmax(chances))]
        return Reading(said, chances.reshape(-1, len(DIRECTIONS)), latent)

    def draw(self, phrase: Phrase) -> Array:
        code = _tensor(self._codes[self.phrases.index(phrase)])
        return self.code_to_curve(code).double().numpy().reshape(CURVE_POINTS, 3)


def _tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)
