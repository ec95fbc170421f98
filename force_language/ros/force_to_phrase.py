"""A force topic in, a phrase for each contact out."""

from typing import Any

import numpy as np
from nonverbal_hri.msg import ForceDirection, ForcePhrase
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from force_language.models.translator import load_model
from force_language.pipeline import Pipeline, Utterance
from force_language.ros.force_source import ForceSource
from force_language.ros.markers import Markers
from force_language.ros.messages import direction_message, phrase_message
from force_language.ros.own_motion import BaseVelocity, Commands
from force_language.ros.settings import ForceToPhraseSettings
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import Health, SuiteNode

IDLE_POLL = 0.1
CONTACT_POLL = 0.04  # also the pace of force_direction and of the markers
SILENT_POLL = 0.015  # a replay that starts at full speed fills the queue in about 0.035 s
SHORTEST_POLL = 0.0005
PHRASES_QUEUED = 100  # a fast replay gives several at once


class ForceToPhrase(SuiteNode[ForceToPhraseSettings]):
    """Reads in batches, and comes back sooner only when a contact may be about to end."""

    def __init__(self) -> None:
        super().__init__("force_to_phrase", ForceToPhraseSettings)
        settings = self.settings
        self._pipeline = Pipeline(load_model(settings.model, settings.person), settings)
        self._detector = self._pipeline.detector
        self._phrases = self.create_publisher(ForcePhrase, "force_phrase", PHRASES_QUEUED)
        self._texts = self.create_publisher(String, "force_phrase/text", PHRASES_QUEUED)
        self._directions = self.create_publisher(ForceDirection, "force_direction", 10)
        self._markers = Markers(self)
        self._commands = self._base = None
        if settings.command_topic not in ("", settings.topic):
            self._commands = Commands(self, settings.command_topic)
        if settings.odometry_topic:
            self._base = BaseVelocity(self, settings.odometry_topic)
        self._source = ForceSource(self, settings)
        self._enabled, self._warn_above = True, 0
        self._frame, self._problem, self._said = settings.frame, "", 0
        self.serve(Trigger, "~/tare", self._tare)
        self.serve(SetBool, "~/enable", self._enable)
        self._timer = self.every(SILENT_POLL, self._poll)
        self.get_logger().info(f"listening on {self._source.inbox.topic}")

    def health(self) -> Health:
        problem, sensor = self._source.problem, self._detector.health
        self._warn_of_losses(sensor.samples)
        if problem and problem != self._problem:
            self.get_logger().warning(problem)
        self._problem = problem
        values = {
            "topic": self._source.inbox.topic,
            "input rate (Hz)": 0 if self._source.stopped else round(sensor.rate_hz),
            "samples": sensor.samples,
            "dropped samples": sensor.dropped,
            "lost in transit": self._source.inbox.lost,
            "bias (N)": np.round(sensor.bias, 2).tolist(),
            "noise (N)": round(sensor.noise, 3),
            "threshold (N)": round(sensor.threshold, 2),
            "frame": self._frame,
            "profile": self.settings.person,
            "enabled": self._enabled,
            "phrases": self._said,
        }
        return Health(problem, values)

    def reconfigure(self, settings: ForceToPhraseSettings) -> None:
        if settings.person != self.settings.person or settings == self.settings:
            # Set to the same name again, a profile that was calibrated anew is read anew.
            self._pipeline.model = load_model(settings.model, settings.person)
        self._detector.configure(settings)

    def _warn_of_losses(self, samples: int) -> None:
        lost = self._source.inbox.lost
        if lost > self._warn_above and lost > samples / 4:
            self._warn_above = 2 * lost
            self.get_logger().warning(
                f"{lost} samples were lost in transit, and phrases may be missing: the link is"
                " poor, or a replay is too fast"
            )

    def _poll(self) -> None:
        runs = self._source.read()
        commanded = self._commands is not None and self._commands.pushing(self._source.now)
        self._detector.muted = commanded or not self._enabled
        if self._base is not None:
            for received, velocity in self._base.take(self._source.received_at):
                self._detector.moving(received, velocity)
        for samples in runs:
            self._frame = samples.frame
            self._say(self._pipeline.feed(samples))
        if runs:
            self._show_contact()
            self._come_back_in(min(self._next_poll(), self._source.read_within))
            return
        if self._source.stopped:
            self._say(self._pipeline.finish())
        # The sample that was due is late, or the stream is silent: ask less and less often.
        longest = SILENT_POLL if self._source.inbox.published else IDLE_POLL
        self._come_back_in(min(1.1 * self._timer.timer_period_ns / 1e9, longest))

    def _next_poll(self) -> float:
        return CONTACT_POLL if self._detector.in_contact or self._markers.wanted else IDLE_POLL

    def _come_back_in(self, seconds: float) -> None:
        period = int(1e9 * min(max(seconds, SHORTEST_POLL), IDLE_POLL))
        if period != self._timer.timer_period_ns:
            self._timer.timer_period_ns = period
            self._timer.reset()

    def _say(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            message = phrase_message(utterance)
            self._phrases.publish(message)
            self._texts.publish(String(data=message.phrase))
            if self._markers.wanted:
                self._markers.show_phrase(message.phrase, message.header.frame_id)
            self._said += 1
            cut = ", cut short" if message.cut_short else ""
            self.get_logger().info(f"{message.phrase} (confidence {message.confidence:.2f}{cut})")

    def _show_contact(self) -> None:
        if (heading := self._pipeline.heading) is not None:
            self._directions.publish(direction_message(heading, self._frame))
        if self._markers.wanted:
            self._markers.show_force(self._detector.force, self._frame)

    def _tare(self, request: Any, response: Any) -> str:
        if problem := self._source.problem:
            raise NonverbalError(problem)
        self._poll()
        self._detector.tare()
        return "what the sensor reads now is rest"

    def _enable(self, request: Any, response: Any) -> str:
        self._poll()
        self._enabled = request.data
        return "enabled" if self._enabled else "disabled: rest is still followed"
