"""DAE: an autoencoder for forces and one for phrases, which share a latent space."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, normalize

from force_language.models.paper.encodings import Binary, Sentence
from force_language.models.paper.network import CURVE_SIZE, HIDDEN, Network, perceptron

LATENT_SIZE = 16
CONTRAST_TEMPERATURE = 0.1


class Dae(Network):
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
