"""Training the default model in torch, by minimising a negative log posterior.

Each trial adds its errors, and each weight has a normal prior. So the same settings serve ten
pushes or ten thousand, and a rare word stays near what its embedding suggests.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn.functional import nll_loss

from force_language.models.equivariant.measurements import in_steps, measure, outline
from force_language.models.equivariant.network import (
    MANNER_SIZE,
    Latent,
    Network,
    Tensor,
    smooth_adverbs,
    smooth_labels,
)
from force_language.models.trial import CURVE_TIMES, Trial
from force_language.vocabulary import DIRECTION_VECTORS, DIRECTIONS
from nonverbal_common.arrays import Array

CURVE_KNOTS = (0.15, 0.3, 0.5, 0.75, 1.0, 1.4, 2.0, 2.8, 4.0)
# Orthonormal, so that the squared error of a curve's weights is that of the curve.
CURVE_BASIS = np.linalg.qr(np.minimum(CURVE_TIMES[:, None], CURVE_KNOTS))[0]
ITERATIONS = 300
MIN_PEOPLE, INNER_FOLDS, INNER_ITERATIONS = 3, 8, 30
ONLY_FOR_TRAINING = ("whitening", "mixing", "residuals", "people")
DIRECTION_WEIGHT, MODIFIER_WEIGHT, CURVE_WEIGHT = 20.0, 0.5, 20.0
# Pushes credited to every adverb, so that one with none may still be named.
ADVERB_PRIOR_COUNT = 8
PERSON_SD, MIN_BETWEEN_PEOPLE = 0.6, 0.02
UNITS = torch.tensor(DIRECTION_VECTORS)
EYE = torch.eye(MANNER_SIZE, dtype=torch.float64)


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


@contextmanager
def _one_thread() -> Iterator[None]:
    """The tensors are small: more threads gain nothing, and on a busy computer they lose much."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def train(
    trials: Sequence[Trial], modifiers: Sequence[str], language: Mapping[str, Array]
) -> dict[str, Array]:
    """The network's weights, those of `language` among them. Nothing here is random.

    `modifiers` starts with no modifier, and each array of `language` has a row for each.
    """
    batch = Batch.of(trials, modifiers)
    given = {name: torch.tensor(array) for name, array in language.items()}
    weights = {**_optimised(batch, given, ITERATIONS).w, **_calibrate_confidence(batch, given)}
    kept = {name: w.numpy() for name, w in weights.items() if name not in ONLY_FOR_TRAINING}
    return kept | {"basis": CURVE_BASIS}


def _optimised(batch: Batch, given: dict[str, Tensor], iterations: int) -> Network:
    modifiers = len(given["meanings"])
    fixed, prior = given | constants(batch, modifiers), priors(batch, modifiers)
    # Each weight is its prior mean plus so many standard deviations, which puts all on one scale.
    sizes = [mean.numel() for mean, _ in prior.values()]
    deviations = torch.zeros(sum(sizes), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [deviations], max_iter=iterations, history_size=20, line_search_fn="strong_wolfe"
    )

    def network() -> Network:
        parts = zip(prior.items(), deviations.split(sizes), strict=True)
        return network_of(fixed | {name: m + sd * d.view(m.shape) for (name, (m, sd)), d in parts})

    def step() -> Tensor:
        optimiser.zero_grad()
        total = loss(network(), batch) + deviations.square().sum() / 2
        total.backward()
        return total

    optimiser.step(step)
    with torch.no_grad():
        return network()


def _calibrate_confidence(batch: Batch, given: dict[str, Tensor]) -> dict[str, Tensor]:
    """How far to lower the modifier's confidence, found on people who are left out of training.

    Each share is the one that best tells when the chosen word is right. A data set of too few
    people leaves out pushes instead.
    """
    shares = torch.linspace(0.01, 0.99, 99, dtype=torch.float64)
    smoothings = {"lapse": smooth_labels, "confusion": smooth_adverbs}
    # A prior of one right and one wrong answer, which matters only for a tiny data set.
    fits = {name: (shares * (1 - shares)).log() for name in smoothings}
    by_person = batch.person.max() + 1 >= MIN_PEOPLE
    fold = (batch.person if by_person else torch.arange(len(batch.person))) % INNER_FOLDS
    for left_out in fold.unique() if len(fold) > 1 else ():
        net = _optimised(batch.where(fold != left_out), given, INNER_ITERATIONS)
        test = batch.where(fold == left_out)
        words = net.words(net.w["centres"], net.w["between_people"])
        raw = net.decode_modifier(net.encode_force(test.sizes, test.impulses).manner, words).exp()
        said = net.choose_modifier(raw)
        for name, smooth in smoothings.items():
            stated = smooth(raw, shares[:, None, None])[:, torch.arange(len(said)), said]
            fits[name] += torch.where(said == test.modifier, stated, 1 - stated).log().sum(1)
    return {name: shares[fit.argmax()] for name, fit in fits.items()}


