"""What training minimises: a negative log posterior.

Each trial adds its errors, and each weight has a normal prior. So the same settings serve ten
pushes or ten thousand, and a rare word stays near what its embedding suggests.
"""

from dataclasses import replace

import torch
from torch.nn.functional import nll_loss

from force_language.models.equivariant.batch import Batch
from force_language.models.equivariant.network import MANNER_SIZE, Latent, Network, Tensor
from force_language.vocabulary import DIRECTION_VECTORS

AIM_WEIGHT, MODIFIER_WEIGHT, CURVE_WEIGHT = 20.0, 0.5, 20.0
# Pushes credited to every adverb, so that one with none may still be named.
ADVERB_PRIOR_COUNT = 8
PERSON_SD, LEAST_BETWEEN_PEOPLE = 0.6, 0.02
UNITS = torch.tensor(DIRECTION_VECTORS)
EYE = torch.eye(MANNER_SIZE, dtype=torch.float64)


def loss(net: Network, batch: Batch) -> Tensor:
    """All four paths, from either encoder to either decoder, and the gap between the latents."""
    centres, units = net.w["centres"], UNITS[batch.direction]
    felt = net.encode_force(batch.sizes, batch.impulses)
    told = net.encode_phrase(centres[batch.modifier], units)
    # A word with no pushes is never the answer here, and must not be driven away for that.
    seen = torch.bincount(batch.modifier, minlength=len(centres)) > 0
    words = net.words(centres, net.w["between_people"])
    words = replace(words, log_weight=torch.where(seen, words.log_weight, -1e3))

    naming = -net.decode_modifier(centres, words).diagonal()[seen].sum() + nll_loss(
        net.decode_modifier(felt.manner, words), batch.modifier, reduction="sum"
    )
    return (
        _misalignment(net, batch, felt, told)
        + nll_loss(net.decode_direction(felt.direction, UNITS), batch.direction, reduction="sum")
        + MODIFIER_WEIGHT * naming
        + _force_error(net, batch, felt)
        + _force_error(net, batch, told)
    )


def _misalignment(net: Network, batch: Batch, felt: Latent, told: Latent) -> Tensor:
    w, kind = net.w, net.w["has_adverb"][batch.modifier]
    # Who pushed is known here, so no word takes on the habits of those who happened to get it.
    gap = felt.manner - told.manner - w["people"][batch.person]
    scaled = torch.einsum("nij,nj->ni", torch.linalg.inv(w["spread"])[kind], gap)
    # The determinants keep the encoder from meeting every word by shrinking all pushes to a point.
    volume = torch.slogdet(w["spread"])[1][kind] - torch.slogdet(w["mixing"])[1]
    aim = 1 - torch.cosine_similarity(felt.direction, told.direction)
    return (net.surprise(scaled.square().sum(-1)) + volume + AIM_WEIGHT * aim).sum()


def _force_error(net: Network, batch: Batch, latent: Latent) -> Tensor:
    power = batch.curves.square().sum((1, 2)).mean() + 1e-9
    curve = (net.decode_impulse(latent) - batch.curves).square().sum() / power
    return (
        CURVE_WEIGHT * curve + (net.decode_outline(latent.manner) - batch.outlines).square().sum()
    )


def network_of(weights: dict[str, Tensor]) -> Network:
    """The network for these constants and trained weights, with what follows from them."""
    people = weights["people"]
    centres = Network(torch, weights).encode_modifier(weights["meanings"], weights["quirks"])
    # One or two people cannot show how people differ, so the prior stands in until there are more.
    unseen = max(LEAST_BETWEEN_PEOPLE, (PERSON_SD / len(people)) ** 2)
    derived = {
        "centres": centres,
        "sizes_to_manner": weights["whitening"] @ weights["mixing"],
        "between_people": people.T @ people / max(len(people) - 1, 1) + unseen * EYE,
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
        "quirks": (_zeros(modifiers, MANNER_SIZE), 0.6),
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
