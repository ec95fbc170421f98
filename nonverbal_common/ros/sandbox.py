"""The installed nodes as real processes on a DDS domain of their own, and a client to drive them.

The demo, the benchmarks and the tests all run the nodes this way.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python import get_package_prefix
from domain_coordinator import domain_id
from rcl_interfaces.srv import ListParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import NodeNameNonExistentError
from rclpy.qos import QoSProfile

from nonverbal_common.ros.isolation import LOOPBACK_ONLY, WAYS_OUT

PATIENCE = 60.0  # s
SANDBOX_DOMAINS = range(60, 96)  # labs count up from 0
QUICK_DISCOVERY = Path(__file__).with_name("quick_discovery.xml")


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[bytes]
    log_file: Path

    @property
    def log(self) -> str:
        return self.log_file.read_text()

    def stop(self, how: signal.Signals = signal.SIGINT) -> int:
        """Signal the process, and return its exit code."""
        self.process.send_signal(how)
        return self.wait()

    def wait(self) -> int:
        """The exit code. A process that hangs is killed."""
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Sandbox:
    def __init__(self, folder: Path, domain: int, context: Context) -> None:
        # For this process alone: the nodes run on DDS as a lab has it.
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(QUICK_DISCOVERY)
        self.node = rclpy.create_node("sandbox", context=context)
        del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]
        self.running: list[Running] = []
        self.environment = {"ROS_DOMAIN_ID": str(domain), "XDG_DATA_HOME": str(folder / "data")}
        self._folder = folder
        self._clients: dict[str, Any] = {}
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def start(
        self,
        executable: str,
        *ros_args: str,
        env: Mapping[str, str] | None = None,
        **parameters: Any,
    ) -> Running:
        """Start one of the suite's nodes, as `ros2 run` would."""
        script = Path(get_package_prefix("nonverbal_hri"), "lib", "nonverbal_hri", executable)
        command = [sys.executable, str(script), "--ros-args", *ros_args]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, default=str, ensure_ascii=False)}"]
        return self.run(command, env=env)

    def run(self, command: Sequence[str], *, env: Mapping[str, str] | None = None) -> Running:
        """Start any program on this domain."""
        log_file = self._folder / f"process_{len(self.running)}.log"
        with log_file.open("wb") as log:
            environment = {**os.environ, **self.environment, **(env or {})}
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        self.running.append(Running(process, log_file))
        return self.running[-1]

    def listen(self, kind: Any, topic: str, qos: QoSProfile | int = 1000) -> list[Any]:
        """A list that grows with a topic's messages while the sandbox spins."""
        messages: list[Any] = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def meet(self, node: str) -> None:
        """Wait until a node knows of all the sandbox's publishers and subscriptions.

        What is sent before then can be lost. DDS discovers them in the order of their making, so it
        is enough that the node answers a client made now.
        """
        client = self.node.create_client(ListParameters, f"{node}/list_parameters")
        self.until(client.service_is_ready)
        asked: list[Any] = []

        def answered() -> bool:
            # Again and again, as a node drops its answer to a client that it only half knows.
            asked.append(client.call_async(ListParameters.Request()))
            self._executor.spin_until_future_complete(asked[-1], timeout_sec=0.5)
            return any(future.done() for future in asked)

        self.until(answered)
        self.node.destroy_client(client)

    def call(self, kind: Any, service: str, **fields: Any) -> Any:
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.meet(self.until(lambda: self._server_of(service)))
        client = self._clients[service]
        self.until(client.service_is_ready)
        return self.result(client.call_async(kind.Request(**fields)))

    def result(self, future: Any) -> Any:
        self.until(future.done)
        return future.result()

    def until(self, condition: Callable[[], Any], timeout: float = PATIENCE) -> Any:
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (outcome := condition()):
            if time.monotonic() > deadline:
                logs = "\n".join(running.log[-2000:] for running in self.running)
                raise TimeoutError(f"nothing happened in {timeout:g} s. The nodes said:\n{logs}")
            self._executor.spin_once(timeout_sec=0.02)
        return outcome

    def spin(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def close(self) -> None:
        with ExitStack() as cleanup:  # a process that hangs must not leave the others running
            cleanup.callback(self.node.destroy_node)
            for running in self.running:
                running.process.send_signal(signal.SIGINT)
                cleanup.callback(running.wait)

    def _server_of(self, service: str) -> str:
        wanted = self.node.resolve_service_name(service)
        for name, namespace in self.node.get_node_names_and_namespaces():
            with suppress(NodeNameNonExistentError):  # it has just gone
                if wanted in dict(self.node.get_service_names_and_types_by_node(name, namespace)):
                    return f"{namespace.rstrip('/')}/{name}"
        return ""


@contextmanager
def sandbox(folder: Path) -> Iterator[Sandbox]:
    """Logs and whatever the nodes store go into `folder`."""
    os.environ.update(LOOPBACK_ONLY)
    for name in WAYS_OUT:
        os.environ.pop(name, None)
    # Closed by hand: domain_coordinator would swallow an OSError that passed through it.
    cleanup = ExitStack()
    try:
        domain = cleanup.enter_context(domain_id(filter(_is_quiet, SANDBOX_DOMAINS).__next__))
        context = Context()
        context.init(args=[], domain_id=domain)
        cleanup.callback(context.try_shutdown)
        box = Sandbox(folder, domain, context)
        cleanup.callback(box.close)
        yield box
    finally:
        cleanup.close()


def _is_quiet(domain: int) -> bool:
    """Whether no DDS participant on this machine, such as the robot's own, is on the domain."""
    first_port = 7410 + 250 * domain
    for port in range(first_port, first_port + 32):  # those of its first sixteen participants
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                return False
    return str(domain) != os.environ.get("ROS_DOMAIN_ID")
