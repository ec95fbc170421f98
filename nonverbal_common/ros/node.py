"""The base of every node: settings, diagnostics, and services that answer with a reason."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.timer import Timer

from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.parameters import declare_settings
from nonverbal_common.settings import S

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Health:
    """One node's entry on `/diagnostics`."""

    problem: str = ""
    values: Mapping[str, object] = field(default_factory=dict)


class SuiteNode(Node, Generic[S]):
    """A node whose callbacks all run on one thread, and never wait."""

    def __init__(self, name: str, settings: type[S]) -> None:
        super().__init__(name)
        logging.getLogger().addHandler(_ToRosLog(self))
        self.settings = declare_settings(self, settings)
        self.add_on_set_parameters_callback(self._change_settings)
        self.stopped = False
        self._wake = self.create_guard_condition(lambda: None)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self.report_health)

    def health(self) -> Health:
        return Health()

    def reconfigure(self, settings: S) -> None:
        """Take on new settings, or raise to refuse them. `self.settings` still holds the old."""

    def on_error(self) -> None:
        """A callback has raised. The node goes on, but any motion must end."""

    def close(self) -> None:
        """Clean up. Publishers still work here."""

    def stop(self) -> None:
        """End the node, from any thread."""
        self.stopped = True
        self._wake.trigger()

    def now(self) -> float:
        """Seconds on the node's clock, which is simulated under `use_sim_time`."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    def every(self, period: float, callback: Callable[[], object]) -> Timer:
        """A timer on the steady clock, which runs on while simulated time is paused."""
        return self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def serve(self, kind: Any, name: str, handler: Callable[[Any, Any], str | None]) -> None:
        """Offer a service whose response has `success` and `message`.

        The handler fills any other fields, and returns the message or raises to refuse.
        """

        def respond(request: Any, response: Any) -> Any:
            try:
                response.message = handler(request, response) or ""
                response.success = True
            except NonverbalError as error:
                response.success, response.message = False, str(error)
            return response

        self.create_service(kind, name, respond)

    def report_health(self) -> None:
        """Publish `health` now. This also happens once a second."""
        health = self.health()
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if health.problem else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message=health.problem or "ok",
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in health.values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _change_settings(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {p.name: p.value for p in parameters if p.name in self.settings.specs()}
        try:
            if changes:
                settings = self.settings.changed(**changes)
                self.reconfigure(settings)
                self.settings = settings
        except NonverbalError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


class _ToRosLog(logging.Handler):
    """Carries the warnings of the ROS-free logic to the node's log."""

    def __init__(self, node: Node) -> None:
        super().__init__(logging.WARNING)
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._logger.warning(self.format(record))
