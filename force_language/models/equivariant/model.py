"""The trained default model, on NumPy alone."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from force_language.language.embeddings import embed
from force_language.models.description import Description, alternatives
from force_language.models.equivariant.meaning import meaning_axes, meanings
from force_language.models.equivariant.measurements import chance_of_push, in_steps, measure
from force_language.models.equivariant.network import Network, smooth_adverbs, smooth_labels
from force_language.models.equivariant.personal import PersonEffects, fit_effects, prior_effects
from force_language.models.protocol import PROFILE_RATE_HZ, Weights
from force_language.models.trial import Trial
from force_language.motion.profile import MAX_SECONDS
from force_language.vocabulary import (
    DIRECTION_VECTORS,
    DIRECTIONS,
    MODIFIERS,
    NO_MODIFIER,
    Phrase,
    unit_vector,
)
from nonverbal_common.arrays import Array

SHIPPED = Path(__file__).with_name("default.safetensors")
# People let a push die away: halfway through its fall it is down to this share of its peak.
HALFWAY_DOWN = 0.35
ROUNDING = np.hanning(round(0.16 * PROFILE_RATE_HZ))


class Equivariant:
    def __init__(
        self,
        arrays: Mapping[str, Any],
        modifiers: Sequence[str],
        person: PersonEffects | None = None,
    ) -> None:
        self._net = Network(np, arrays)
        self._names = (NO_MODIFIER, *modifiers)
        self._is_personal = person is not None
        self._person = person or prior_effects(arrays["between_people"])
        self._words = self._net.words(
            arrays["centres"] + self._person.shift(arrays["meanings"]), self._person.unexplained
        )

    @classmethod
    def fit(cls, trials: Sequence[Trial], seed: int = 0) -> "Equivariant":
        from force_language.models.equivariant.training import train

        own = sorted({trial.phrase.modifier for trial in trials} - {NO_MODIFIER, *MODIFIERS})
        names = (NO_MODIFIER, *MODIFIERS, *own)
        axes, embeddings = meaning_axes(), embed(names)
        language = {"meanings": meanings(names, axes), "similarity": embeddings @ embeddings.T}
        return cls(train(trials, names, language) | {"axes": axes}, names[1:])

    @classmethod
    def from_weights(cls, weights: Weights) -> "Equivariant":
        return cls(weights.arrays, weights.facts["modifiers"])

    def weights(self) -> Weights:
        return Weights(self._net.w, {"modifiers": list(self.modifiers)})

    @property
    def modifiers(self) -> tuple[str, ...]:
        return self._names[1:]

    def for_person(self, trials: Sequence[Trial]) -> "Equivariant":
        """This model, adapted to the person who made these pushes."""
        meaning, residuals = [], []
        for trial in trials:
            measured = measure(in_steps(trial.force, trial.rate_hz))
            z_force = self._net.encode_force(measured.sizes, measured.impulses)
            scores, manner = self._modifier(trial.phrase.modifier)
            z_text = self._net.encode_phrase(manner, unit_vector(trial.phrase.direction))
            meaning.append(scores)
            residuals.append(z_force.manner - z_text.manner)
        person = fit_effects(np.array(meaning), np.array(residuals), self._net.w["between_people"])
        return Equivariant(self._net.w, self.modifiers, person)

    def describe(self, force: Array, rate_hz: float) -> Description:
        net, measured = self._net, measure(in_steps(force, rate_hz))
        latent = net.encode_force(measured.sizes, measured.impulses)
        directions = np.exp(net.decode_direction(latent.direction, DIRECTION_VECTORS))
        modifiers = np.exp(net.decode_modifier(latent.manner, self._words))

        # What is not a push says nothing about the words.
        push = chance_of_push(measured)
        modifier = self._names[net.choose_modifier(modifiers)] if push > 0.5 else NO_MODIFIER
        modifiers = smooth_labels(self._calibrated(modifiers), 1 - push)
        directions = smooth_labels(directions, 1 - push)
        said = Phrase(modifier, DIRECTIONS[directions.argmax()])
        return Description(
            said.modifier,
            said.direction,
            modifier_confidence=float(modifiers[self._names.index(modifier)]),
            direction_confidence=float(directions.max()),
            alternatives=alternatives(said, self._names, np.outer(modifiers, directions)),
            latent=np.concatenate([latent.direction, latent.manner]),
        )

    def expected_impulse(self, phrase: Phrase) -> Array:
        manner = self._manner(phrase.modifier)
        z_text = self._net.encode_phrase(manner, unit_vector(phrase.direction))
        curve: Array = self._net.w["basis"] @ self._net.decode_impulse(z_text).T
        return curve

    def force_profile(self, phrase: Phrase) -> Array:
        """One smooth swell, exactly along the direction: no lean, and no braking against it."""
        peak, seconds, skew = np.exp(self._net.decode_outline(self._manner(phrase.modifier)))
        end = math.ceil(min(seconds, MAX_SECONDS) * PROFILE_RATE_HZ) + 1
        top = end * skew / (1 + skew)
        corners = np.interp(range(end + 1), [0, top, (top + end) / 2, end], [0, 1, HALFWAY_DOWN, 0])
        swell = np.convolve(corners, ROUNDING)[1:-1]
        return np.outer(peak * swell / swell.max(), unit_vector(phrase.direction))

    def _calibrated(self, modifiers: Array) -> Array:
        """Smoothed over all modifiers; for a calibrated person, over the adverbs alone."""
        w = self._net.w
        if self._is_personal:
            return np.asarray(smooth_adverbs(modifiers, w["confusion"]))
        return np.asarray(smooth_labels(modifiers, w["lapse"]))

    def _modifier(self, word: str) -> tuple[Array, Array]:
        """A word's meaning, and its manner for people at large."""
        w = self._net.w
        if word in self._names:
            row = self._names.index(word)
            return w["meanings"][row], w["centres"][row]
        (meaning,) = meanings([word], w["axes"])
        return meaning, self._net.encode_modifier(meaning, residual=0)

    def _manner(self, word: str) -> Array:
        meaning, manner = self._modifier(word)
        return manner + self._person.shift(meaning)
