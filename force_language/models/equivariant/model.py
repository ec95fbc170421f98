"""The trained autoencoder at work, on NumPy alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from force_language.description import Alternative, Description
from force_language.language.embeddings import embed
from force_language.models.equivariant.meaning import meaning_axes, meanings
from force_language.models.equivariant.measurements import in_steps, measure
from force_language.models.equivariant.network import Latent, Network
from force_language.models.equivariant.personal import Habits, Push, learn_habits, no_habits
from force_language.models.equivariant.plausibility import chance_of_no_twist, chance_of_push
from force_language.models.protocol import PROFILE_RATE_HZ, Weights
from force_language.trial import Trial
from force_language.vocabulary import (
    DIRECTION_VECTORS,
    DIRECTIONS,
    MODIFIERS,
    NO_MODIFIER,
    Array,
    Phrase,
    unit_vector,
)

SHIPPED = Path(__file__).with_name("default.safetensors")
ALTERNATIVES = 3
# A raised cosine is above a tenth of its peak for this share of its length.
FELT_SHARE = 0.8


class Equivariant:
    def __init__(
        self, arrays: Mapping[str, Any], modifiers: Sequence[str], habits: Habits | None = None
    ) -> None:
        self._net = Network(np, arrays)
        self._names = (NO_MODIFIER, *modifiers)
        self._habits = habits or no_habits(self._net)
        self._words = self._net.words(
            arrays["centres"] + self._habits.shift(arrays["meanings"]), self._habits.unexplained
        )

    @classmethod
    def fit(cls, trials: Sequence[Trial], seed: int = 0) -> "Equivariant":
        from force_language.models.equivariant.training import train

        own = sorted({trial.phrase.modifier for trial in trials} - {NO_MODIFIER, *MODIFIERS})
        names = (NO_MODIFIER, *MODIFIERS, *own)
        axes, embeddings = meaning_axes(), embed(names)
        language = {
            "axes": axes,
            "meanings": meanings(names, axes),
            "similarity": embeddings @ embeddings.T,
        }
        return cls(language | train(trials, names, language["meanings"]), names[1:])

    @classmethod
    def from_weights(cls, weights: Weights) -> "Equivariant":
        return cls(weights.arrays, weights.facts["modifiers"])

    def weights(self) -> Weights:
        return Weights(self._net.w, {"modifiers": list(self.modifiers)})

    @property
    def modifiers(self) -> tuple[str, ...]:
        return self._names[1:]

    def for_person(self, pushes: Sequence[Push]) -> "Equivariant":
        """This model, adapted to the person who made these pushes."""
        meaning, manner = zip(*(self._modifier(push.modifier) for push in pushes), strict=True)
        habits = learn_habits(self._net, pushes, np.array(meaning), np.array(manner))
        return Equivariant(self._net.w, self.modifiers, habits)

    def describe(self, force: Array, rate_hz: float, torque: Array | None = None) -> Description:
        steps = in_steps(force, rate_hz)
        measured = measure(steps)
        latent = self._net.encode_force(measured.sizes, measured.impulses)
        directions = np.exp(self._net.decode_direction(latent.direction, DIRECTION_VECTORS))
        modifiers = np.exp(self._net.decode_modifier(latent.manner, self._words))

        push = chance_of_push(measured)
        if torque is not None:
            push *= chance_of_no_twist(steps, in_steps(torque, rate_hz))
        # What is not a push says nothing about the words.
        return self._in_words(
            latent,
            push * modifiers + (1 - push) * np.exp(self._net.w["log_prior"]),
            push * directions + (1 - push) / len(DIRECTIONS),
        )

    def expected_impulse(self, phrase: Phrase) -> Array:
        curve: Array = self._net.w["basis"] @ self._net.decode_impulse(self._encode(phrase)).T
        return curve

    def force_profile(self, phrase: Phrase) -> Array:
        """One smooth swell, exactly along the direction: no lean, and no braking against it."""
        peak, seconds, skew = np.exp(self._net.decode_outline(self._encode(phrase).manner))
        count = max(2, round(seconds / FELT_SHARE * PROFILE_RATE_HZ))
        top = np.clip(round(count * skew / (1 + skew)), 1, count - 1)
        phase = np.interp(np.arange(count + 1), [0, top, count], [0, np.pi, 2 * np.pi])
        return np.outer(peak * (1 - np.cos(phase)) / 2, unit_vector(phrase.direction))

    def _modifier(self, word: str) -> tuple[Array, Array]:
        """A word's meaning, and its manner for people at large."""
        w = self._net.w
        if word in self._names:
            row = self._names.index(word)
            return w["meanings"][row], w["centres"][row]
        (meaning,) = meanings([word], w["axes"])
        return meaning, self._net.encode_modifier(meaning, quirk=0)

    def _encode(self, phrase: Phrase) -> Latent:
        meaning, manner = self._modifier(phrase.modifier)
        own = manner + self._habits.shift(meaning)
        return self._net.encode_phrase(own, unit_vector(phrase.direction))

    def _in_words(self, latent: Latent, modifiers: Array, directions: Array) -> Description:
        # Near-synonyms split their probability, so say the word nearest in meaning to them all.
        modifier = int(np.argmax(self._net.w["similarity"] @ modifiers))
        direction = int(np.argmax(directions))
        others = np.outer(modifiers, directions)
        others[modifier, direction] = -1
        likeliest = np.argsort(-others, axis=None)[:ALTERNATIVES]
        return Description(
            modifier=self._names[modifier],
            direction=DIRECTIONS[direction],
            modifier_confidence=float(modifiers[modifier]),
            direction_confidence=float(directions[direction]),
            alternatives=tuple(
                Alternative(str(Phrase(self._names[m], DIRECTIONS[d])), float(others[m, d]))
                for m, d in (divmod(int(flat), len(DIRECTIONS)) for flat in likeliest)
            ),
            latent=np.concatenate([latent.direction, latent.manner]),
        )
