"""Which pushes a person is asked for, and the calibration that is made of them."""

import logging
from collections.abc import Sequence

import numpy as np

from force_language.models.calibration.stored import MIN_PUSHES, Calibration, Push
from force_language.models.translator import Translator
from force_language.models.trial import Trial
from force_language.motion.profile import Limits
from force_language.vocabulary import Phrase, unit_vector
from nonverbal_common.errors import NonverbalError

# Half have no modifier, since a person's plain push is what every adverb is told from. The adverbs
# span strength, speed and extent, and each direction undoes the last, so the robot stays in reach.
PROMPTS = (
    Phrase("", "forward"),
    Phrase("softly", "backward"),
    Phrase("", "forward left"),
    Phrase("quickly", "backward right"),
    Phrase("", "left up"),
    Phrase("slowly", "down right"),
    Phrase("", "left"),
    Phrase("harshly", "right"),
    Phrase("", "forward up"),
    Phrase("greatly", "backward down"),
    Phrase("", "up"),
    Phrase("slightly", "down"),
)
MAX_SECONDS = 1800
# Even a push that is midway between three directions gives each of them more.
LEAST_CONFIDENCE = 0.2
UNLIMITED = Limits(max_force=1000, max_force_rate=100_000)

log = logging.getLogger(__name__)


def calibrate(model: Translator, trials: Sequence[Trial]) -> Calibration:
    """From one person's pushes for any phrases."""
    if len(people := sorted({trial.participant for trial in trials})) > 1:
        raise NonverbalError(f"calibrate one person at a time, not {', '.join(people):.200}")
    if (seconds := sum(len(trial.force) / trial.rate_hz for trial in trials)) > MAX_SECONDS:
        raise NonverbalError(f"the pushes may last {MAX_SECONDS} s in all, not {seconds:.0f} s")
    usable = [t for t in trials if model.describe(t.force, t.rate_hz).confidence > LEAST_CONFIDENCE]
    if len(usable) < MIN_PUSHES:
        raise NonverbalError(
            f"calibration needs at least {MIN_PUSHES} clear pushes, and there are {len(usable)}"
        )
    if len(usable) < len(trials):
        log.warning("left out %d that were no clear push", len(trials) - len(usable))
    if (astray := sum(map(_went_astray, usable))) > len(usable) / 4:
        log.warning(
            "%d of %d pushes did not go the way that was asked: check the sensor's frame and sign"
            " with `force-language orient`",
            astray,
            len(usable),
        )
    own = model.for_person(usable).generate("forward", UNLIMITED)
    usual = model.generate("forward", UNLIMITED)
    summary = (
        f"From {len(usable)} pushes: a plain push is {own.peak:.0f} N for {own.duration:.1f} s,"
        f" where most people's is {usual.peak:.0f} N for {usual.duration:.1f} s."
    )
    return Calibration(summary=summary, pushes=tuple(map(Push.of, usable)))


def _went_astray(trial: Trial) -> bool:
    """More than 60 degrees off."""
    impulse = trial.force.sum(axis=0)
    return bool(impulse @ unit_vector(trial.phrase.direction) < np.linalg.norm(impulse) / 2)
