"""DMLP: one perceptron each way, with nothing shared."""

from torch import Tensor, nn
from torch.nn.functional import mse_loss

from force_language.models.paper.encodings import Binary, Sentence
from force_language.models.paper.network import CURVE_SIZE, HIDDEN, Network, perceptron


class Dmlp(Network):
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
