"""All that this project needs of rclpy beyond its public calls, each with the reason."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble's name for the module
    from rclpy.qos_event import SubscriptionEventCallbacks

Info = dict[str, Any]
NO_QOS_WARNINGS = SubscriptionEventCallbacks(use_default_callbacks=False)


def take_all(subscription: Subscription) -> list[tuple[Any, Info]]:
    """Empty a subscription's queue: each message, with its DDS information.

    The public way is a callback. Waking the executor for one costs ten takes, and on Humble it is
    not told when the message was sent.
    """
    kind, raw, depth = subscription.msg_type, subscription.raw, subscription.qos_profile.depth
    taken: list[tuple[Any, Info]] = []
    with (handle := subscription.handle):
        while len(taken) < depth and (message := handle.take_message(kind, raw)):
            taken.append(message)
    return taken


def with_info(callback: Callable[[Any, Info], None]) -> Callable[..., None]:
    """A subscription's callback that also gets the message's DDS information.

    Humble gives callbacks none, and has no version number that would say so.
    """
    if hasattr(Subscription, "CallbackType"):
        return callback
    return lambda message: callback(message, {})


def take_over_clock(node: Node) -> tuple[str, Callable[[Clock], None]]:
    """End the subscription that `use_sim_time` made. Gives its topic, and what sets the clock.

    No public call lets a node read /clock in batches.
    """
    (original,) = [entry for entry in node.subscriptions if entry.msg_type is Clock]
    node.destroy_subscription(original)
    return original.topic, original.callback


def parameter_overrides(node: Node) -> set[str]:
    """The names of the parameters that the node was started with, declared or not.

    The public way declares them all, so that a misspelt one would pass for a parameter.
    """
    return set(node._parameter_overrides)
