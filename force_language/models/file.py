"""Model files: safetensors, with one JSON header that names the format, version and model."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from force_language.models.protocol import Model, Weights
from force_language.models.registry import model_class, name_of
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically

FORMAT = "nonverbal_hri force model"
VERSION = 1
SIGNATURE = rb'.{8}\{.*"%b"' % FORMAT.encode()
MAX_MODEL_BYTES = 200_000_000


def write_model(model: Model, path: Path) -> None:
    weights = model.weights()
    arrays = {name: np.array(array, order="C") for name, array in weights.arrays.items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise NonverbalError(f"training gave weights that are not finite; {path} was not written")
    header = {
        "version": VERSION,
        "model": name_of(model),
        "facts": weights.facts,
        "crc32": _checksum(weights),
    }
    write_atomically(path, safetensors.numpy.save(arrays, {FORMAT: json.dumps(header)}))


def read_model(path: Path) -> Model:
    header, arrays = _contents(path)
    if (version := header.get("version")) != VERSION:
        raise NonverbalError(
            f"{path} has format version {version!r:.20}; this release reads version {VERSION}."
            " Upgrade nonverbal_hri to open it"
        )
    try:
        weights = Weights(arrays, header["facts"])
        if header["crc32"] != _checksum(weights):
            raise NonverbalError("it is damaged, as its checksum shows")
        return model_class(header["model"]).from_weights(weights)
    except NonverbalError as error:
        raise NonverbalError(f"cannot use the model file {path}: {error}") from None
    except (LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise NonverbalError(
            f"cannot use the model file {path}: its contents do not fit its model ({error!r:.100})"
        ) from error


def _contents(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    # Unlike `Path.is_file`, this does not raise for a locked folder or an overlong name.
    if not os.path.isfile(path):  # noqa: PTH113
        raise NonverbalError(f"there is no model file {path}; `force-language train` makes one")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise NonverbalError(f"{path} is larger than the limit of {MAX_MODEL_BYTES:,} bytes")
    try:
        with safe_open(path, framework="numpy") as file:
            header = dict(json.loads((file.metadata() or {})[FORMAT]))
            return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise NonverbalError(f"cannot read {path}: {error}") from None
    except SafetensorError:
        raise NonverbalError(f"{path} is not a {FORMAT} file, or is cut short") from None
    except (KeyError, ValueError, TypeError, RecursionError):
        raise NonverbalError(f"{path} holds tensors, but is not a {FORMAT} file") from None


def _checksum(weights: Weights) -> int:
    checksum = zlib.crc32(json.dumps(weights.facts).encode())
    for name in sorted(weights.arrays):
        checksum = zlib.crc32(weights.arrays[name].tobytes(), checksum)
    return checksum