def loss(net: Network, batch: Batch) -> Tensor:
    """All four paths, from either encoder to either decoder, and the gap between the latents."""
    centres, units = net.w["centres"], UNITS[batch.direction]
    z_force = net.encode_force(batch.sizes, batch.impulses)
    z_text = net.encode_phrase(centres[batch.modifier], units)
    # Words with no pushes are masked, or the loss would push them away from all the data.
    seen = torch.bincount(batch.modifier, minlength=len(centres)) > 0
    words = net.words(centres, net.w["between_people"])
    words = replace(words, log_weight=torch.where(seen, words.log_weight, -1e3))

    naming = -net.decode_modifier(centres, words).diagonal()[seen].sum() + nll_loss(
        net.decode_modifier(z_force.manner, words), batch.modifier, reduction="sum"
    )
    return (
        _misalignment(net, batch, z_force, z_text)
        + nll_loss(net.decode_direction(z_force.direction, UNITS), batch.direction, reduction="sum")
        + MODIFIER_WEIGHT * naming
        + _force_error(net, batch, z_force)
        + _force_error(net, batch, z_text)
    )


def _misalignment(net: Network, batch: Batch, z_force: Latent, z_text: Latent) -> Tensor:
    w, kind = net.w, net.w["has_adverb"][batch.modifier]
    # Who pushed is known here, so no word takes on the habits of those who happened to get it.
    gap = z_force.manner - z_text.manner - w["people"][batch.person]
    scaled = torch.einsum("nij,nj->ni", torch.linalg.inv(w["spread"])[kind], gap)
    # Without the log determinants, the encoder would map all pushes to a point.
    volume = torch.slogdet(w["spread"])[1][kind] - torch.slogdet(w["mixing"])[1]
    aim = 1 - torch.cosine_similarity(z_force.direction, z_text.direction)
    return (net.student_nll(scaled.square().sum(-1)) + volume + DIRECTION_WEIGHT * aim).sum()


def _force_error(net: Network, batch: Batch, latent: Latent) -> Tensor:
    power = batch.curves.square().sum((1, 2)).mean() + 1e-9
    curve = (net.decode_impulse(latent) - batch.curves).square().sum() / power
    return (
        CURVE_WEIGHT * curve + (net.decode_outline(latent.manner) - batch.outlines).square().sum()
    )


def network_of(weights: dict[str, Tensor]) -> Network:
    """The network for these constants and trained weights, with what follows from them."""
    people = weights["people"]
    centres = Network(torch, weights).encode_modifier(weights["meanings"], weights["residuals"])
    # One or two people cannot show how people differ, so the prior stands in until there are more.
    floor = max(MIN_BETWEEN_PEOPLE, (PERSON_SD / len(people)) ** 2)
    derived = {
        "centres": centres,
        "sizes_to_manner": weights["whitening"] @ weights["mixing"],
        "between_people": people.T @ people / max(len(people) - 1, 1) + floor * EYE,
    }
    return Network(torch, weights | derived)


def constants(batch: Batch, modifiers: int) -> dict[str, Tensor]:
    """What is counted and not trained."""
    counts = torch.bincount(batch.modifier, minlength=modifiers).double()
    plain, adverbs = (counts[:1] + 1) / (counts.sum() + 2), counts[1:] + ADVERB_PRIOR_COUNT
    sums = _zeros(len(counts), MANNER_SIZE).index_add(0, batch.modifier, batch.sizes)
    within = batch.sizes - (sums / counts[:, None])[batch.modifier]
    scatter = (within.T @ within + 0.1 * EYE) / (len(within) + 1)
    return {
        "has_adverb": (torch.arange(len(counts)) > 0).long(),
        "log_prior": torch.cat([plain, (1 - plain) * adverbs / adverbs.sum()]).log(),
        "mean_sizes": batch.sizes.mean(0),
        "whitening": torch.linalg.inv(torch.linalg.cholesky(scatter)).T,
    }


def priors(batch: Batch, modifiers: int) -> dict[str, tuple[Tensor, float]]:
    """Each trained weight's prior mean, where it also starts, and standard deviation.

    A manner's unit is the scatter of pushes for one word.
    """
    curve = torch.einsum("nak,na->k", batch.curves, UNITS[batch.direction]) / len(batch.curves)
    return {
        "mixing": (EYE, 0.3),
        "emphasis": (_zeros(), 0.5),
        "plain_manner": (_zeros(MANNER_SIZE), 0.5),
        "meaning_to_manner": (_zeros(3, MANNER_SIZE), 0.6),
        "residuals": (_zeros(modifiers, MANNER_SIZE), 0.6),
        "people": (_zeros(int(batch.person.max()) + 1, MANNER_SIZE), PERSON_SD),
        "diagonal_manner": (_zeros(MANNER_SIZE), 0.5),
        "lean": (_zeros(3, 3), 0.05),
        "sag": (_zeros(3), 0.05),
        "spread": (torch.stack([EYE, EYE]), 0.15),
        "log_sharpness": (_zeros() + 3.5, 0.5),
        "diagonal_bias": (_zeros(), 0.05),
        "mean_curve": (curve, 0.1 * float(curve.norm())),
        "manner_to_curve": (_zeros(MANNER_SIZE, len(curve)), 0.2 * float(curve.norm())),
        "mean_outline": (batch.outlines.mean(0), 0.1),
        "manner_to_outline": (_zeros(MANNER_SIZE, 3), 0.2),
    }


def _zeros(*shape: int) -> Tensor:
    return torch.zeros(shape, dtype=torch.float64)
