"""A recording of a Jackal that starts with an old goal latched, is blocked, and then arrives."""

import numpy as np

from support.bags import Entry, build, write_bag

STATES = ["idle", "progressing", "stuck", "progressing", "accomplished", "estop"]
START = 1.7e9


def forward(speed):
    return {"linear": {"x": speed}}


def navigation_entries(namespace):
    def goals(time, *statuses):
        status_list = [
            build(
                "action_msgs/msg/GoalStatus",
                goal_info={"goal_id": {"uuid": np.full(16, number, np.uint8)}},
                status=status,
            )
            for number, status in enumerate(statuses)
        ]
        message = build("action_msgs/msg/GoalStatusArray", status_list=status_list)
        return Entry(f"{namespace}/navigate_to_pose/_action/status", START + time, message)

    entries = [goals(0, 4), goals(2, 4, 2), goals(15, 4, 4)]
    for time in np.arange(0, 20, 0.05).tolist():
        told = 0.4 * (2 < time < 15)
        moves = told * (not 5 < time < 11)
        for topic, kind, fields in (
            ("cmd_vel", "geometry_msgs/msg/TwistStamped", {"twist": forward(told)}),
            ("odom/filtered", "nav_msgs/msg/Odometry", {"twist": {"twist": forward(moves)}}),
            ("emergency_stop", "std_msgs/msg/Bool", {"data": time > 18}),
        ):
            entries.append(
                Entry(f"{namespace}/platform/{topic}", START + time, build(kind, **fields))
            )
    return entries


def navigation_bag(path, *namespaces):
    return write_bag(path, [entry for name in namespaces for entry in navigation_entries(name)])
