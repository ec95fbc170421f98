"""The states that `state_monitor` would have published during a recording."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from audio_expression.states.monitor import STEP, Input, Monitor
from audio_expression.states.settings import MonitorSettings
from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError
from nonverbal_common.expectations import Event
from nonverbal_common.interlock import ESTOP_TYPES, Position, Report, Switch, estop_position

LONGEST_SILENCE = 600.0  # s stepped through; a longer one is a leap of the recorder's clock


def states_in(path: Path, settings: MonitorSettings, namespace: str = "") -> Iterator[Event]:
    """Each change of state, in seconds from the first message that the monitor reads."""
    bag, monitor = Bag(path), Monitor(settings)
    estop = Switch()
    estop.set_publishers(latched=(), volatile=["the bag"])

    def hear_estop(decoded: Any) -> None:
        estop.hear(Report(estop_position(decoded), message.time, message.time))

    sources = [*monitor.inputs(), Input(settings.estop_topic, ESTOP_TYPES, hear_estop)]
    inputs = _recorded_inputs(bag, sources, settings, namespace or _only_namespace(bag, settings))
    state, start, now = "", math.nan, -math.inf
    for message in bag.messages(list(inputs)):
        if math.isnan(start):
            start = now = message.time
        now = max(now, message.time - LONGEST_SILENCE)
        while now <= message.time:
            if monitor.step(now, estopped=estop.position(now) == Position.STOP) != state:
                state = monitor.state
                yield Event(now - start, None, state)
            now += STEP
        monitor.hear(inputs[message.topic], bag.decode(message), message.time)


def _only_namespace(bag: Bag, settings: MonitorSettings) -> str:
    endings = [f"/{topic}" for topic in (settings.odometry_topic, *settings.goal_topics) if topic]
    found = {
        topic.removesuffix(ending)
        for topic in bag.topics
        for ending in endings
        if topic.endswith(ending)
    }
    if len(found) > 1:
        names = ", ".join(sorted(name or "/" for name in found))
        raise NonverbalError(f"{bag.path} has several robots: give --namespace, one of {names}")
    return found.pop() if found else ""


def _recorded_inputs(
    bag: Bag, sources: list[Input], settings: MonitorSettings, namespace: str
) -> dict[str, Input]:
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    wanted = {
        source.topic if source.topic.startswith("/") else f"{prefix}/{source.topic}": source
        for source in sources
        if source.topic
    }
    inputs = {topic: source for topic, source in wanted.items() if topic in bag.topics}
    if not inputs:
        raise NonverbalError(
            f"{bag.path} has none of {', '.join(wanted)}. Give --config with the robot's parameter"
            f" file, or name its topics. It has: {', '.join(sorted(bag.topics))}"
        )
    for topic, source in inputs.items():
        if bag.topics[topic] not in source.type_names:
            expected = " or ".join(source.type_names)
            raise NonverbalError(f"{topic} carries {bag.topics[topic]}, not {expected}")
    recorded = {source.topic for source in inputs.values()}
    for topics, consequence in (
        ((settings.odometry_topic,), "a blocked drive goes unnoticed"),
        (settings.command_topics, "a blocked drive goes unnoticed"),
        (settings.goal_topics, "no goal is seen; record with --include-hidden-topics"),
    ):
        if any(topics) and recorded.isdisjoint(topics):
            logging.getLogger(__name__).warning(f"{bag.path} has no {topics[0]}, so {consequence}")
    return inputs
