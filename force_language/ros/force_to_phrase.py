"""A force topic in; the person's wrench, and a phrase for each stroke, out."""

import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.msg import ForceDirection, ForcePhrase
from std_msgs.msg import Empty, Header, String
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from force_language.models.translator import load_model
from force_language.pipeline import Utterance
from force_language.ros import phrase_messages as messages
from force_language.ros.force_source import ForceSource
from force_language.ros.messages import stamp, wrench_message
from force_language.ros.settings import ForceToPhraseSettings
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import Health, SuiteNode

ROUND = 0.1  # s between two wakings of the executor, and between two reads while nothing happens
# Seconds between two reads within a round.
WRENCH_POLL, CONTACT_POLL, SHORTEST_POLL = 0.01, 0.02, 0.0005
SILENT_POLL = 0.015  # a replay that starts at full speed fills the queue in about 0.035 s
DISPLAY_PERIOD = 0.035  # s between two directions or markers
FAULT_SHOWN = 2.0  # s, so that a brief fault reaches the next diagnostics
PHRASES_QUEUED = 100  # a fast replay gives several at once


class ForceToPhrase(SuiteNode[ForceToPhraseSettings]):
    """Reads in batches, and no more often than its subscribers need."""

    def __init__(self) -> None:
        super().__init__("force_to_phrase", ForceToPhraseSettings)
        settings = self.settings
        model = load_model(settings.model, settings.person)
        self._phrases = self.create_publisher(ForcePhrase, "force_phrase", PHRASES_QUEUED)
        self._texts = self.create_publisher(String, "force_phrase/text", PHRASES_QUEUED)
        self._directions = self.create_publisher(ForceDirection, "force_direction", 10)
        self._wrenches = self.create_publisher(WrenchStamped, "human_wrench", 10)
        self._markers = self.create_publisher(MarkerArray, "force_markers", 10)
        self._stops = self.create_publisher(Empty, "stop", 10)
        self._source = ForceSource(self, settings, model)
        if self._source.wrenches.topic == self._wrenches.topic_name:
            raise NonverbalError("topic names human_wrench, which is this node's own output")
        self._pipeline = self._source.pipeline
        self._enabled, self._has_heading, self._shown_at = True, False, -math.inf
        self._problem, self._said, self._warn_above = "", 0, 0
        self.serve(Trigger, "~/tare", self._tare)
        self.serve(SetBool, "~/enable", self._enable)
        self._timer = self.every(ROUND, self._poll_for_a_round)
        self.get_logger().info(f"listening on {self._source.wrenches.topic}")

    def health(self) -> Health:
        wrenches, sensor = self._source.wrenches, self._pipeline.detector.health
        self._warn_of_losses(sensor.samples)
        problem = self._source.problem
        if not problem and len(wrenches.publishers) > 1:
            problem = f"two sensors or more publish on {wrenches.topic}"
        if problem and problem != self._problem:
            self.get_logger().warning(problem)
        self._problem = problem
        if not problem and (fault := self._pipeline.fault(FAULT_SHOWN)):
            problem = f"{wrenches.topic}: {fault}"
        values = {
            "topic": wrenches.topic,
            "input rate (Hz)": 0 if self._source.stopped else round(sensor.rate_hz),
            "samples": sensor.samples,
            "dropped samples": sensor.dropped,
            "lost in transit": wrenches.lost,
            "bias (N)": np.round(sensor.bias, 2).tolist(),
            "noise (N)": round(sensor.noise, 3),
            "threshold (N)": round(sensor.threshold, 2),
            "frame": self._pipeline.reframed.frame or self.settings.frame,
            "profile": self.settings.person,
            "enabled": self._enabled,
            "phrases": self._said,
        }
        return Health(problem, values)

    def reconfigure(self, settings: ForceToPhraseSettings) -> None:
        if settings.person != self.settings.person or settings == self.settings:
            # Set to the same name again, a profile that was calibrated anew is read anew.
            self._pipeline.model = load_model(settings.model, settings.person)
        self._pipeline.detector.configure(settings)

    def _poll_for_a_round(self) -> None:
        """It sleeps between reads, because waking the executor would cost half as much again."""
        due = time.monotonic()
        round_ends = due + self._timer.time_until_next_call() / 1e9 - SHORTEST_POLL
        while True:
            due += max(min(self._poll(), self._source.read_within), SHORTEST_POLL)
            now = time.monotonic()
            if (due := max(due, now)) >= round_ends:
                return
            time.sleep(due - now)

    def _poll(self) -> float:
        """Read the sensor, and publish what follows. Gives the seconds until the next read."""
        streaming, fed = bool(self._wrenches.get_subscription_count()), False
        for utterances in self._source.read(WRENCH_POLL if streaming else math.inf):
            fed = True
            if streaming:
                self._send_wrench()
            self._emit(utterances)
        if not fed and self._source.stopped:
            self._emit(self._pipeline.finish())
        if time.monotonic() - self._shown_at >= DISPLAY_PERIOD:
            self._show_contact(fed)

        if not (fed or self._source.wrenches.publishers):
            return ROUND
        if streaming:
            return WRENCH_POLL
        if not fed:
            return SILENT_POLL
        watched = self._pipeline.detector.in_contact or self._markers.get_subscription_count()
        return CONTACT_POLL if watched else ROUND

    def _send_wrench(self) -> None:
        if len(human := self._pipeline.human_wrench):
            # The sensor's computer may keep another time, so only the age within the batch is its.
            age = max(self._source.newest - human.received[0], 0.0)
            header = Header(stamp=stamp(self.now() - age), frame_id=human.frame)
            self._wrenches.publish(wrench_message(human.wrench[0], header))

    def _emit(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            message = messages.phrase_message(utterance)
            if message.kind == "double tap":
                self._stops.publish(Empty())
            if not self._enabled:
                continue
            self._phrases.publish(message)
            self._texts.publish(String(data=message.phrase))
            self._markers.publish(messages.label(message.phrase, message.header.frame_id))
            self._said += 1
            notes = [f"confidence {message.confidence:.2f}"] * (message.kind == "push")
            notes += utterance.remarks
            self.get_logger().info(message.phrase + (f" ({', '.join(notes)})" if notes else ""))

    def _show_contact(self, fed: bool) -> None:
        heading, frame = self._pipeline.heading, self._pipeline.reframed.frame
        if heading is None and self._has_heading:
            self._directions.publish(messages.no_direction(self._source.newest, frame))
        self._has_heading = heading is not None
        if not fed:
            return
        self._shown_at = time.monotonic()
        if heading is not None:
            self._directions.publish(messages.direction_message(heading, frame))
        if self._markers.get_subscription_count():
            self._markers.publish(messages.arrow(self._pipeline.human_wrench.force.sum(0), frame))

    def _warn_of_losses(self, samples: int) -> None:
        lost = self._source.wrenches.lost
        if lost > self._warn_above and lost > samples / 4:
            self._warn_above = 2 * lost
            self.get_logger().warning(
                f"{lost} samples were lost in transit, and phrases may be missing: the link is"
                " poor, or a replay is too fast"
            )

    def _tare(self, request: Any, response: Any) -> str:
        if problem := self._source.problem:
            raise NonverbalError(problem)
        self._poll()
        self._pipeline.detector.tare()
        return "what the sensor reads now is its bias"

    def _enable(self, request: Any, response: Any) -> str:
        self._poll()
        self._enabled = request.data
        self._pipeline.detector.muted = not self._enabled
        return "enabled" if self._enabled else "disabled: the bias is still followed"
