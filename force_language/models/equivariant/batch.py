"""Trials as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from force_language.models.equivariant.measurements import in_steps, measure, outline
from force_language.models.equivariant.network import Tensor
from force_language.models.trial import CURVE_TIMES, Trial
from force_language.vocabulary import DIRECTIONS

CURVE_KNOTS = (0.15, 0.3, 0.5, 0.75, 1.0, 1.4, 2.0, 2.8, 4.0)
# Orthonormal, so that the squared error of a curve's weights is that of the curve.
CURVE_BASIS = np.linalg.qr(np.minimum(CURVE_TIMES[:, None], CURVE_KNOTS))[0]


@dataclass(frozen=True, eq=False)
class Batch:
    """A row for each trial. The last three are indices."""

    sizes: Tensor
    impulses: Tensor
    outlines: Tensor
    curves: Tensor
    modifier: Tensor
    direction: Tensor
    person: Tensor

    @classmethod
    def of(cls, trials: Sequence[Trial], modifiers: Sequence[str]) -> "Batch":
        steps = [in_steps(trial.force, trial.rate_hz) for trial in trials]
        measured = [measure(force) for force in steps]
        columns = {
            "sizes": [each.sizes for each in measured],
            "impulses": [each.impulses for each in measured],
            "outlines": [outline(force) for force in steps],
            "curves": [trial.curve.T @ CURVE_BASIS for trial in trials],
            "modifier": [modifiers.index(trial.phrase.modifier) for trial in trials],
            "direction": [DIRECTIONS.index(trial.phrase.direction) for trial in trials],
            "person": np.unique([trial.participant for trial in trials], return_inverse=True)[1],
        }
        return cls(**{name: torch.tensor(np.array(rows)) for name, rows in columns.items()})

    def where(self, chosen: Tensor) -> "Batch":
        columns = {name: column[chosen] for name, column in vars(self).items()}
        return Batch(**columns | {"person": columns["person"].unique(return_inverse=True)[1]})
