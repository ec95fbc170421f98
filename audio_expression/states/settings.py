"""The settings of `state_monitor` and of `audio-expression states`."""

from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import TopicOrNone


class MonitorSettings(Settings):
    goal_topics: tuple[TopicOrNone, ...] = setting(
        ("navigate_to_pose/_action/status", "navigate_through_poses/_action/status"),
        "Status topics of the navigation actions.",
    )
    command_topics: tuple[TopicOrNone, ...] = setting(
        ("cmd_vel",),
        "Topics of the commanded velocity, Twist or TwistStamped.",
    )
    odometry_topic: TopicOrNone = setting("odom", "Topic of the measured motion.")
    estop_topic: TopicOrNone = setting(
        "emergency_stop", "Topic of the e-stop: a Bool, or Spot's EStopStateArray."
    )
    stuck_after: float = setting(
        3.0,
        "A base that ignores its commands for this long is stuck. Raise it for a slow starter.",
        unit="s",
        within=(0.5, 600),
        live=True,
    )
    stalled_after: float = setting(
        20.0,
        "Standing still this long on the way to a goal is stuck. Raise it if goals include waits.",
        unit="s",
        within=(1, 3600),
        live=True,
    )
    accomplished_for: float = setting(
        5.0, "How long a goal reached is announced.", unit="s", within=(1, 3600), live=True
    )
    aborted_for: float = setting(
        60.0,
        "How long a goal given up counts as stuck, unless the robot is driven on.",
        unit="s",
        within=(1, 86400),
        live=True,
    )
    min_speed: float = setting(
        0.03,
        "Slower commands count as standing still. Turning at 1 rad/s counts as 0.5 m/s.",
        unit="m/s",
        within=(0.001, 1),
        live=True,
    )
