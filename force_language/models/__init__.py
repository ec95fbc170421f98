"""Models that translate between forces and phrases. A new one needs a line in `registry`."""

from force_language.models.file import read_model, write_model
from force_language.models.protocol import PROFILE_RATE_HZ, Model, Weights
from force_language.models.registry import DEFAULT_MODEL, MODELS, model_class

__all__ = [
    "DEFAULT_MODEL",
    "MODELS",
    "PROFILE_RATE_HZ",
    "Model",
    "Weights",
    "model_class",
    "read_model",
    "write_model",
]
