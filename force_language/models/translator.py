"""What users call: any model, with checks on its input, free text and limits around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from force_language.contacts import Contact
from force_language.contacts.gestures import classify_contact, resample, twist_sense
from force_language.language.adverbs import STRONG, family
from force_language.language.embeddings import is_shipped
from force_language.language.request import TURNS, Request
from force_language.models.calibration import load_calibration
from force_language.models.description import Description
from force_language.models.equivariant.model import SHIPPED
from force_language.models.file import read_model
from force_language.models.protocol import PROFILE_RATE_HZ, Model
from force_language.models.trial import Trial
from force_language.motion.profile import DEFAULT_LIMITS, ForceProfile, Limits, limited_profile
from force_language.vocabulary import NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

MIN_RATE_HZ, MAX_RATE_HZ = 1, 1_000_000
MAX_CONTACT_SECONDS = 3600
MAX_RMS = 1e6
# Seconds above half of the peak. Of the study's pushes, 1 in 100 is longer than the first.
HOLD_SECONDS, USUAL_SECONDS = 2.0, 0.9
# An embedding is a poor guide to strength: it puts "painlessly" beside "painfully". So an adverb
# with no pushes of its own gets at most this share of a plain push, unless it is listed as strong.
UNTRAINED_SHARE = 0.65


@dataclass(frozen=True)
class Translator:
    model: Model

    @property
    def modifiers(self) -> tuple[str, ...]:
        """The adverbs that `describe` chooses from."""
        return self.model.modifiers

    def describe(
        self,
        force: ArrayLike,
        rate_hz: float,
        torque: ArrayLike | None = None,
        grip: ArrayLike | None = None,
    ) -> Description:
        """The words for one contact: (n, 3) newtons, evenly sampled, with the rest level removed.

        With its torque, in newton metres, a twist is told from a push. `grip` is where the hand
        holds: x, y and z metres from the sensor.
        """
        forces = _checked("force", force)
        torques = None if torque is None else _checked("torque", torque)
        if torques is not None and len(torques) != len(forces):
            raise NonverbalError(f"force has {len(forces)} samples, but torque has {len(torques)}")
        if not (isinstance(rate_hz, Real) and MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ):
            raise NonverbalError(
                f"rate_hz must be a number from {MIN_RATE_HZ} to {MAX_RATE_HZ:,},"
                f" not {rate_hz!r:.60}"
            )
        if len(forces) > MAX_CONTACT_SECONDS * rate_hz:
            raise NonverbalError(
                f"one contact may last {MAX_CONTACT_SECONDS} s, not {len(forces) / rate_hz:.0f} s"
            )
        lever = None if grip is None else _checked_grip(grip)
        wrench = resample(forces, rate_hz, Contact.rate_hz)
        said = self.model.describe(forces, rate_hz * _hold_speedup(wrench))
        if torques is not None and (torques := resample(torques, rate_hz, Contact.rate_hz)).any():
            about_hand = torques if lever is None else torques - np.cross(lever, wrench)
            wrench = np.hstack([wrench, about_hand])
        kind = classify_contact(wrench, about_grip=grip is not None)
        if kind == "push":
            return said
        return said.as_gesture(kind, twist_sense(wrench[:, 3:]) if kind == "twist" else "")

    def generate(
        self,
        text: str | Phrase | Request,
        limits: Limits = DEFAULT_LIMITS,
        rate_hz: float = PROFILE_RATE_HZ,
    ) -> ForceProfile:
        """A force for a robot to play. It starts and ends on zero, and keeps to the limits."""
        request = self.read(text)
        turn = TURNS.get(request.direction)
        direction = "forward" if turn else request.direction
        wanted = self.model.force_profile(Phrase(request.phrase.modifier, direction))
        ceilings = (self._ceiling(adverb, direction) for adverb in request.adverbs)
        wanted = wanted * request.gain * min([1, *(peak / _peak(wanted) for peak in ceilings)])
        wanted_hz = PROFILE_RATE_HZ / request.stretch
        profile = limited_profile(
            str(request.phrase), wanted, wanted_hz, limits, rate_hz, request.seconds
        )
        return profile.as_turn(turn) if turn else profile

    def expected_impulse(self, text: str | Phrase) -> Array:
        """(256, 3) newton seconds over 4 s: the mean of people's pushes, with no limits applied."""
        phrase = self.read(text).phrase
        if phrase.direction in TURNS:
            raise NonverbalError("a turn has no impulse")
        return self.model.expected_impulse(phrase)

    def read(self, text: str | Phrase | Request) -> Request:
        """What a sentence asks for. No language model is loaded."""
        # Imported here, so that a node that only describes does not load the parser.
        from force_language.language.dialogue import Dialogue

        return text if isinstance(text, Request) else Dialogue((), self.modifiers).read(str(text))

    def for_person(self, trials: Sequence[Trial]) -> "Translator":
        """Adapted to the person who made these pushes."""
        if not trials:
            raise NonverbalError("there are no pushes to calibrate on")
        return Translator(self.model.for_person(trials))

    def needs_language_model(self, request: Request) -> bool:
        return not all(word in self.modifiers or is_shipped(word) for word in request.adverbs)

    def _ceiling(self, adverb: str, direction: str) -> float:
        """The most force that this word allows, in newtons."""
        peak = _peak(self.model.force_profile(Phrase(adverb, direction)))
        if adverb in (NO_MODIFIER, *self.modifiers) or family(adverb) in STRONG:
            return peak
        return min(peak, UNTRAINED_SHARE * self._ceiling(NO_MODIFIER, direction))


def _peak(force: Array) -> float:
    return float(np.linalg.norm(force, axis=1).max())


def load_model(path: str | PathLike[str] | None = None, person: str | None = None) -> Translator:
    """The shipped model or the one in a file, adapted to a calibrated person if one is named."""
    translator = Translator(read_model(user_path(path or SHIPPED)))
    if not person:
        return translator
    return translator.for_person([push.trial() for push in load_calibration(person).pushes])


def _hold_speedup(force: Array) -> float:
    """A hold lasts as long as the task needs, so it is judged as if it were of the usual length."""
    sizes = np.linalg.norm(force, axis=1)
    seconds = np.count_nonzero(sizes > np.sort(sizes)[len(sizes) * 49 // 50] / 2) / Contact.rate_hz
    return seconds / USUAL_SECONDS if seconds > HOLD_SECONDS else 1.0


def _checked_grip(grip: ArrayLike) -> Array:
    try:
        return _checked("grip", np.reshape(grip, (1, 3)))
    except (NonverbalError, ValueError):
        raise NonverbalError(f"grip must be x, y and z in metres, not {grip!r:.60}") from None


def _checked(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError):
        raise NonverbalError(f"{name} must be an array of numbers, of shape (n, 3)") from None
    if array.ndim != 2 or array.shape[1] != 3 or not len(array):
        raise NonverbalError(f"{name} must have shape (n, 3) with n above 0, not {array.shape}")
    # One pass, which NaN and infinity fail too.
    if not np.vdot(array, array) <= MAX_RMS**2 * len(array):
        raise NonverbalError(f"{name} holds NaN, infinity or values in the millions")
    return array
