"""Phrases and directions as ROS messages, and as markers for RViz."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from nonverbal_hri.msg import ForceDirection, ForcePhrase, PhraseAlternative
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from force_language.contacts import Heading
from force_language.pipeline import Utterance
from force_language.ros.messages import stamp, vector
from nonverbal_common.arrays import Array

METRES_PER_NEWTON = 0.02
ORANGE, WHITE = ColorRGBA(r=1.0, g=0.55, b=0.1, a=1.0), ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)


def phrase_message(utterance: Utterance) -> ForcePhrase:
    contact, said = utterance.contact, utterance.description
    return ForcePhrase(
        header=Header(stamp=stamp(contact.end_received), frame_id=contact.frame),
        kind=said.kind,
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


def no_direction(seconds: float, frame: str) -> ForceDirection:
    return ForceDirection(header=Header(stamp=stamp(seconds), frame_id=frame))


def arrow(force: Array, frame: str) -> MarkerArray:
    x, y, z = (METRES_PER_NEWTON * force).tolist()
    marker = Marker(ns="force", type=Marker.ARROW, color=ORANGE, scale=Vector3(x=0.02, y=0.05))
    marker.points = [Point(), Point(x=x, y=y, z=z)]
    return _markers(marker, frame, seconds=1)


def label(phrase: str, frame: str) -> MarkerArray:
    marker = Marker(ns="phrase", type=Marker.TEXT_VIEW_FACING, color=WHITE, text=phrase)
    marker.pose.position.z, marker.scale.z = 0.6, 0.12
    return _markers(marker, frame, seconds=4)


def _markers(marker: Marker, frame: str, seconds: int) -> MarkerArray:
    """With no stamp, RViz places it by its latest transform."""
    marker.header, marker.frame_locked = Header(frame_id=frame), True
    marker.lifetime = Duration(sec=seconds)
    return MarkerArray(markers=[marker])
