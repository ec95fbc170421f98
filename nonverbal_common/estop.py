"""Emergency stops, as the robots' drivers report them."""

from typing import Any

ESTOP_TYPES = ("std_msgs/msg/Bool", "spot_msgs/msg/EStopStateArray")
SPOT_ESTOPPED = 1


def is_stopped(message: Any) -> bool:
    if hasattr(message, "estop_states"):
        return any(stop.state == SPOT_ESTOPPED for stop in message.estop_states)
    return bool(message.data)
