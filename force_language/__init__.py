"""Pushes become phrases, and phrases become forces."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from force_language.models.description import Description
    from force_language.models.translator import Translator, load_model
    from force_language.motion.profile import ForceProfile, Limits

__all__ = ["Description", "ForceProfile", "Limits", "Translator", "load_model"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command's `--help` does not wait for the model's code."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.models.translator:{name}")
