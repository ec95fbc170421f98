"""The shipped embeddings are the language model's, and a rarer word needs that model."""

import numpy as np
import pytest

from force_language.language import lexicon
from force_language.language.adverbs import COMMON_ADVERBS
from force_language.language.embeddings import TABLE, embed, is_shipped, language_model
from force_language.models.equivariant.model import SHIPPED
from support.commands import refusal


def test_every_adverb_of_the_lexicon_ships_in_under_two_megabytes():
    lists = "TRANSITIVE_VERBS INTRANSITIVE_VERBS ADJECTIVES NOUN_ADJECTIVES ADVERB_PHRASES"
    implied = [adverb for name in lists.split() for adverb in getattr(lexicon, name)]
    assert all(map(is_shipped, [*COMMON_ADVERBS, *implied]))
    assert TABLE.stat().st_size + SHIPPED.stat().st_size < 2_000_000


def test_the_table_holds_what_the_language_model_gives():
    try:
        model = language_model()
    except OSError:
        pytest.skip("the language model has not been downloaded")
    texts = ["", "softly", "down forward", "Move quickly left up.", "warily", "languorously"]
    assert [is_shipped(text) for text in texts] == [True] * 5 + [False]
    assert np.abs(embed(texts) - model.encode(texts)).max() < 2e-4


def test_without_the_language_model_a_rare_adverb_is_refused_by_name(tmp_path):
    nothing_cached = {
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    message = refusal("force-language", "generate", "move languorously up", env=nothing_cached)
    assert "'languorously'" in message and "hf download" in message
