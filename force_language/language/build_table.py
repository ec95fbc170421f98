"""Rebuilds the shipped embeddings: `python -m force_language.language.build_table`."""

import json

import numpy as np
import safetensors.numpy

from force_language.language.adverbs import COMMON_ADVERBS
from force_language.language.embeddings import TABLE, language_model, sentence
from force_language.vocabulary import DIRECTIONS, MODIFIERS, NO_MODIFIER, Phrase
from nonverbal_common.storage import write_atomically


def main() -> None:
    modifiers = (NO_MODIFIER, *MODIFIERS)
    sentences = [sentence(Phrase(m, d)) for m in modifiers for d in DIRECTIONS]
    texts = [*modifiers, *DIRECTIONS, *sentences, *COMMON_ADVERBS]
    vectors = language_model().encode(texts).astype(np.float16)
    table = safetensors.numpy.save({"vectors": vectors}, {"texts": json.dumps(texts)})
    write_atomically(TABLE, table)


if __name__ == "__main__":
    main()
