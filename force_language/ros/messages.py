"""Values as ROS messages. A field given anything but a Python float is sent as garbage."""

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Vector3
from nonverbal_hri.msg import ForceDirection, ForcePhrase, PhraseAlternative
from std_msgs.msg import Header

from force_language.pipeline import Heading, Utterance
from nonverbal_common.arrays import Array

LATEST_STAMP = 2**31 - 1


def stamp(seconds: float) -> Time:
    """A time that ROS cannot hold becomes zero, which means none."""
    if not 0 < seconds < LATEST_STAMP:
        return Time()
    return Time(sec=int(seconds), nanosec=min(round(seconds % 1 * 1e9), 999_999_999))


def vector(values: Array) -> Vector3:
    x, y, z = map(float, values)
    return Vector3(x=x, y=y, z=z)


def phrase_message(utterance: Utterance) -> ForcePhrase:
    contact, said = utterance.contact, utterance.description
    return ForcePhrase(
        header=Header(stamp=stamp(contact.end_received), frame_id=contact.frame),
        phrase=said.phrase,
        modifier=said.modifier,
        direction=said.direction,
        confidence=float(said.confidence),
        modifier_confidence=float(said.modifier_confidence),
        alternatives=[
            PhraseAlternative(phrase=other.phrase, confidence=float(other.confidence))
            for other in said.alternatives
        ],
        start=stamp(contact.start_received),
        end=stamp(contact.end_received),
        impulse=vector(contact.impulse),
        peak=float(contact.peak),
        cut_short=bool(contact.cut_short),
        latent=said.latent.astype(float).tolist(),
    )


def direction_message(heading: Heading, frame: str) -> ForceDirection:
    return ForceDirection(
        header=Header(stamp=stamp(heading.received), frame_id=frame),
        direction=heading.direction,
        unit=vector(heading.unit),
    )
