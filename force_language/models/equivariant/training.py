# ruff: noqa: C408
"""Train the four parts together in torch.

The loss is a negative log posterior: each trial adds its errors, and each weight has a normal
prior. So the same settings serve ten pushes or ten thousand, and a rare word stays near what its
embedding suggests.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from force_language.impulse import CURVE_TIMES
from force_language.models.equivariant.measurements import in_steps, measure, outline
from force_language.models.equivariant.network import MANNER_SIZE, Network, Tensor
from force_language.trial import Trial
from force_language.vocabulary import DIRECTION_VECTORS, DIRECTIONS, Array

ITERATIONS = 100
CURVE_KNOTS = (0.15, 0.3, 0.5, 0.75, 1.0, 1.4, 2.0, 2.8, 4.0)
ADVERB_PRIOR_COUNT = 8
H = dict(
    ce=0.3,
    cross=10.0,
    own=10.0,
    quirk=0.6,
    meaning=0.6,
    person=0.6,
    spread=0.15,
    lean=0.05,
    curve=1.0,
    floor=0.02,
    enc=0.3,
    outline=1.0,
    ridge=0.005,
    pair=0.5,
)


@dataclass(frozen=True, eq=False)
class Batch:
    """Every trial, a row each, but for `meanings`, which has a row for each modifier."""

    sizes: Tensor
    impulses: Tensor
    outlines: Tensor
    curves: Tensor
    modifier: Tensor
    direction: Tensor
    person: Tensor
    meanings: Tensor


def train(trials: Sequence[Trial], modifiers: Sequence[str], meanings: Array) -> dict[str, Array]:
    """The network's weights. `modifiers` starts with no modifier. Nothing here is random."""
    basis = np.linalg.qr(np.minimum(CURVE_TIMES[:, None], CURVE_KNOTS))[0]
    batch = _batch(trials, modifiers, meanings, basis)
    fixed, priors = _constants(batch), _priors(batch)
    # Steps are taken in prior standard deviations, which puts all weights on one scale.
    scores = {
        name: torch.zeros_like(mean, requires_grad=True) for name, (mean, _) in priors.items()
    }
    optimiser = torch.optim.LBFGS(
        scores.values(), max_iter=ITERATIONS, history_size=20, line_search_fn="strong_wolfe"
    )

    def network() -> Network:
        w = fixed | {name: mean + sd * scores[name] for name, (mean, sd) in priors.items()}
        w["sizes_to_manner"] = w["whitening"] @ w["mixing"]
        people = w["people"]
        w["between_people"] = people.T @ people / max(len(people) - 1, 1) + H["floor"] * torch.eye(
            MANNER_SIZE
        )
        return Network(torch, w)

    def step() -> Tensor:
        optimiser.zero_grad()
        loss = (
            _loss(network(), batch)
            + torch.cat([s.ravel() for s in scores.values()]).square().sum() / 2
        )
        loss.backward()
        return loss

    optimiser.step(step)
    trained = network()
    weights = {name: value.detach().numpy() for name, value in trained.w.items()}
    centres = trained.encode_modifier(batch.meanings, trained.w["quirks"]).detach().numpy()
    return weights | {"basis": basis, "centres": centres}


def _loss(net: Network, batch: Batch) -> Tensor:
    w, units = net.w, torch.tensor(DIRECTION_VECTORS)
    centres = net.encode_modifier(batch.meanings, w["quirks"])
    words = net.words(centres, w["between_people"])
    felt = net.encode_force(batch.sizes, batch.impulses)
    # Who pushed is known here, so no word takes on the habits of those who happened to get it.
    told = net.encode_phrase(
        centres[batch.modifier] + w["people"][batch.person], units[batch.direction]
    )

    group = w["has_adverb"][batch.modifier]
    gap = (torch.linalg.inv(w["spread"])[group] @ (felt.manner - told.manner)[..., None]).squeeze(
        -1
    )
    # The determinants keep the encoder from meeting the phrases by shrinking everything to a point.
    volume = torch.linalg.slogdet(w["spread"])[1][group] - torch.linalg.slogdet(w["mixing"])[1]
    alignment = (net.surprise(gap.square().sum(-1)) + volume).sum()

    def misnamed(log_probabilities: Tensor, right: Tensor) -> Tensor:
        return torch.nn.functional.nll_loss(log_probabilities, right, reduction="sum")

    phrase = (
        misnamed(net.decode_direction(felt.direction, units), batch.direction)
        + H["ce"] * misnamed(net.decode_modifier(felt.manner, words), batch.modifier)
        + H["ce"] * misnamed(net.decode_modifier(centres, words), torch.arange(len(centres)))
    )
    power = batch.curves.square().sum((1, 2)).mean() + 1e-9
    force = sum(
        k * (net.decode_impulse(latent) - batch.curves).square().sum() / power
        + H["outline"] * (net.decode_outline(latent.manner) - batch.outlines).square().sum()
        for k, latent in ((H["own"], felt), (H["cross"], told))
    )
    return alignment + phrase + force


