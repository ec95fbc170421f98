"""A lab's own words, such as "flex" for up."""

from collections.abc import Sequence

from pydantic import field_validator

from force_language.language.stop_words import is_stop
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import Settings, setting


class WordSettings(Settings):
    words: tuple[str, ...] = setting(
        (), "Your own words, each as word=meaning, such as flex=up, basta=stop or splint=object."
    )

    @field_validator("words")
    @classmethod
    def _can_be_read(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        own_words(words)
        return words


def own_words(definitions: Sequence[str]) -> dict[str, str]:
    """Each word with its meaning, both as the grammar spells them."""
    # Imported here, so that `--help` does not wait for the parser.
    from force_language.language.grammar import VOCABULARY
    from force_language.language.spelling import split_words

    own = {}
    for definition in filter(None, definitions):
        word, _, meaning = (" ".join(split_words(part)) for part in definition.partition("="))
        if not word or not meaning:
            raise NonverbalError(f"{definition!r:.60} must be word=meaning, such as flex=up")
        if is_stop(word) and not is_stop(meaning):
            raise NonverbalError(f"{word!r} is a stop word, and can mean nothing else")
        if not is_stop(meaning) and (unknown := set(meaning.split()) - VOCABULARY):
            raise NonverbalError(f"in {definition!r:.60}, {unknown.pop()!r} is not a known word")
        own[word] = meaning
    return own
