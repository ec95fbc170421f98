"""Reads a pickle of plain data and arrays, and nothing else.

No name in the pickle is ever imported. NumPy's own constructors are not called either, since they
can be talked into reading memory: stand-ins note the bytes, and `frombuffer` reads them.
"""

import io
import pickle
import pickletools
from typing import Any

import numpy as np

from nonverbal_common.errors import NonverbalError

MAX_OPERATIONS = 2_000_000


def load_plain_dict(content: bytes) -> dict[Any, Any]:
    """The pickled dict, with its NumPy values as arrays and its NumPy scalars as plain ones."""
    try:
        _check_sizes(content)
        loaded = _PlainUnpickler(io.BytesIO(content)).load()
        if not isinstance(loaded, dict):
            raise NonverbalError("it does not hold a dict")
        return {k: v.value if isinstance(v, _Array) else v for k, v in loaded.items()}
    except NonverbalError:
        raise
    except Exception as error:  # unpickling damaged bytes may raise anything
        raise NonverbalError(
            f"it is damaged, or not a pickle of plain data ({error!s:.80})"
        ) from None


def _check_sizes(content: bytes) -> None:
    """The unpickler allocates whatever a length or an index claims; `genops` only reads."""
    for count, (operation, argument, _) in enumerate(pickletools.genops(content)):
        if count > MAX_OPERATIONS or ("PUT" in operation.name and int(argument or 0) > count):
            raise NonverbalError(f"it holds more than the limit of {MAX_OPERATIONS:,} values")


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        if code[0] not in "biufU":
            raise NonverbalError(f"it holds an array of type {code!r:.20}, not of numbers or text")
        self.value = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.value = self.value.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: object) -> None:
        self.value: Any = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        self.value = _from_buffer(data, dtype, shape, "F" if fortran else "C").value


def _from_buffer(data: bytes, dtype: _Dtype, shape: Any, order: Any, axes: Any = None) -> _Array:
    array, flat = _Array(), np.frombuffer(data, dtype.value)
    array.value = flat.reshape(shape).transpose(axes) if axes else flat.reshape(shape, order=order)
    return array


def _scalar(dtype: _Dtype, data: bytes = b"") -> Any:
    return np.frombuffer(data, dtype.value).item() if dtype.value.itemsize else ""


STAND_INS = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
    # How protocols 0 to 2 write bytes.
    "_codecs.encode": lambda text, _: text.encode("latin-1"),
    "__builtin__.bytes": lambda: b"",
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}"
        if stand_in := STAND_INS.get(wanted.replace("numpy._core.", "numpy.core.")):
            return stand_in
        raise NonverbalError(f"it asks for {wanted!r:.80}; only plain data and arrays are read")
