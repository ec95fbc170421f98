"""The two encoders and two decoders, written once for torch in training and NumPy on a robot.

The latent is a direction, a vector that turns with the force, and a manner, which does not.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

Tensor = Any
"""A torch tensor or a NumPy array. Leading axes are a batch."""

MANNER_SIZE = 5
# Of the Student's t by which pushes scatter about their word's manner.
DEGREES_OF_FREEDOM = 8.0


@dataclass(frozen=True, eq=False)
class Latent:
    direction: Tensor
    manner: Tensor


@dataclass(frozen=True, eq=False)
class ModifierClasses:
    """Each modifier: its manner, how pushes scatter about it, and how often it is meant."""

    centre: Tensor
    precision: Tensor
    log_weight: Tensor


@dataclass(frozen=True, eq=False)
class Network:
    xp: ModuleType
    """`torch` or `numpy`."""
    w: Mapping[str, Tensor]

    def encode_force(self, sizes: Tensor, impulses: Tensor) -> Latent:
        """Vectors are only scaled and added, which is what makes the direction turn exactly."""
        w = self.w
        direction = impulses[..., 0, :] + w["emphasis"] * impulses[..., 1, :]
        length = self.xp.sqrt((direction**2).sum(-1)[..., None] + 1e-12)
        return Latent(direction / length, (sizes - w["mean_sizes"]) @ w["sizes_to_manner"])

    def encode_modifier(self, meaning: Tensor, residual: Tensor) -> Tensor:
        """What its embedding suggests, plus what its own pushes added: nothing for a new word."""
        return self.w["plain_manner"] + meaning @ self.w["meaning_to_manner"] + residual

    def encode_phrase(self, manner: Tensor, unit: Tensor) -> Latent:
        """The mean latent of people's pushes: they lean off the axis, and go further on two."""
        w = self.w
        diagonal = (abs(unit).sum(-1)[..., None] - 1) / (2**0.5 - 1) - 0.5
        return Latent(unit + unit @ w["lean"] + w["sag"], manner + diagonal * w["diagonal_manner"])

    def decode_impulse(self, latent: Latent) -> Tensor:
        """(..., 3, k): the impulse curve on each axis, as weights of the k basis curves."""
        # Bounded, so that a new word far from all known ones still gives a human push.
        manner = self.xp.tanh(latent.manner / 2)
        curve = self.w["mean_curve"] + manner @ self.w["manner_to_curve"]
        return latent.direction[..., :, None] * curve[..., None, :]

    def decode_outline(self, manner: Tensor) -> Tensor:
        """The `measurements.outline` of one typical push, which the mean curve blurs away."""
        return self.w["mean_outline"] + manner @ self.w["manner_to_outline"]

    def decode_direction(self, direction: Tensor, units: Tensor) -> Tensor:
        """Log probabilities. All six axes are treated alike, and so are all twelve diagonals."""
        w = self.w
        closeness = direction @ units.T + w["diagonal_bias"] * abs(units).sum(-1)
        return self._normalised(self.xp.exp(w["log_sharpness"]) * closeness)

    def decode_modifier(self, manner: Tensor, words: ModifierClasses) -> Tensor:
        """Log probabilities, from the manner alone."""
        gap = manner[..., None, :] - words.centre
        distance = self.xp.einsum("...wi,wij,...wj->...w", gap, words.precision, gap)
        return self._normalised(words.log_weight - self.student_nll(distance))

    def choose_modifier(self, probabilities: Tensor) -> Tensor:
        """Near-synonyms split their probability, so take the word nearest in meaning to all."""
        return (probabilities @ self.w["similarity"]).argmax(-1)

    def words(self, centre: Tensor, unexplained: Tensor) -> ModifierClasses:
        """`unexplained` is the covariance that not knowing the person adds to every word's."""
        xp, w = self.xp, self.w
        spread = w["spread"][w["has_adverb"]]
        covariance = spread @ xp.swapaxes(spread, -1, -2) + unexplained
        log_weight = w["log_prior"] - xp.linalg.slogdet(covariance)[1] / 2
        return ModifierClasses(centre, xp.linalg.inv(covariance), log_weight)

    def student_nll(self, squared_distance: Tensor) -> Tensor:
        exponent = (DEGREES_OF_FREEDOM + MANNER_SIZE) / 2
        return exponent * self.xp.log1p(squared_distance / DEGREES_OF_FREEDOM)

    def _normalised(self, logits: Tensor) -> Tensor:
        shifted = logits - self.xp.amax(logits, -1)[..., None]
        return shifted - self.xp.log(self.xp.exp(shifted).sum(-1))[..., None]


def smooth_labels(probabilities: Tensor, share: Tensor) -> Tensor:
    """Label smoothing: that share is spread evenly over all choices."""
    return (1 - share) * probabilities + share / probabilities.shape[-1]


def smooth_adverbs(modifiers: Tensor, share: Tensor) -> Tensor:
    """Label smoothing among the adverbs alone. The first choice, no adverb, is left as it is."""
    plain = modifiers[..., :1]
    mixed = (1 - share) * modifiers + share * (1 - plain) / (modifiers.shape[-1] - 1)
    mixed[..., :1] = plain
    return mixed
