"""Samples in, phrases out: the one path that the node and the commands share.

samples -> fault monitor -> torque about the grip -> frame -> contacts -> model -> phrases
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from force_language.contacts import Contact, ContactSettings, Detector, Heading
from force_language.contacts.faults import MIXED, SATURATED, FaultMonitor
from force_language.contacts.gestures import MAX_INTERVAL, DoubleTapDetector, without_taps
from force_language.describing.settings import PipelineSettings
from force_language.models.description import Description
from force_language.models.translator import Translator
from force_language.recordings.frames import Reframer, Transforms
from force_language.samples import Samples
from force_language.vocabulary import DIRECTIONS

TAP_WAITS = {"tap": MAX_INTERVAL + 0.2, "double tap": 0.2}  # s


@dataclass(frozen=True, eq=False)
class Utterance:
    contact: Contact
    description: Description
    clipped: bool = False
    """The sensor was saturated, so the contact's direction and strength are not known."""

    @property
    def remarks(self) -> list[str]:
        return ["cut short"] * bool(self.contact.cut_short) + ["clipped"] * self.clipped


class Pipeline:
    """Takes samples as the sensor gave them. How they are chunked makes no difference."""

    def __init__(
        self,
        model: Translator,
        settings: ContactSettings | None = None,
        transforms: Transforms | None = None,
    ) -> None:
        self.model = model
        self.detector = Detector(settings)
        self.reframed = Samples(np.empty(0), np.empty(0), np.empty((0, 3)))
        """The latest samples, in the frame that words refer to."""
        # Plain `ContactSettings` get the defaults of the rest.
        self._settings = PipelineSettings.model_construct(**dict(settings or ()))
        self._reframer = Reframer(self._settings, transforms or Transforms())
        self._monitor, self._taps = FaultMonitor(), DoubleTapDetector()
        self._double_taps, self._waiting = list[Contact](), list[Utterance]()

    def feed(self, samples: Samples) -> list[Utterance]:
        """The phrases that these samples complete. Raises `NoTransform` if tf places none."""
        if not len(samples):
            return []
        self._monitor.feed(samples)
        self.reframed = self._reframer.apply(self._about_grip(samples))
        contacts = self.detector.feed(self.reframed)
        readings = self.detector.readings
        double_taps = self._taps.feed(readings)
        self._double_taps = self._double_taps[-10:] + double_taps
        said = [self._double_tap(contact) for contact in double_taps]
        said += self._describe(contacts, readings.stamp.max(initial=-np.inf))
        if MIXED in self._monitor.present():
            self.detector.tare()  # the mix's bias is that of neither sensor
        return self._in_order(said)

    def finish(self) -> list[Utterance]:
        """The stream has stopped, for now or for good."""
        return self._in_order(self._describe(self.detector.finish(), np.inf))

    def feed_odometry(self, received: float, odometry: Any) -> None:
        """A base's Odometry message, from rclpy or a bag. Its payload's inertia gets no phrase."""
        linear, turn = odometry.twist.twist.linear, odometry.pose.pose.orientation
        velocity = np.array([linear.x, linear.y, linear.z])
        quaternion = [turn.x, turn.y, turn.z, turn.w]
        if self._settings.odometry_world_axes and np.linalg.norm(quaternion) > 0.5:
            from scipy.spatial.transform import Rotation

            velocity = Rotation.from_quat(quaternion).apply(velocity, inverse=True)
        self.detector.moving(received, velocity)

    def fault(self, within: float = 0.0) -> str:
        """What is wrong with the sensor now, or was within so many seconds."""
        return "; ".join(self._monitor.present(within))

    @property
    def heading(self) -> Heading | None:
        """Where the present stroke points."""
        return None if self.fault() else self.detector.heading

    @property
    def human_wrench(self) -> Samples:
        """What the person applies at the newest sample, if that was usable; zero in a fault."""
        if self.fault():
            return replace(self.reframed[-1:], force=np.zeros((1, 3)), torque=None)
        newest = self.detector.newest
        return newest if (newest.received >= self.reframed.received[:1]).any() else newest[:0]

    def _about_grip(self, samples: Samples) -> Samples:
        if (torque := samples.torque) is None:
            return samples
        if self._settings.grip:
            # A sensor that measures no torque sends zeros or NaN, which no lever explains.
            measured = (np.abs(torque) > 0).any(axis=1, keepdims=True)
            levers = np.cross(np.eye(3), self._settings.grip)
            with np.errstate(invalid="ignore", over="ignore"):
                torque = torque + measured * (np.nan_to_num(samples.force) @ levers)
        if not np.isfinite(torque.sum()):
            torque = np.nan_to_num(torque, posinf=0, neginf=0)
        return replace(samples, torque=torque)

    def _describe(self, contacts: list[Contact], now: float) -> list[Utterance]:
        """Taps wait, in case they turn out to be part of a double tap with its own phrase."""
        said, self._waiting = [], self._waiting + [self._utterance(each) for each in contacts]
        for utterance in list(self._waiting):
            contact, wait = utterance.contact, TAP_WAITS.get(utterance.description.kind)
            if wait and now < contact.end + wait:
                continue
            self._waiting.remove(utterance)
            reported = any(
                t.start < contact.end and contact.start < t.end for t in self._double_taps
            )
            if not reported:
                said.append(utterance)
            elif not wait:  # the taps would pass for the push's strongest moments
                said.append(self._utterance(replace(contact, force=without_taps(contact.force)[0])))
        return said

    def _double_tap(self, contact: Contact) -> Utterance:
        said = self.model.describe(contact.force, contact.rate_hz)
        return Utterance(contact, said.as_gesture("double tap"))

    def _utterance(self, contact: Contact) -> Utterance:
        grip = (0, 0, 0) if self._settings.grip else None  # the torque is about it already
        said = self.model.describe(contact.force, contact.rate_hz, contact.torque, grip)
        clipped = SATURATED in self._causes(contact)
        if clipped:
            guess = min(said.direction_confidence, 1 / len(DIRECTIONS))
            said = replace(said, direction_confidence=guess)
        # A part of a push feels slighter than the whole was.
        if clipped or contact.cut_short:
            said = said.without_modifier()
        return Utterance(contact, said, clipped)

    def _in_order(self, said: list[Utterance]) -> list[Utterance]:
        real = [each for each in said if MIXED not in self._causes(each.contact)]
        return sorted(real, key=lambda each: each.contact.end)

    def _causes(self, contact: Contact) -> list[str]:
        return self._monitor.causes(contact.start_received, contact.end_received)
