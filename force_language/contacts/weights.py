"""The contact filter's weights on disk: safetensors, with a header naming format and version."""

from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from force_language.contacts.filter import SHAPES, Weights
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path, write_atomically

FORMAT = "nonverbal_hri contact filter"
VERSION = "1"
SIGNATURE = rb'.{8}\{.*"%b"' % FORMAT.encode()
SHIPPED = Path(__file__).with_name("filter.safetensors")


def write_weights(weights: Weights, path: Path) -> None:
    write_atomically(path, safetensors.numpy.save(dict(weights), {FORMAT: VERSION}))


def load_weights(path: Path | str = "") -> Weights:
    """With no path, the shipped ones."""
    return _read(user_path(path)) if path else _shipped()


@cache
def _shipped() -> Weights:
    return _read(SHIPPED)


def _read(path: Path) -> Weights:
    try:
        with safe_open(path, framework="numpy") as file:
            version = (file.metadata() or {})[FORMAT]
            if version != VERSION:
                raise NonverbalError(
                    f"{path} has format version {version!r:.20}; this release reads {VERSION}"
                )
            weights = {name: file.get_tensor(name).astype(np.float32) for name in SHAPES}
    except OSError as error:
        raise NonverbalError(f"cannot read the filter file {path}: {error}") from None
    except (SafetensorError, KeyError, TypeError):
        raise NonverbalError(
            f"{path} is not a whole filter file; `force-language train-filter` makes one"
        ) from None
    if not all(w.shape == SHAPES[name] and np.isfinite(w).all() for name, w in weights.items()):
        raise NonverbalError(f"the filter file {path} is damaged")
    return weights
