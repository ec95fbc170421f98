"""SBERT embeddings. Common words ship as a table; only a rarer one loads the language model.

`python -m force_language.language.embeddings` rebuilds the table.
"""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import safe_open

from force_language.language.adverbs import COMMON_ADVERBS
from force_language.vocabulary import DIRECTIONS, MODIFIERS, NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically

LANGUAGE_MODEL = "sentence-transformers/all-mpnet-base-v2"
DOWNLOAD = f"hf download {LANGUAGE_MODEL} --include '*.json' --include '*.safetensors'"
TABLE = Path(__file__).with_name("embeddings.safetensors")


def embed(texts: Sequence[str]) -> Array:
    """(n, 768) unit vectors. The empty string, which stands for no modifier, has one too."""
    rows, table = _shipped()
    vectors = np.array([table[rows[t]] if t in rows else _embed_rare(t) for t in texts], float)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def is_shipped(text: str) -> bool:
    """Whether `embed` has this text without the language model."""
    return text in _shipped()[0]


def sentence(phrase: Phrase) -> str:
    """The paper's wording of a phrase for the language model."""
    return f"Move {phrase}."


@cache
def _shipped() -> tuple[dict[str, int], Any]:
    with safe_open(TABLE, framework="numpy") as file:
        texts = json.loads(file.metadata()["texts"])
        return {text: row for row, text in enumerate(texts)}, file.get_tensor("vectors")


@lru_cache(maxsize=4096)
def _embed_rare(text: str) -> Any:
    try:
        return language_model().encode(text, show_progress_bar=False)
    except (ImportError, OSError) as error:
        raise NonverbalError(
            f"{text!r} is not among the shipped words, and the language model is not on this"
            " computer. Use a more common adverb, or install the `train` extra and fetch the"
            f" model (440 MB) once: {DOWNLOAD}"
        ) from error


@cache
def language_model() -> Any:
    """Never downloads: a word that someone typed must not leave a robot waiting on the network."""
    from huggingface_hub import hf_hub_download

    # Fails at once where the model is absent, before the seconds that importing torch takes.
    weights = hf_hub_download(LANGUAGE_MODEL, "model.safetensors", local_files_only=True)

    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    return SentenceTransformer(str(Path(weights).parent), device="cpu", local_files_only=True)


def build_table() -> None:
    modifiers = (NO_MODIFIER, *MODIFIERS)
    sentences = [sentence(Phrase(m, d)) for m in modifiers for d in DIRECTIONS]
    texts = [*modifiers, *DIRECTIONS, *sentences, *COMMON_ADVERBS]
    vectors = language_model().encode(texts).astype(np.float16)
    table = safetensors.numpy.save({"vectors": vectors}, {"texts": json.dumps(texts)})
    write_atomically(TABLE, table)


if __name__ == "__main__":
    build_table()