def _batch(
    trials: Sequence[Trial], modifiers: Sequence[str], meanings: Array, basis: Array
) -> Batch:
    steps = [in_steps(trial.force, trial.rate_hz) for trial in trials]
    measured = [measure(force) for force in steps]
    columns = {
        "sizes": [m.sizes for m in measured],
        "impulses": [m.impulses for m in measured],
        "outlines": [outline(force) for force in steps],
        "curves": [trial.curve.T @ basis for trial in trials],
        "modifier": [modifiers.index(trial.phrase.modifier) for trial in trials],
        "direction": [DIRECTIONS.index(trial.phrase.direction) for trial in trials],
        "person": np.unique([trial.participant for trial in trials], return_inverse=True)[1],
        "meanings": meanings,
    }
    return Batch(**{name: torch.tensor(np.array(rows)) for name, rows in columns.items()})


def _constants(batch: Batch) -> dict[str, Tensor]:
    counts = torch.bincount(batch.modifier, minlength=len(batch.meanings)).double()
    bare = (counts[:1] + 1) / (counts.sum() + 2)
    adverbs = counts[1:] + ADVERB_PRIOR_COUNT
    means = torch.zeros(len(counts), MANNER_SIZE).double().index_add(0, batch.modifier, batch.sizes)
    within = batch.sizes - (means / counts[:, None])[batch.modifier]
    scatter = (within.T @ within + 0.1 * torch.eye(MANNER_SIZE)) / (len(within) + 1)
    return {
        "mean_sizes": batch.sizes.mean(0),
        "whitening": torch.linalg.inv(torch.linalg.cholesky(scatter)).T,
        "log_prior": torch.cat([bare, (1 - bare) * adverbs / adverbs.sum()]).log(),
        "has_adverb": (torch.arange(len(counts)) > 0).long(),
    }


def _priors(batch: Batch) -> dict[str, tuple[Tensor, Tensor | float]]:
    """Each trained weight's prior mean, where it also starts, and standard deviation."""

    def zeros(*shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float64)

    size, eye = MANNER_SIZE, torch.eye(MANNER_SIZE).double()
    along = torch.einsum(
        "nak,na->nk", batch.curves, torch.tensor(DIRECTION_VECTORS)[batch.direction]
    )
    curve = along.mean(0)
    scale = float(curve.norm())
    return {
        "mixing": (eye, H["enc"]),
        "emphasis": (zeros(), 0.5),
        "plain_manner": (zeros(size), 0.5),
        "meaning_to_manner": (zeros(3, size), H["meaning"]),
        "quirks": (zeros(len(batch.meanings), size), H["quirk"]),
        "people": (zeros(int(batch.person.max()) + 1, size), H["person"]),
        "diagonal_manner": (zeros(size), H["pair"]),
        "lean": (zeros(3, 3), H["lean"]),
        "sag": (zeros(3), H["lean"]),
        "spread": (torch.stack([eye, eye]), H["spread"]),
        "log_sharpness": (zeros() + 3.5, 0.5),
        "diagonal_bias": (zeros(), 0.05),
        "mean_curve": (curve, 0.1 * scale),
        "manner_to_curve": (zeros(size, len(curve)), 0.2 * scale * H["curve"]),
        "manner_to_gain": (zeros(size, 1), 0.1),
        "mean_outline": (batch.outlines.mean(0), 0.1),
        "manner_to_outline": (zeros(size, 3), 0.2),
    }
