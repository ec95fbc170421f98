"""Which of the contacts that were cut from a stream are a person's pushes."""

from math import hypot

import numpy as np

from force_language.contacts.contact import Contact
from force_language.contacts.rest import Rest
from force_language.contacts.settings import ContactSettings

LEAST_NET_SHARE = 0.15
"""Net impulse as a share of all impulse. Below it a force goes nowhere: a jolt, or a rattle."""
BRAKING = 0.4
"""The share of a push's impulse that braking may take back."""
BRAKING_TIME = 0.6
"""Seconds. Hard braking is over sooner."""
TYPICAL_IMPULSE = 10.0
"""Newton seconds. Letting go of a long press leaves no more than letting go of a push."""


def goes_somewhere(contact: Contact, rest: Rest, settings: ContactSettings) -> bool:
    gross = np.linalg.norm(contact.force, axis=1).sum() / contact.rate_hz
    by_chance = 3.5 * rest.chance_impulse(contact.end - contact.start)
    return hypot(*contact.impulse) >= max(settings.min_impulse, by_chance, LEAST_NET_SHARE * gross)


def is_aftermath(contact: Contact, before: Contact, settings: ContactSettings) -> bool:
    """Whether a contact is only the late braking, or the letting go, of the push before it."""
    if contact.start - before.end > 2 * settings.pause_time:
        return False
    size, size_before = hypot(*contact.impulse), hypot(*before.impulse)
    in_line = abs(contact.impulse @ before.impulse) > 0.6 * size * size_before
    return size < (BRAKING if in_line else 0.2) * min(size_before, TYPICAL_IMPULSE)


def is_remainder(contact: Contact, opens_stream: bool) -> bool:
    """Whether a contact that began about when the stream came may point the wrong way.

    It may be only the braking of a push. Or it may be the rise of a lean that was then taken for
    rest: measured from there, that fades from its first moment.
    """
    fades = hypot(*contact.force[0]) > contact.peak / 2
    slight = hypot(*contact.impulse) < BRAKING * TYPICAL_IMPULSE
    return slight or contact.end - contact.start < BRAKING_TIME or (opens_stream and fades)
