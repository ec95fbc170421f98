"""A population prior: how people in general hear each sound, as `fit-prior` stores it."""

import functools
from itertools import product
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, model_validator

from audio_expression.learners.kinds import Expectation
from audio_expression.learners.likeness import likeness_to_starting_sounds
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

SHIPPED = Path(__file__).with_name("population_prior.json")
TRUST_IN_PEOPLE = 0.92
TRUST_IN_STARTING_SOUNDS = 0.5
STARTING_SOUND_LOGIT = 4.0
NONE_ODDS = 0.2  # against the average state

Share = Annotated[float, Field(gt=0, le=1)]


class Prior(Document):
    FORMAT: ClassVar[str] = "population prior"

    credit: str
    """Whose answers it was fitted to."""
    people: int
    vocabulary: Vocabulary
    chances: tuple[tuple[Share, ...], ...]
    """A row for each state and one for "none of these"; a column for each sound."""
    heed: dict[str, Share]
    """How far people differ from each other along each parameter."""

    @model_validator(mode="after")
    def _check_shape(self) -> "Prior":
        shape = [len(self.vocabulary.sounds)] * (len(self.vocabulary.states) + 1)
        if list(map(len, self.chances)) != shape or {*self.heed} != {*self.vocabulary.parameters}:
            raise NonverbalError("its chances or its heed do not fit its vocabulary")
        return self

    def expectation(self, vocabulary: Vocabulary) -> Expectation | None:
        """None unless the vocabulary has the same states, and no level that is new.

        A further parameter is fine: nothing is expected of it.
        """
        states, parameters = list(self.vocabulary.states), self.vocabulary.parameters
        known = {levels: column for column, levels in enumerate(product(*parameters.values()))}
        columns = [known.get(tuple(getattr(s, p) for p in parameters)) for s in vocabulary.sounds]
        if {*states} != {*vocabulary.states} or None in columns:
            return None
        rows = [*map(states.index, vocabulary.states), -1]
        heed = np.array([self.heed.get(p, 1 / len(self.heed)) for p in vocabulary.parameters])
        chances = np.array(self.chances)[rows][:, np.array(columns)]
        return Expectation(chances, heed / heed.sum(), TRUST_IN_PEOPLE)


def expectation_for(vocabulary: Vocabulary, path: str) -> Expectation:
    """From a prior's file; else from the shipped prior if it fits, or the starting sounds."""
    if not path:
        return _shipped().expectation(vocabulary) or _from_starting_sounds(vocabulary)
    prior = Prior.load(user_path(path))
    if expected := prior.expectation(vocabulary):
        return expected
    raise NonverbalError(
        f"the prior {path} is for another vocabulary: it knows the states"
        f" {', '.join(prior.vocabulary.states)} and the levels {prior.vocabulary.parameters}"
    )


@functools.cache
def _shipped() -> Prior:
    return Prior.load(SHIPPED)


def _from_starting_sounds(vocabulary: Vocabulary) -> Expectation:
    odds = np.exp(STARTING_SOUND_LOGIT * likeness_to_starting_sounds(vocabulary))
    odds = np.vstack([odds, NONE_ODDS * odds.mean(axis=0)])
    heed = np.full(len(vocabulary.parameters), 1 / len(vocabulary.parameters))
    return Expectation(odds / odds.sum(axis=0), heed, TRUST_IN_STARTING_SOUNDS)
