"""What a recording may not say about itself, and how it is replayed."""

from typing import Literal

from pydantic import field_validator

from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import Topic, TopicOrNone


class RecordingSettings(Settings):
    topic: str = setting("", "The force topic, where a recording has several")
    columns: tuple[str, ...] = setting(
        (),
        "A table's force columns, then any torque columns: headings, or numbers from 1 (from 0 if"
        " one is 0)",
    )
    rate: float = setting(
        0.0,
        "Samples per second, in place of the recording's own times; 0 to use those",
        unit="Hz",
        within=(0, 100_000),
    )
    time_column: str = setting("", "A table's time column: its heading or number")
    time_unit: Literal["auto", "s", "ms", "us", "ns"] = setting(
        "auto", "The unit of a table's time column"
    )
    scale: float = setting(
        0.0,
        "Newtons per raw count; the torque is then left out. 0 goes by the recording",
        within=(0, 1e6),
    )

    @field_validator("columns")
    @classmethod
    def _three_or_six(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        if len(columns) not in (0, 3, 6) or len(set(columns)) < len(columns):
            raise ValueError("give three different columns, as FX,FY,FZ, or six with the torques")
        return columns

    @field_validator("rate")
    @classmethod
    def _a_sensors_rate(cls, rate: float) -> float:
        if 0 < rate < 1:
            raise ValueError("give samples per second, at least 1")
        return rate


class ReplaySettings(RecordingSettings):
    recording: str = setting("", "A ROS 1 bag, a rosbag2 folder or file, or a CSV file.")
    speed: float = setting(1.0, "Times real time.", within=(0.01, 1000), live=True)
    loop: bool = setting(False, "Start again at the end.", live=True)
    force_as: TopicOrNone = setting(
        "", "The topic to play the force on; empty for its recorded name."
    )
    navigation: bool = setting(
        False,
        "Also play velocity commands, goal status and emergency stops. These DRIVE any robot on"
        " the same domain.",
    )
    wait_for: tuple[Topic, ...] = setting(
        (), "Topics that must have a subscriber before playing starts; empty for the force topic."
    )
